//! A git repository, site or bucket to a local folder of skills.
