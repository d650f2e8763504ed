//! Faults that show only in a whole library: what a flow calls, with what, and whether that leads back to it.

use std::collections::HashSet;

use serde_json::Value;

use super::check::references;
use super::{Flow, Step, Work, declared, hint, is_undeclared, nearest};
use crate::{Action, ActionKind, Library, MANIFEST_FILE, Problem, ProblemKind, Skill};

/// `SKILL[:ACTION]` for a name that is written in `skill`, where its own actions go before other skills.
pub fn qualified(skill: &Skill, target: &str) -> String {
    if skill.actions.contains_key(target) { format!("{}:{target}", skill.name) } else { target.to_owned() }
}

pub(crate) fn check_links(library: &Library) -> Vec<Problem> {
    let mut problems = Vec::new();
    for skill in library.skills() {
        for (name, action) in &skill.actions {
            let faults = link_faults(library, skill, name).into_iter().chain(next_step_faults(library, skill, action));
            problems.extend(faults.map(|fault| {
                let cause = format!("action `{name}`: {fault}");
                Problem::new(ProblemKind::Flawed, &skill.folder().join(MANIFEST_FILE), None, cause).of(&skill.name)
            }));
        }
    }
    problems
}

/// Why the flow of this action can't run in this library. Nothing for an action of another kind.
pub fn link_faults(library: &Library, skill: &Skill, action: &str) -> Vec<String> {
    let Some(steps) = flow_of(skill, action).map(Flow::all_steps) else { return Vec::new() };
    let mut faults = Vec::new();
    for step in &steps {
        let found = call_faults(library, skill, step).into_iter().chain(read_faults(library, skill, step, &steps));
        faults.extend(found.map(|fault| format!("step `{}`: {fault}", step.label())));
    }
    let mut way = vec![format!("{}:{action}", skill.name)];
    if leads_back(library, (skill, action), &mut way, &mut HashSet::new()) {
        faults.push(format!("its steps form a cycle: {}", way.join(" → ")));
    }
    faults
}

fn flow_of<'a>(skill: &'a Skill, action: &str) -> Option<&'a Flow> {
    if let ActionKind::Steps(flow) = &skill.actions.get(action)?.kind { Some(flow) } else { None }
}

fn call_faults(library: &Library, skill: &Skill, step: &Step) -> Vec<String> {
    let Some(Work::Use(target)) = step.work() else { return Vec::new() };
    let action = match library.action(&qualified(skill, target)) {
        Ok((_, _, action)) => action,
        Err(error) => {
            let own = nearest(target, skill.actions.keys().map(String::as_str));
            return vec![own.map_or(error.to_string(), |own| format!("there is no `{target}`; did you mean `{own}`?"))];
        }
    };
    let unknown = (step.with.keys().filter(|name| is_undeclared(&action.input, name)))
        .map(|name| format!("`{target}` has no parameter `{name}`{}", hint(name, declared(&action.input))));
    let is_missing = |(name, schema): &(&String, &Value)| {
        action.requires(name) && !step.with.contains_key(*name) && schema.get("default").is_none()
    };
    let missing =
        action.parameters().filter(is_missing).map(|(name, _)| format!("`{target}` needs `{name}` in `with`"));
    unknown.chain(missing).collect()
}

/// An output schema seldom lists everything, so a field is wrong only if the schema is closed or has one much like it.
fn read_faults(library: &Library, skill: &Skill, step: &Step, steps: &[&Step]) -> Vec<String> {
    let fault = |reference: String| {
        let [id, "data", field, ..] = reference.split('.').collect::<Vec<_>>()[..] else { return None };
        let source = steps.iter().find(|step| step.id.as_deref() == Some(id))?;
        let target = source.target.as_deref().filter(|_| {
            source.each.is_none() && source.fallbacks().all(|step| step.target.is_none() && step.set.is_none())
        })?;
        let output = library.action(&qualified(skill, target)).ok()?.2.output.as_ref()?;
        let is_sure = output["additionalProperties"] == false || nearest(field, declared(output)).is_some();
        (is_undeclared(output, field) && is_sure)
            .then(|| format!("`{target}` gives no `{field}`{}", hint(field, declared(output))))
    };
    references(step).unwrap_or_default().into_iter().filter_map(fault).collect()
}

/// Whether the calls from this action reach the start of `way`, which then holds the way there.
fn leads_back(
    library: &Library,
    (skill, action): (&Skill, &str),
    way: &mut Vec<String>,
    seen: &mut HashSet<String>,
) -> bool {
    const MAX_WAY: usize = 64;
    let steps = flow_of(skill, action).filter(|_| way.len() < MAX_WAY).map(Flow::all_steps).unwrap_or_default();
    for target in steps.iter().filter_map(|step| step.target.as_deref()) {
        let Ok((skill, action, _)) = library.action(&qualified(skill, target)) else { continue };
        let name = format!("{}:{action}", skill.name);
        way.push(name.clone());
        if name == way[0] || (seen.insert(name) && leads_back(library, (skill, action), way, seen)) {
            return true;
        }
        way.pop();
    }
    false
}

/// A next step that reads like a name, not a question, and names nothing.
fn next_step_faults(library: &Library, skill: &Skill, action: &Action) -> Vec<String> {
    let is_name = |next: &&String| next.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | ':'));
    let unknown =
        action.next_steps.values().filter(is_name).filter_map(|next| library.action(&qualified(skill, next)).err());
    unknown.map(|error| format!("`next_steps`: {error}")).collect()
}
