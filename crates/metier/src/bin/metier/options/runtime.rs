//! Flags that make a `Runtime`.
