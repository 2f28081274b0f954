//! Runs passes, and in a build with debug assertions verifies the IR after each.
//!
//! A pipeline lends its IR for reading, and lets only `run` change it, so no pass can skip the verifier. Invalid IR is
//! a bug in the pass that made it, and panics with the pass's name. Without debug assertions, `run` is a plain call.
//!
//! ```text
//! let mut module = Pipeline::new("extract_kernel", extract_kernel(module, kernel));
//! module.try_run("link_builtins", builtins::link)?;
//! module.run("narrow_doubles", narrow_doubles);
//! ```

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
        let result = traced(name, &mut self.0, pass)?;
        if cfg!(debug_assertions) {
            blame(name, verify(&self.0));
        }
        Ok(result)
    }

    /// Takes each function out of the module in turn, for `passes` to run on.
    pub fn for_each_function(&mut self, mut passes: impl FnMut(&mut FunctionPipeline)) {
        for index in 0..self.0.functions.len() {
            let mut function = std::mem::take(&mut self.0.functions[index]);
            passes(&mut FunctionPipeline::new(&mut function, &self.0));
            self.0.functions[index] = function;
        }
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

    pub fn module(&self) -> &'a Module {
        self.module
    }

    #[inline(always)]
    pub fn run<T>(&mut self, name: &'static str, pass: impl FnOnce(&mut Function) -> T) -> T {
        let result = traced(name, self.function, pass);
        if cfg!(debug_assertions) {
            blame(name, verify_function(self.function, self.module));
        }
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

/// Runs a pass without the verifier. That is for the passes within a front end, whose module is not yet whole.
#[inline(always)]
pub(crate) fn traced<Ir: Display, T>(name: &'static str, ir: &mut Ir, pass: impl FnOnce(&mut Ir) -> T) -> T {
    if !cfg!(debug_assertions) || TRACE.with_borrow(Option::is_none) {
        return pass(ir);
    }
    let before = ir.to_string();
    let result = pass(ir);
    let run = TracedPass { name, before, after: ir.to_string() };
    TRACE.with_borrow_mut(|trace| trace.get_or_insert_default().push(run));
    result
}
