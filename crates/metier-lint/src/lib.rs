//! Faults in skills and between them.
