//! The result that every action ends in.
