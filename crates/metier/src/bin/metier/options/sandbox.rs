//! Flags of the executor and its sandbox.
