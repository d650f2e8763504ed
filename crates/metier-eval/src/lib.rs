//! Tests, evaluations and reports for skills.
