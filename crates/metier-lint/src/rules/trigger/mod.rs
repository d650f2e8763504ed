//! What keeps a skill from firing, or fires it wrongly.

mod bad_pattern;
mod first_person;
mod generic_name;
mod host_cut;
mod no_when;
mod no_when_not;
mod short_keyword;
mod slogan;

pub static RULES: &[&crate::Rule] = &[
    &bad_pattern::RULE,
    &first_person::RULE,
    &generic_name::RULE,
    &host_cut::RULE,
    &no_when::RULE,
    &no_when_not::RULE,
    &short_keyword::RULE,
    &slogan::RULE,
];
