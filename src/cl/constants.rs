//! OpenCL's constants. Those that calls take and return are items of this module, without their `CL_` prefix.
//!
//! Error codes are in [`Code`], and the code of a query is in its row of [`info`]. [`all`] lists every kind.

pub use crate::enumerants::*;

use crate::error::Code;
use crate::info;
use clscope_device::query::enumerants;

/// Every constant once, by its name in C, error codes first.
pub fn all() -> Vec<(&'static str, i64)> {
    let mut seen = rustc_hash::FxHashSet::default();
    with_repeats().filter(|constant| seen.insert(*constant)).collect()
}

/// The value of the constant that has this name in C.
pub fn value_of(name: &str) -> Option<i64> {
    with_repeats().find(|(known, _)| *known == name).map(|(_, value)| value)
}

fn with_repeats() -> impl Iterator<Item = (&'static str, i64)> {
    let errors = Code::ALL.iter().map(|(name, code)| (*name, i64::from(code.value())));
    let queries = info::queries().into_iter().map(|query| (query.name, i64::from(query.code)));
    let answers = enumerants().map(|(name, value)| (name, value as i64));
    [("CL_SUCCESS", 0)].into_iter().chain(errors).chain(NAMED.iter().copied()).chain(queries).chain(answers)
}
