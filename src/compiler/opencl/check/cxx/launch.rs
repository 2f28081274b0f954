//! `kernel<<<grid, block>>>(arguments)`. On the host it is a call of the library's `__clscope_launch`, which is given the
//! kernel's address and that of each argument, as `cudaLaunchKernel` is.

use super::call::Manner;
use super::fit::Allowed;
use super::name::functions_among;
use super::scope::Wanted;
use super::{Checked, Cxx, InstanceId, Kind, Operand, Overloads, ScopeId, Ty, Value, error};
use crate::opencl::cxx::syntax::{CONST, Cast, Expr, Flag};
use crate::opencl::tree::{Callee, ExprId, ExprKind, Initializer};
use crate::opencl::types::TypeId;
use crate::source::Span;

/// A kernel that host code names.
#[derive(Clone, Copy)]
pub(super) struct Launch {
    pub kernel: InstanceId,
    /// `None` if this only takes the kernel's address, or the size has an error.
    pub block: Option<ExprId>,
    pub is_launched: bool,
    pub span: Span,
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
        if self.frame.is_search {
            return self.note_launch(kernel, configuration, arguments, span);
        }
        if !self.is_host_pass() {
            self.note_launch(kernel, configuration, arguments, span)?;
            let mut values = self.operands(configuration)?;
            values.extend(self.operands(arguments)?);
            return self.child_launch(values, span);
        }
        if !(2..=4).contains(&configuration.len()) {
            return Err(error(span, "a launch takes a grid and a block, and may take shared bytes and a stream"));
        }
        let (configuration, kernel) = (self.operands(configuration)?, self.operand(kernel)?);
        let (address, values) =
            self.operands(arguments).and_then(|arguments| self.kernel_call(kernel, arguments, span))?;
        let (any, constant) = (self.pointer_to(Ty::VOID), self.pointer_to(self.qualify(Ty::VOID, CONST)));
        let address = Value::prvalue(self.convert(address, constant)?, constant);
        let row = Value::prvalue(self.row_of(any, values, span)?, self.pointer_to(any));
        let name = self.name_at("__clscope_launch", span);
        let candidates = functions_among(self.find_in(ScopeId::GLOBAL, name, Wanted::Anything)?);
        let launch = Overloads::new(name, candidates, None);
        let all: Vec<_> = [address, row].map(Operand::Value).into_iter().chain(configuration).collect();
        let chosen = self.choose(&launch, &all, Allowed::Implicit).map_err(|_| {
            error(
                span,
                "a launch takes a grid and a block, each a 'dim3' or an integer, then shared bytes and a stream",
            )
        })?;
        self.invoke(chosen.id, None, all, span)
            .and_then(|call| self.cast(Cast::Static, Operand::Value(call), Ty::VOID, span))
    }

    /// A launch in device code can be inspected, and not run.
    fn child_launch(&mut self, operands: Vec<Operand<'a>>, span: Span) -> Checked<Value> {
        let values = operands.into_iter().map(|it| self.as_value(it).and_then(|it| self.read(it)).map(|it| it.id));
        let call = ExprKind::call(Callee::Opaque("a launch from within a kernel"), values.collect::<Checked<_>>()?);
        Ok(Value::prvalue(self.c.add(call, TypeId::VOID, span), Ty::VOID))
    }

    /// The address of the kernel, and that of a temporary for each of its arguments.
    fn kernel_call(
        &mut self,
        kernel: Operand<'a>,
        arguments: Vec<Operand<'a>>,
        span: Span,
    ) -> Checked<(Value, Vec<ExprId>)> {
        let (address, parameters, values) = match kernel {
            Operand::Functions(functions) => {
                let chosen = self.choose(&functions, &arguments, Allowed::Implicit);
                let id = chosen.map_err(|failure| self.unresolved(failure, &functions, &arguments))?.id;
                let kernel = self.canonical(id);
                if !self[kernel].declared.has(Flag::Global) {
                    let error = error(functions.name.span, format!("'{}' is not a kernel", functions.name.text));
                    return Err(error.with_hint("declare it '__global__'").into());
                }
                let operands =
                    self.pass_arguments(id, None, arguments, Manner { is_in_order: true, is_direct: true }, span)?;
                (self.function_value(kernel, functions.name.span)?, self[id].parameters.clone(), operands.values)
            }
            pointer => {
                let pointer = self.as_value(pointer).and_then(|pointer| self.read(pointer))?;
                let parameters = match self.pointee(pointer.ty).map(|to| self.kind(to)) {
                    Some(Kind::Function(_, list)) if self.parameter_list(list).len() == arguments.len() => {
                        self.parameter_list(list)
                    }
                    _ => {
                        return Err(error(
                            span,
                            format!("{} is not a kernel that takes these arguments", self.describe(pointer.ty)),
                        ));
                    }
                };
                let values = arguments
                    .into_iter()
                    .zip(&*parameters)
                    .map(|(it, &ty)| self.pass_argument(it, ty, Allowed::Implicit));
                let values = values.collect::<Checked<_>>()?;
                (pointer, parameters, values)
            }
        };
        let mut addresses = Vec::new();
        for (value, &ty) in values.into_iter().zip(&*parameters) {
            // An object that is not trivial is an address already.
            if !self.is_trivial(ty, span)? {
                addresses.push(value);
                continue;
            }
            let copy = self.c.temporary(
                self.c.type_of(value).into(),
                Initializer { values: vec![(0, value)], has_gaps: false },
                span,
            );
            addresses.push(self.address(Value::lvalue(copy, Ty::VOID))?);
        }
        Ok((address, addresses))
    }

    fn note_launch(
        &mut self,
        kernel: &'a Expr<'a>,
        configuration: &'a [Expr<'a>],
        arguments: &'a [Expr<'a>],
        span: Span,
    ) -> Checked<Value> {
        let mut sizes = configuration
            .iter()
            .map(|size| self.value(size).and_then(|size| self.read(size)).ok())
            .collect::<Vec<_>>()
            .into_iter();
        let block = sizes.nth(1).flatten().map(|block| block.id);
        let (kernel, written, arguments) = (self.operand(kernel)?, arguments, self.operands(arguments));
        let Operand::Functions(functions) = kernel else { return Err(error(span, "this is not the name of a kernel")) };
        let chosen =
            arguments.as_ref().ok().and_then(|arguments| self.choose(&functions, arguments, Allowed::Implicit).ok());
        let kernel = match chosen {
            Some(chosen) => self.canonical(chosen.id),
            None => self.deduced_in_part(&functions, written).map_or_else(|| self.only_function(&functions), Ok)?,
        };
        // An argument that is passed by value cannot change.
        for argument in arguments.into_iter().flatten() {
            if let (Operand::Value(value), true) = (argument, self.frame.is_search) {
                self.c.record_read(value.id);
            }
        }
        if self[kernel].declared.has(Flag::Global) {
            self.request(kernel, functions.name.span)?;
            self.known.launches.push(Launch { kernel, block, is_launched: true, span });
        }
        Ok(self.nothing(span))
    }

    /// Taking a kernel's address instantiates it too.
    pub(super) fn note_kernel_use(&mut self, kernel: InstanceId, span: Span) -> Checked {
        if self[kernel].declared.has(Flag::Global) {
            self.request(kernel, span)?;
            self.known.launches.push(Launch { kernel, block: None, is_launched: false, span });
        }
        Ok(())
    }
}
