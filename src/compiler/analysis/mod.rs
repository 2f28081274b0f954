//! Facts about the IR, as side tables.
