//! A request to a decision, with its reasons.
