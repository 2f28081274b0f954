//! Calls of the program's functions and of built-ins.

use smallvec::smallvec;

use super::function::{Lowering, lane_types, result_types};
use super::{InUnit, Instance};
use crate::builtins;
use crate::ir::{AddressSpace, Op, Type, Value, Values};
use crate::opencl::tree::{Callee, ExprId, FunctionId};
use crate::opencl::types::TypeId;

impl Lowering<'_, '_> {
    #[inline(never)]
    pub fn call(&mut self, id: ExprId, callee: &Callee, arguments: &[ExprId]) -> Values {
        let (mut operands, mut copies) = (Values::new(), Values::new());
        for &argument in arguments {
            let values = self.value(argument);
            copies.extend(self.pass(argument, &values, &mut operands));
        }
        self.builder.span = self.tree[id].span;
        let results = self.emit_call(callee, operands, self.type_of(id));
        copies.into_iter().for_each(|copy| self.expire(copy));
        results
    }

    /// Returns the copy that it makes of an aggregate.
    fn pass(&mut self, argument: ExprId, values: &[Value], operands: &mut Values) -> Option<Value> {
        let ty = self.type_of(argument);
        if self.types.is_aggregate(ty) {
            self.builder.span = self.tree[argument].span;
            let copy = self.temporary(ty);
            if self.is_unstructured {
                self.begin(copy);
            }
            self.store(&self.memory_at(copy, ty).into(), ty, values);
            operands.push(copy);
            Some(copy)
        } else {
            operands.extend_from_slice(values);
            None
        }
    }

    #[inline(never)]
    fn emit_call(&mut self, callee: &Callee, operands: Values, result: TypeId) -> Values {
        match callee {
            Callee::Function(function) => self.call_function(*function, operands),
            Callee::Builtin(signature) => builtins::emit_call(&mut self.builder, signature, &operands),
            Callee::Printf(printf) => self.builder.emit(Op::Printf(printf.clone()), &operands, &[Type::I32]),
            Callee::Emitted(emit) => emit(&mut self.builder, &operands),
            Callee::Opaque(what) => {
                self.builder.emit(Op::Opaque((*what).into()), &operands, &lane_types(self.types, result))
            }
        }
    }

    fn call_function(&mut self, id: FunctionId, mut operands: Values) -> Values {
        let declaration = &self.program[id];
        let op = match (self.linker.definition_of(InUnit { unit: self.unit, id }), &declaration.builtin) {
            (Some(function), _) => {
                self.linker.calls_a_kernel |= self.linker.function(function).is_kernel;
                Op::Call(self.linker.instantiate(Instance { function, aggregate_space: AddressSpace::Private }))
            }
            (None, Some(signature)) => return builtins::emit_call(&mut self.builder, signature, &operands),
            (None, None) => {
                if self.builder.is_reachable() {
                    self.linker.report_missing(declaration.name, self.builder.span, declaration.span);
                }
                Op::Opaque(declaration.name.into())
            }
        };
        let result = self.types.is_aggregate(declaration.result).then(|| self.temporary(declaration.result));
        operands.insert_many(0, result);
        let mut results = self.builder.emit(op, &operands, &result_types(self.types, declaration));
        if declaration.may_throw
            && let Some(has_thrown) = results.pop()
        {
            self.when(has_thrown, self.builder.span, Self::unwind);
        }
        result.map_or(results, |pointer| smallvec![pointer])
    }
}
