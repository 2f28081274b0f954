//! The `inspect` report.
