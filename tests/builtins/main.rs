//! The built-in functions' table, library and `printf`. Their values are tested in tests/node/builtins-*.test.mjs.

mod float_constants;
mod integer_dot;
mod library;
mod printf;
