//! The PTX instructions that compute one value from others. A modifier that is not listed, such as `.sat` on a sum, makes
//! an instruction unknown.

use super::{Assembler, Statement};
use crate::cuda::shared_addresses;
use crate::ir::BinaryOp::*;
use crate::ir::*;

impl Assembler<'_, '_> {
    pub(super) fn compute(&mut self, statement: &Statement, sources: &[&str]) -> Option<Value> {
        match (statement.name, &statement.suffixes[..]) {
            ("cvt", _) => return self.convert(&statement.suffixes, sources),
            ("vote" | "redux" | "activemask" | "movmatrix", _) => return self.across_lanes(statement, sources),
            (name, [modifiers @ .., "f16x2"]) => return self.on_pairs(name, modifiers, sources),
            ("dp4a", &[left, right]) => return self.dot_product([left, right], sources),
            _ => {}
        }
        let (ty, is_signed) = statement.ty()?;
        match (statement.name, statement.modifiers(), sources) {
            ("mov", [], [x]) => self.read(x, ty),
            ("cvta", ["global"] | ["to", "global"], [x]) => self.registers.get(*x).copied(),
            ("cvta", ["to", "shared"], [x]) if ty.is_integer() => {
                let generic = self.read(x, Type::I64)?;
                let address = shared_addresses::address_of(self.builder, generic);
                Some(self.builder.resize(address, ty, false))
            }
            ("selp", [], [a, b, condition]) => {
                let (a, b, condition) = (self.read(a, ty)?, self.read(b, ty)?, self.read(condition, Type::Bool)?);
                Some(self.builder.select(condition, a, b))
            }
            ("shl" | "shr", [], [x, count]) if ty.is_integer() => {
                let (x, count) = (self.read(x, ty)?, self.read(count, Type::I32)?);
                let right = if is_signed { AShr } else { LShr };
                Some(self.shift(if statement.name == "shl" { Shl } else { right }, x, count))
            }
            ("mad", ["wide"], [a, b, c]) if ty.is_integer() => {
                let factors = self.read_all(&[a, b], ty)?;
                let product = self.on_integers("mul", &["wide"], is_signed, &factors)?;
                let addend = self.read(c, self.builder.ty(product))?;
                Some(self.builder.binary(Add, product, addend))
            }
            (name, modifiers, _) => {
                let values = self.read_all(sources, ty)?;
                match (name, modifiers, &values[..]) {
                    ("setp", [relation], &[a, b]) if ty != Type::Bool => self.compare(relation, is_signed, a, b),
                    _ if ty.is_float() => self.on_floats(name, modifiers, &values),
                    _ if ty.is_integer() || matches!(name, "and" | "or" | "xor" | "not") => {
                        self.on_integers(name, modifiers, is_signed, &values)
                    }
                    _ => None,
                }
            }
        }
    }

    fn compare(&mut self, relation: &str, is_signed: bool, a: Value, b: Value) -> Option<Value> {
        use Comparison::*;
        let is_float = self.builder.ty(a).is_float();
        let [equal, less, at_most] = match (is_float, is_signed) {
            (true, _) => [FEq, FLt, FLe],
            (false, true) => [Eq, SLt, SLe],
            (false, false) => [Eq, ULt, ULe],
        };
        let (comparison, a, b) = match relation {
            "eq" => (equal, a, b),
            "ne" if !is_float => (Ne, a, b),
            "lt" => (less, a, b),
            "le" => (at_most, a, b),
            "gt" => (less, b, a),
            "ge" => (at_most, b, a),
            _ => return None,
        };
        Some(self.builder.compare(comparison, a, b))
    }
}
