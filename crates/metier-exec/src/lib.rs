//! Parameters to an outcome: commands and flows.
