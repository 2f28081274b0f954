//! Searches host code for launches, which instantiate kernels and may fix their block size.
//!
//! A host function is checked like any other, and its errors are dropped. A statement that uses a library which we lack
//! simply fails, and the next is checked.

use super::fit::Allowed;
use super::interpreter::from_bytes;
use super::{Checked, Cxx, Declared, InstanceId, Operand, Overloads, Value, error, unsupported};
use crate::opencl::cxx::syntax::{Expr, Flag};
use crate::opencl::tree::ExprId;
use crate::source::Span;

/// A kernel that host code names.
#[derive(Clone, Copy)]
pub(super) struct Launch {
    pub kernel: InstanceId,
    /// `None` if this only takes the kernel's address, or the size has an error.
    pub block: Option<ExprId>,
    pub is_launched: bool,
}

impl<'a> Cxx<'a> {
    #[inline(never)]
    pub(super) fn launch(
        &mut self,
        kernel: &'a Expr<'a>,
        configuration: &'a [Expr<'a>],
        arguments: &'a [Expr<'a>],
        span: Span,
    ) -> Checked<Value> {
        if !self.frame.is_host {
            return Err(unsupported(span, "launching a kernel"));
        }
        let mut sizes = configuration
            .iter()
            .map(|size| self.value(size).and_then(|size| self.read(size)).ok())
            .collect::<Vec<_>>()
            .into_iter();
        let block = sizes.nth(1).flatten().map(|block| block.id);
        let (kernel, arguments) = (self.operand(kernel)?, self.operands(arguments));
        let Operand::Functions(functions) = kernel else { return Err(error(span, "this is not the name of a kernel")) };
        let chosen =
            arguments.as_ref().ok().and_then(|arguments| self.choose(&functions, arguments, Allowed::Implicit).ok());
        let kernel = match chosen {
            Some(chosen) => self.canonical(chosen.id),
            None => self.only_function(&functions)?,
        };
        // An argument that is passed by value cannot change.
        for argument in arguments.into_iter().flatten() {
            if let Operand::Value(value) = argument {
                self.c.record_read(value.id);
            }
        }
        if self[kernel].declared.has(Flag::Global) {
            self.request(kernel, functions.name.span)?;
            self.frame.outcome.launches.push(Launch { kernel, block, is_launched: true });
        }
        Ok(self.nothing(span))
    }

    /// Taking a kernel's address instantiates it too.
    pub(super) fn note_kernel_use(&mut self, kernel: InstanceId, span: Span) -> Checked {
        if self.frame.is_host && self[kernel].declared.has(Flag::Global) {
            self.request(kernel, span)?;
            self.frame.outcome.launches.push(Launch { kernel, block: None, is_launched: false });
        }
        Ok(())
    }

    /// For an argument of what may be an unknown function, such as `cudaFuncSetAttribute`.
    pub(super) fn note_kernel_argument(&mut self, argument: &Operand<'a>) {
        if let (Operand::Functions(functions), true) = (argument, self.frame.is_host) {
            drop(self.only_function(functions).and_then(|id| self.note_kernel_use(id, functions.name.span)));
        }
    }

    /// A call of a host template whose arguments have unknown types may still name its template arguments.
    pub(super) fn search_without_arguments(&mut self, functions: &Overloads<'a>) {
        if let [only] = functions
            .candidates
            .iter()
            .copied()
            .filter(|it| it.is_template() && it.is_defined())
            .collect::<Vec<_>>()[..]
            && let Some(deduction) = self.begin_deduction(only, &functions.arguments)
        {
            let id = self.host_instance(only, deduction.found, functions.name.span);
            self.frame.outcome.callees.extend(id);
        }
    }

    /// A host lambda may be called by a function that we lack.
    pub(super) fn search_lambda(&mut self, function: Declared<'a>) {
        if self.frame.is_host && !function.is_template() {
            let id = self.host_instance(function, Vec::new(), function.syntax.path.last.name.span);
            self.frame.outcome.callees.extend(id);
        }
    }

    /// The block size of a launch, if it is a constant or is held in variables that never change.
    pub(super) fn block_size(&mut self, block: ExprId) -> Option<[u32; 3]> {
        let (bytes, ty) = (self.host_bytes(block)?, self.c.type_of(block));
        let size = match self.c.types().integer(ty) {
            Some(_) => [u32::try_from(from_bytes(&bytes)).ok()?, 1, 1],
            None if bytes.len() == 12 => [0, 4, 8].map(|at| from_bytes(&bytes[at..at + 4]) as u32),
            None => return None,
        };
        Some(size).filter(|size| size.iter().all(|&extent| extent != 0 && extent <= i32::MAX as u32))
    }
}
