//! The host's side of a whole program: all that `main` and the initialisers of global variables can reach.

use super::scope::Wanted;
use super::statics::is_on_device;
use super::{Checked, Cxx, Declared, Entity, InstanceId, Operand, ScopeId, Ty, Value, error};
use crate::diagnostic::Diagnostic;
use crate::opencl::cxx::syntax::{CONST, Declaration, Flag, Scalar};
use crate::opencl::cxx::{ENTRY, NamedKernel};
use crate::opencl::tree::{Body, Callee, ExprKind, FunctionId, Statement};
use crate::opencl::types::TypeId;
use crate::source::Span;
use clscope_base::sort::sort_by_key;

impl<'a> Cxx<'a> {
    /// Gives the kernels that host code names, unless an error was added to `diagnostics`.
    pub(super) fn check_host(&mut self, diagnostics: &mut Vec<Diagnostic>) -> Option<Vec<NamedKernel>> {
        // g++ fuses no multiplication and addition for x86-64.
        self.c.fp_contract = false;
        let skipped = self.known.skipped.iter().map(|&(error, _)| error);
        let mut found: Vec<_> = skipped.filter(|error| !self.is_toolkit(error.span)).cloned().collect();
        for (request, scope) in std::mem::take(&mut self.roots.requests) {
            if let Declaration::StaticAssertion(condition, message) = request {
                found.extend(
                    self.outside_functions(scope, |cxx| cxx.static_assertion(condition, message)).err().map(|it| *it),
                );
            }
        }
        self.check_variables(&mut found);
        let initialize = self.add_function(super::define::blank_function("initialize", Span::NONE), None);
        self.add_entry(initialize).unwrap_or_else(|error| found.push(*error));
        self.check_reachable(Vec::new(), &mut found);
        self.call_initializers(initialize);
        self.mark_throwers();
        let mut kernels: Vec<_> = self.known.launches.iter().map(|launch| (launch.kernel, launch.span)).collect();
        sort_by_key(&mut kernels, |&(kernel, _)| kernel.0);
        kernels.dedup_by_key(|(kernel, _)| *kernel);
        let describe = |(id, span): (InstanceId, Span)| NamedKernel {
            address: self.number_of(id.0 as usize),
            key: self.kernel_key(id),
            span,
        };
        let kernels = kernels.into_iter().map(describe).collect();
        self.report(found, diagnostics).then_some(kernels)
    }

    /// Checks the user's variables of this side, used or not.
    pub(super) fn check_variables(&mut self, errors: &mut Vec<Diagnostic>) {
        for (syntax, scope) in std::mem::take(&mut self.roots.variables) {
            let has = |flag| syntax.specifiers.has(flag);
            if has(Flag::Extern)
                || has(Flag::Shared)
                || !is_on_device(syntax) && (has(Flag::Constexpr) || !self.is_host_pass())
            {
                continue;
            }
            let object =
                self.outside_functions(scope, |cxx| match cxx.find_path(&syntax.path, Wanted::Anything)?.pop() {
                    Some(Entity::Variable(declared, scope)) => cxx.static_object(declared, scope).map(drop),
                    _ => Ok(()),
                });
            errors.extend(object.err().map(|error| *error));
        }
    }

    fn main(&mut self) -> Checked<InstanceId> {
        let is_main = |it: &&Declared| it.scope == ScopeId::GLOBAL && it.syntax.path.last.name.text == "main";
        let main = self.roots.functions.iter().find(is_main).copied();
        let main = main.ok_or_else(|| error(Span::NONE, "this program has no function 'main'"))?;
        self.instance(main, Vec::new(), main.syntax.path.last.name.span)
    }

    /// `int entry(int argc, char **argv) { initialize(); exit(main(argc, argv)); }`.
    fn add_entry(&mut self, initialize: FunctionId) -> Checked {
        let (main, text) = (self.main()?, self.pointer_to(Ty::of(Scalar::Char)));
        let (span, mut types) = (self[main].name().span, vec![Ty::INT, self.pointer_to(text)]);
        let lowered = types.iter().map(|&ty| self.lower(ty, span)).collect::<Checked<Vec<_>>>()?;
        let declared = self[main].parameters.clone();
        types.truncate(declared.len());
        if let Some(&second) = declared.get(1).filter(|&&ty| {
            self.pointee(ty).and_then(|it| self.pointee(it)).is_some_and(|it| it.without(CONST) == Ty::of(Scalar::Char))
        }) {
            types[1] = second;
        }
        let (function, ()) = self.generate(ENTRY, lowered, |cxx, out| {
            let parameters = cxx.c.flow().parameters.clone().into_iter().zip(types);
            let arguments = parameters.map(|(it, ty)| Operand::Value(Value::prvalue(cxx.load(it, span), ty))).collect();
            out.push(Statement::Expression(cxx.call_generated(initialize)));
            let status = cxx.invoke(main, None, arguments, span)?;
            if status.ty != Ty::INT {
                return Err(error(span, "'main' must return 'int'"));
            }
            out.push(Statement::Expression(cxx.call_support("exit", &[status], span)?.id));
            out.push(Statement::Return(Some(cxx.constant(Ty::INT, 0, span)?.id), span));
            Ok(())
        })?;
        if let Some(function) = function {
            self.c.program.functions[function.0 as usize].result = TypeId::INT;
            self.c.program.definitions.push(function);
        }
        Ok(())
    }

    fn call_generated(&mut self, function: FunctionId) -> crate::opencl::tree::ExprId {
        self.c.add(ExprKind::call(Callee::Function(function), vec![]), TypeId::VOID, Span::NONE)
    }

    /// They run in the order of the source, where the library's come first.
    fn call_initializers(&mut self, caller: FunctionId) {
        let mut initializers = std::mem::take(&mut self.known.initializers);
        sort_by_key(&mut initializers, |&(position, _)| position);
        let statements = initializers.into_iter().map(|it| Statement::Expression(self.call_generated(it.1))).collect();
        let body = Body {
            parameters: Vec::new(),
            statements,
            local_variables: Vec::new(),
            is_unstructured: false,
            expressions: None,
        };
        self.c.program.functions[caller.0 as usize].body = Some(body);
    }

    /// What names a kernel in both passes.
    pub(super) fn kernel_key(&self, id: InstanceId) -> String {
        let parameters: Vec<_> = self[id].parameters.iter().map(|&ty| self.spell(ty)).collect();
        format!("{}({})", self.function_name(id), parameters.join(", "))
    }
}
