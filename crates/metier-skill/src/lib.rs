//! A folder to a Skill, and folders to a Library.
