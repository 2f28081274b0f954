//! Expressions that a user types, in the language of the kernel. They read the observed group's state and change nothing.
//!
//! `tokens` and `parse` read one. `evaluate` gives a `value`, with `arithmetic` for operators and `functions` for the
//! built-ins. `show` turns a value into text, plain data or a row of a list.

mod arithmetic;
mod evaluate;
mod functions;
mod parse;
mod show;
mod tokens;
mod value;

use clscope::backend::simulator::stepper::{Lane, Stepper};
use clscope::compiler::ir::debug::Scope;

pub use self::parse::Expression;
pub use self::value::{Storage, Value};
use crate::lanes::Lanes;
use crate::source::Source;
use crate::writers::Writers;

/// The error is a sentence for the user.
pub type Evaluated<T> = Result<T, String>;

/// What one lane sees in one scope.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub source: &'a Source,
    pub stepper: &'a Stepper,
    pub lanes: &'a Lanes,
    pub writers: &'a Writers,
    pub lane: Lane,
    pub scope: Scope,
    /// Whether only a type is wanted. Every number and pointer is then unset, so no index or division can fail.
    pub only_types: bool,
}
