//! Disclosure, the model loop and the Runtime.
