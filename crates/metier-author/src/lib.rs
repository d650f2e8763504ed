//! The start and the end of writing a skill: a new folder, what a library costs, and its index for others.
//!
//! Whatever is written here comes out the same from the same skills, byte for byte, so that CI can check it by
//! comparing. The cost is that an index carries no date.

pub mod cost;
pub mod index;
pub mod scaffold;
pub mod site;
