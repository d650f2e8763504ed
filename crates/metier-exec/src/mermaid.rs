use metier_skill::Action;

/// A flow as a Mermaid chart. `None` for an action of another kind.
pub fn mermaid(_action: &Action) -> Option<String> {
    None
}
