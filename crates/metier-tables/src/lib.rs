//! Reads tables as people save them, and compares two.
