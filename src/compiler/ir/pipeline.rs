//! Runs passes, and in a build with debug assertions verifies the IR after each.
//!
//! A pipeline lends its IR for reading, and lets only `run` change it, so no pass can skip the verifier. Invalid IR is
//! a bug in the pass that made it, and panics with the pass's name. Without debug assertions, `run` is a plain call.

use std::cell::RefCell;
use std::fmt::Display;
use std::ops::Deref;

use super::verify::verify_function;
use super::{Function, Module, VerifyError, verify};

/// A module on its way through passes.
pub struct Pipeline(Module);

impl Pipeline {
    /// `origin` names what made the module, to be blamed if the module is invalid.
    #[inline(always)]
    pub fn new(origin: &'static str, module: Module) -> Self {
        if cfg!(debug_assertions) {
            blame(origin, verify(&module));
        }
        Self(module)
    }

    #[inline(always)]
    pub fn run<T>(&mut self, name: &'static str, pass: impl FnOnce(&mut Module) -> T) -> T {
        let Ok(result) = self.try_run(name, |module| Ok::<T, std::convert::Infallible>(pass(module)));
        result
    }

    /// A pass that fails may leave the module half changed, so the pipeline must stop there.
    #[inline(always)]
    pub fn try_run<T, E>(
        &mut self,
        name: &'static str,
        pass: impl FnOnce(&mut Module) -> Result<T, E>,
    ) -> Result<T, E> {
        if !cfg!(debug_assertions) {
            return pass(&mut self.0);
        }
        let before = text_if_tracing(&self.0);
        let result = pass(&mut self.0)?;
        blame(name, verify(&self.0));
        record(name, before, &self.0);
        Ok(result)
    }

    pub fn finish(self) -> Module {
        self.0
    }
}

impl Deref for Pipeline {
    type Target = Module;

    fn deref(&self) -> &Module {
        &self.0
    }
}

/// One function on its way through passes. The function is a copy, or has been taken out of `module`.
pub struct FunctionPipeline<'a> {
    function: &'a mut Function,
    module: &'a Module,
}

impl<'a> FunctionPipeline<'a> {
    pub fn new(function: &'a mut Function, module: &'a Module) -> Self {
        Self { function, module }
    }

    #[inline(always)]
    pub fn run<T>(&mut self, name: &'static str, pass: impl FnOnce(&mut Function) -> T) -> T {
        if !cfg!(debug_assertions) {
            return pass(self.function);
        }
        let before = text_if_tracing(self.function);
        let result = pass(self.function);
        blame(name, verify_function(self.function, self.module));
        record(name, before, self.function);
        result
    }
}

impl Deref for FunctionPipeline<'_> {
    type Target = Function;

    fn deref(&self) -> &Function {
        self.function
    }
}

fn blame(name: &str, verdict: Result<(), VerifyError>) {
    if let Err(error) = verdict {
        panic!("after `{name}`: {error}");
    }
}

/// One run of a pass, with the text of the module or the function that the pass was given.
#[derive(Clone, Debug)]
pub struct TracedPass {
    pub name: &'static str,
    pub before: String,
    pub after: String,
}

thread_local! {
    static TRACE: RefCell<Option<Vec<TracedPass>>> = const { RefCell::new(None) };
}

/// The passes that `work` runs on this thread, in the order in which they end. Empty without debug assertions.
pub fn trace_passes(work: impl FnOnce()) -> Vec<TracedPass> {
    TRACE.set(Some(Vec::new()));
    work();
    TRACE.take().unwrap_or_default()
}

fn text_if_tracing(ir: &dyn Display) -> Option<String> {
    TRACE.with_borrow(Option::is_some).then(|| ir.to_string())
}

fn record(name: &'static str, before: Option<String>, after: &dyn Display) {
    TRACE.with_borrow_mut(|trace| {
        if let (Some(trace), Some(before)) = (trace, before) {
            trace.push(TracedPass { name, before, after: after.to_string() });
        }
    });
}
