//! What leaks, hides or reaches outside.

mod credential;
mod hidden_character;
mod link_outside;
mod piped_download;
mod unchecked_file;

pub static RULES: &[&crate::Rule] =
    &[&credential::RULE, &hidden_character::RULE, &link_outside::RULE, &piped_download::RULE, &unchecked_file::RULE];
