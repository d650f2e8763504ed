//! Flags of the router.
