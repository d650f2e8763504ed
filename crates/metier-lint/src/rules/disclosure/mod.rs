//! What enters the context, and whether a model can find the rest.

mod broken_link;
mod large_reference;
mod long_body;
mod stale_fact;
mod unused_reference;

pub static RULES: &[&crate::Rule] =
    &[&broken_link::RULE, &large_reference::RULE, &long_body::RULE, &stale_fact::RULE, &unused_reference::RULE];
