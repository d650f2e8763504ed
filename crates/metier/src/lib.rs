//! A runtime for Agent Skills: routes, discloses, sandboxes, chains, serves and tests them.
