//! Dot products of four bytes: `cl_khr_integer_dot_product`, and Arm's extensions before it.

use super::Call;
use crate::ir::{Type, Value, Values};

impl Call<'_, '_> {
    pub(super) fn integer_dot(&mut self) -> Value {
        let [a, b] = [0, 1].map(|argument| self.widened_bytes(argument));
        let mut sum = self.builder.constant(Type::I32, 0);
        for (a, b) in a.into_iter().zip(b) {
            let product = self.mul(a, b);
            sum = self.add(sum, product);
        }
        match self.arguments.len() {
            2 => sum,
            _ if self.name.contains("_sat") => {
                self.saturating_sum(self.scalar(2), sum, false, self.signature.result.element.is_signed_integer())
            }
            _ => self.add(self.scalar(2), sum),
        }
    }

    /// The name of a function on packed words has an `s` or a `u` for each argument, as in `dot_4x8packed_su_int`.
    fn widened_bytes(&mut self, argument: usize) -> Values {
        let (bytes, is_signed) = match self.name.split_once("packed_") {
            Some((_, signs)) => {
                (self.builder.reinterpret(self.arguments[argument], Type::I8), signs.as_bytes()[argument] == b's')
            }
            None => (self.arguments[argument].into(), self.signature.parameters[argument].element.is_signed_integer()),
        };
        bytes.into_iter().map(|byte| self.builder.resize(byte, Type::I32, is_signed)).collect()
    }
}
