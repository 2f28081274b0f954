//! Emits `Op::Builtin`, for the functions that the library implements.

use std::sync::Arc;

use super::Call;
use crate::builtins::{BuiltinType, Element, Signature};
use crate::ir::{Jump, Op, Type, UnrollHint, Value, Values};

impl Call<'_, '_> {
    pub(super) fn library_call(&mut self, signature: Signature, operands: &[Value]) -> Values {
        let types: Vec<Type> = signature.result.ir_types().collect();
        self.builder.emit(Op::Builtin(Arc::new(signature)), operands, &types)
    }

    /// Calls the scalar function `name` on each lane of the arguments that are no pointers.
    pub(super) fn library_lanes(&mut self, name: &str, result: Element) -> Values {
        let values = self.signature.parameters.iter().filter(|parameter| parameter.pointer.is_none());
        let parameters: Vec<_> = values.map(|parameter| BuiltinType::scalar(parameter.element)).collect();
        let (count, lanes) = (parameters.len(), usize::from(self.signature.result.lanes));
        let signature = Signature { name: name.to_owned(), parameters, result: BuiltinType::scalar(result) };
        // These take thousands of instructions, and a driver that inlines 16 copies can take minutes.
        let is_large = self.element() == Element::Double || name.ends_with("gamma");
        if is_large && lanes > 1 {
            return self.library_loop(signature, lanes);
        }
        self.each_lane(|call, operands| call.library_call(signature.clone(), &operands[..count])[0])
    }

    /// Calls the function on each lane, in a loop. The IR cannot index values, so the loop's parameters are rotated
    /// instead. They are the operands of every lane, the results so far, and the number of lanes left. Each iteration
    /// uses the first lane's operands and moves them to the back, and shifts its result in after the others.
    fn library_loop(&mut self, signature: Signature, lanes: usize) -> Values {
        let count = signature.parameters.len();
        let result_types: Vec<Type> = signature.result.ir_types().flat_map(|ty| vec![ty; lanes]).collect();
        let mut first: Values = (0..lanes).flat_map(|index| self.lane(index).into_iter().take(count)).collect();
        first.extend(result_types.iter().map(|&ty| self.builder.constant(ty, 0)));
        first.push(self.builder.constant(Type::I32, lanes as u64));

        let function = &mut *self.builder.function;
        let label = function.new_label();
        let carried: Values = first.iter().map(|&value| function.new_value(function.ty(value))).collect();
        let (operands, rest) = carried.split_at(lanes * count);
        self.builder.begin_block();
        let results = [&rest[1..lanes], &self.library_call(signature, &operands[..count])].concat();
        let left = self.sub(rest[lanes], 1);
        let is_done = self.eq(left, 0);
        self.builder.if_then(is_done, |builder| builder.exit(Jump::Break(label), &results));
        let next = [&operands[count..], &operands[..count], &results, &[left]].concat();
        let mut body = self.builder.end_block(Jump::Continue(label), &next);
        body.parameters = carried;
        self.builder.region(Op::Loop { label, unroll: UnrollHint::By(1) }, &first, vec![body], &result_types)
    }
}
