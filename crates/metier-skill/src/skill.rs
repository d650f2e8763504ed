use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::Action;

/// One skill, whatever layout it was written in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Skill {
    pub name: String,
    /// A name for display, where the skill gives one beside its `skill_id`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub description: String,
    /// Its `SKILL.md`, where the user keeps it.
    pub path: PathBuf,
    /// Where its files are read and run: the folder of `path` or, in a server, a copy that no edit reaches.
    pub dir: PathBuf,
    #[serde(skip_serializing_if = "is_default")]
    pub layout: Layout,
    #[serde(skip_serializing_if = "is_default")]
    pub origin: Origin,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    /// Declared, or taken from the folders above the skill.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub domain: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub priority: i64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub excludes: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub triggers: Triggers,
    /// The host's field that forbids loading this skill unless it is called by name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explicit_only: Option<String>,
    /// `user-invocable: false`: left out of menus of commands.
    #[serde(skip_serializing_if = "is_default")]
    pub hidden_from_menus: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub argument_hint: Option<String>,
    /// The first is the default.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub actions: IndexMap<String, Action>,
    /// Changes with the text of the files that define the skill. Scripts and references don't count: see `digest`.
    pub fingerprint: u64,
}

impl Skill {
    pub fn default_action(&self) -> Option<(&str, &Action)> {
        self.actions.first().map(|(name, action)| (name.as_str(), action))
    }

    /// The folder where the user keeps the skill.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.dir)
    }
}

/// What makes a skill fire, and what stops it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Triggers {
    /// Whole words and phrases.
    pub keywords: Vec<String>,
    /// Requests that should fire it.
    pub examples: Vec<String>,
    /// Requests that should not.
    pub not: Vec<String>,
    /// Regular expressions for pasted text and attached files.
    pub content: Vec<String>,
    pub when_to_use: Vec<String>,
    pub when_not_to_use: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    /// A folder with a `SKILL.md`.
    #[default]
    Folder,
    /// A single `name.md`. The folder that it lies in is not its own.
    Flat,
}

/// The kind of place that a skill was found in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// A folder that the caller named.
    #[default]
    Given,
    Project,
    Home,
    /// Fetched from a repository, site or bucket.
    Source,
    Bundled,
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
