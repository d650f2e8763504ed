//! A rule engine that finds the root cause in logs.
