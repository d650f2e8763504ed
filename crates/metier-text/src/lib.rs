//! Bytes to text, token estimates and masking.
