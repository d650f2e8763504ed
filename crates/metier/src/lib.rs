//! A runtime for Agent Skills.

mod bundled;
mod dirs;
mod roots;

pub use bundled::unpack_bundled;
pub use dirs::Dirs;
pub use metier_outcome::{Outcome, Status};
pub use metier_skill::{Library, Loader, Origin, Root, Skill};
pub use roots::{project_dir, project_file, usual_roots};
