//! A streaming log reader, error grouping and message templates.
