//! What the Agent Skills specification and its reference validator ask for.

mod comment_cut;
mod compatibility;
mod dashes;
mod description_length;
mod description_missing;
mod encoding;
pub(super) mod file_name;
mod frontmatter;
mod metadata;
mod name_folder;
pub(super) mod name_format;
mod name_missing;
mod tab;
mod unknown_field;
mod unquoted;
mod yaml;
mod yaml_subset;

pub static RULES: &[&crate::Rule] = &[
    &comment_cut::RULE,
    &compatibility::RULE,
    &dashes::RULE,
    &description_length::RULE,
    &description_missing::RULE,
    &encoding::RULE,
    &file_name::RULE,
    &frontmatter::RULE,
    &metadata::RULE,
    &name_folder::RULE,
    &name_format::RULE,
    &name_missing::RULE,
    &tab::RULE,
    &unknown_field::RULE,
    &unquoted::RULE,
    &yaml::RULE,
    &yaml_subset::RULE,
];
