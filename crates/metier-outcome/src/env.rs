//! The variables through which the runtime tells a running action where things are.

/// The skill's own folder, read-only.
pub const SKILL_DIR: &str = "METIER_SKILL_DIR";
/// Files written here reach the user.
pub const OUTPUT_DIR: &str = "METIER_OUTPUT_DIR";
/// Kept between runs of this skill for this caller.
pub const CACHE_DIR: &str = "METIER_CACHE_DIR";
/// The embedding model's folder, where one is set up. Only for metier's own tools.
pub const EMBEDDINGS_DIR: &str = "METIER_EMBEDDINGS_DIR";
/// The user's rule folders for this skill, joined like `PATH`. Only for metier's own tools.
pub const RULE_DIRS: &str = "METIER_RULE_DIRS";
/// A line on standard error that starts with this is progress: `@progress DONE TOTAL LABEL`.
pub const PROGRESS_PREFIX: &str = "@progress ";
