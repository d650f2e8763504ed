//! Reads documents and the tables in them as people save them, and compares two.
//!
//! Every format is read into one [`Document`] of headings, text and [`Grid`]s of cells as written. Headers, notes and
//! types are then found in one place for all formats, and passages for retrieval come from the same readers.
//!
//! A cell stays a slice of the file's text and gets its value only when it is shown or differs from another. The
//! cost is that a file must fit in memory, with four more bytes for each cell.

mod column;
mod content;
mod diff;
mod document;
mod doubts;
mod grid;
mod layout;
mod message;
mod parse;
mod read;
mod table;
mod value;

pub use column::{Column, Kind};
pub use content::{Assume, Content, Sentence};
pub use diff::{Compare, Input, compare};
pub use document::{Block, Document, Outline};
pub use grid::Grid;
pub use message::Message;
pub use parse::{Parse, parse};
pub use read::is_document;
pub use table::Table;
pub use value::narrow;
