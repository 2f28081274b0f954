//! The built-in values and functions that an expression may use: ids and sizes, conversions, and common mathematics.

use clscope::compiler::Language;
use clscope::compiler::builtins::Element;
use clscope::compiler::ir::WorkItemQuery::{self, *};
use clscope::compiler::ir::{BinaryOp, NativeOp, UnaryOp, eval};

use super::arithmetic::{Numbers, by_kind, ir_type};
use super::value::Value;
use super::{Context, Evaluated};

/// What the work-item can ask, whether that has three dimensions, and its name in OpenCL C, in CUDA and in WGSL.
const QUERIES: [(WorkItemQuery, bool, [&str; 3]); 14] = [
    (GlobalId, true, ["get_global_id", "", "global_invocation_id"]),
    (LocalId, true, ["get_local_id", "threadIdx", "local_invocation_id"]),
    (GroupId, true, ["get_group_id", "blockIdx", "workgroup_id"]),
    (GlobalSize, true, ["get_global_size", "", ""]),
    (LocalSize, true, ["get_local_size", "blockDim", ""]),
    (GroupCount, true, ["get_num_groups", "gridDim", "num_workgroups"]),
    (GlobalOffset, true, ["get_global_offset", "", ""]),
    (WorkDimensions, false, ["get_work_dim", "", ""]),
    (LocalLinearId, false, ["get_local_linear_id", "", "local_invocation_index"]),
    (SubGroupId, false, ["get_sub_group_id", "", "subgroup_id"]),
    (SubGroupLocalId, false, ["get_sub_group_local_id", "", "subgroup_invocation_id"]),
    (SubGroupSize, false, ["get_sub_group_size", "", ""]),
    (MaxSubGroupSize, false, ["get_max_sub_group_size", "warpSize", "subgroup_size"]),
    (SubGroupCount, false, ["get_num_sub_groups", "", "num_subgroups"]),
];

const EXACT: [(&str, UnaryOp); 6] = [
    ("fabs", UnaryOp::FAbs),
    ("floor", UnaryOp::Floor),
    ("ceil", UnaryOp::Ceil),
    ("trunc", UnaryOp::Trunc),
    ("rint", UnaryOp::RoundEven),
    ("sqrt", UnaryOp::Sqrt),
];

const APPROXIMATE: [(&str, NativeOp); 10] = [
    ("sin", NativeOp::Sin),
    ("cos", NativeOp::Cos),
    ("tan", NativeOp::Tan),
    ("tanh", NativeOp::Tanh),
    ("exp", NativeOp::Exp),
    ("exp2", NativeOp::Exp2),
    ("log", NativeOp::Log),
    ("log2", NativeOp::Log2),
    ("rsqrt", NativeOp::InverseSqrt),
    ("inverseSqrt", NativeOp::InverseSqrt),
];

/// The values that C's family has as macros, with their bits.
const CONSTANTS: [(&str, Element, u64); 12] = [
    ("NULL", Element::Int, 0),
    ("nullptr", Element::Int, 0),
    ("INT_MIN", Element::Int, i32::MIN as u32 as u64),
    ("INT_MAX", Element::Int, i32::MAX as u64),
    ("UINT_MAX", Element::UInt, u32::MAX as u64),
    ("FLT_MIN", Element::Float, f32::MIN_POSITIVE.to_bits() as u64),
    ("FLT_MAX", Element::Float, f32::MAX.to_bits() as u64),
    ("FLT_EPSILON", Element::Float, f32::EPSILON.to_bits() as u64),
    ("INFINITY", Element::Float, f32::INFINITY.to_bits() as u64),
    ("NAN", Element::Float, f32::NAN.to_bits() as u64),
    ("M_PI_F", Element::Float, std::f32::consts::PI.to_bits() as u64),
    ("M_PI", Element::Double, std::f64::consts::PI.to_bits()),
];

fn constant_named(language: Language, name: &str) -> Option<(Element, u64)> {
    match name {
        "true" | "false" => Some((Element::Bool, (name == "true").into())),
        _ => CONSTANTS.iter().find(|row| row.0 == name && language != Language::Wgsl).map(|row| (row.1, row.2)),
    }
}

pub fn query_named(language: Language, name: &str) -> Option<(WorkItemQuery, bool)> {
    let column = [Language::OpenCl, Language::Cuda, Language::Wgsl].iter().position(|it| *it == language)?;
    QUERIES.iter().find(|row| row.2[column] == name).map(|row| (row.0, row.1))
}

pub fn is_builtin_value(language: Language, name: &str) -> bool {
    constant_named(language, name).is_some() || language != Language::OpenCl && query_named(language, name).is_some()
}

impl<'a> Context<'a> {
    fn ask(&self, query: WorkItemQuery, axis: usize) -> Option<u64> {
        Some(self.stepper.group().answer(query, axis, self.lane))
    }

    pub fn builtin_value(&self, name: &str) -> Option<Value<'a>> {
        let language = self.source.language;
        if let Some((element, bits)) = constant_named(language, name) {
            return Some(self.scalar(element, Some(bits)));
        }
        let (query, has_axes) = query_named(language, name).filter(|_| language != Language::OpenCl)?;
        let element = if name == "warpSize" { Element::Int } else { Element::UInt };
        let bits = (0..if has_axes { 3 } else { 1 }).map(|axis| self.ask(query, axis)).collect();
        Some(self.value_of(Numbers { element, bits }))
    }

    pub fn call(&self, name: &str, arguments: &[Value<'a>]) -> Evaluated<Value<'a>> {
        let (types, language) = (&self.source.types, self.source.language);
        let named_type = |prefix: &str| name.strip_prefix(prefix).and_then(|rest| types.predeclared(rest));
        let cuda_bitcast = || name.strip_prefix("__")?.split_once("_as_").and_then(|(_, to)| types.predeclared(to));
        let target = |pointer: &Value<'a>| self.unary("*", pointer.clone());
        match (query_named(language, name).filter(|_| language == Language::OpenCl), arguments) {
            (Some((query, true)), [axis]) => match self.integer(axis)? {
                Some(axis @ 0..3) => Ok(self.scalar(types.size_element(), self.ask(query, axis as usize))),
                None => Ok(self.scalar(types.size_element(), None)),
                _ => Err(format!("`{name}` takes 0, 1 or 2")),
            },
            (Some((query, false)), []) => Ok(self
                .scalar(if query == LocalLinearId { types.size_element() } else { Element::UInt }, self.ask(query, 0))),
            (Some((_, has_axes)), _) => {
                Err(format!("`{name}` takes {}", if has_axes { "a dimension" } else { "no argument" }))
            }
            _ if let Some(ty) = named_type("convert_").or_else(|| named_type("make_")) => self.cast(ty, arguments),
            (_, [only]) if let Some(ty) = named_type("as_").or_else(cuda_bitcast) => self.bitcast(ty, only),
            (_, [only]) if name == "__half2float" => {
                self.cast(types.numbers(Element::Float, 1), std::slice::from_ref(only))
            }
            (_, [pointer]) if matches!(name, "atomicLoad" | "atomic_load") => target(pointer),
            (_, [pointer]) if name == "arrayLength" => {
                Ok(self
                    .scalar(Element::UInt, Some(self.length(&target(pointer)?).ok_or("`arrayLength` needs an array")?)))
            }
            _ => {
                let numbers = arguments.iter().map(|it| self.numbers(it)).collect::<Evaluated<Vec<_>>>();
                let plain = name.trim_start_matches("std::");
                // CUDA's `sqrtf` is `sqrt` for floats.
                let for_floats = plain.strip_suffix('f').filter(|_| language == Language::Cuda);
                let result = numbers.and_then(|numbers| match (self.mathematics(plain, &numbers)?, for_floats) {
                    (None, Some(stem)) => {
                        self.mathematics(stem, &numbers.iter().map(|it| it.to(Element::Float)).collect::<Vec<_>>())
                    }
                    (result, _) => Ok(result),
                });
                let refusal = || {
                    format!(
                        "an expression cannot call `{name}` with these arguments: it has ids, conversions and common mathematics"
                    )
                };
                result?.map(|numbers| self.value_of(numbers)).ok_or_else(refusal)
            }
        }
    }

    /// `None` if there is no such function.
    fn mathematics(&self, name: &str, arguments: &[Numbers]) -> Evaluated<Option<Numbers>> {
        let as_float = |it: &Numbers| if it.element.is_float() { it.clone() } else { it.to(Element::Double) };
        let of_float = |it: &Numbers, test: fn(f64) -> bool| {
            let it = as_float(it);
            self.truths(
                it.map(Element::Bool, |bits| test(eval::float_value(ir_type(it.element), bits)).into()),
                it.element,
            )
        };
        let then = |name, arguments: &[Numbers]| self.mathematics(name, arguments);
        Ok(Some(match (name, arguments) {
            (_, [only]) if let Some(&(_, op)) = EXACT.iter().find(|row| row.0 == name) => {
                let only = as_float(only);
                only.map(only.element, |bits| eval::unary(op, ir_type(only.element), bits))
            }
            (_, [only]) if let Some(&(_, op)) = APPROXIMATE.iter().find(|row| row.0 == name) => {
                let only = as_float(only);
                only.map(only.element, |bits| eval::native(op, ir_type(only.element), bits, 0))
            }
            ("abs", [only]) if only.element.is_float() => return then("fabs", arguments),
            ("abs", [only]) if !only.element.is_signed_integer() => only.clone(),
            ("abs", [only]) => {
                let ty = ir_type(only.element);
                // OpenCL C gives an unsigned integer.
                let element = Element::integer(ty.bits(), self.source.language != Language::OpenCl);
                only.map(element, |bits| ty.sign_extend(bits).unsigned_abs() & ty.mask())
            }
            ("isnan", [only]) => of_float(only, f64::is_nan),
            ("isinf", [only]) => of_float(only, f64::is_infinite),
            ("isfinite", [only]) => of_float(only, f64::is_finite),
            ("popcount" | "countOneBits" | "__popc", [only]) => only.map(only.element, |bits| bits.count_ones().into()),
            ("any" | "all", [only]) => {
                let ty = ir_type(only.element);
                let is_true = |bits: u64| {
                    if self.source.language == Language::OpenCl { ty.sign_extend(bits) < 0 } else { bits != 0 }
                };
                let count = only.bits.iter().try_fold(0, |count, bits| Some(count + usize::from(is_true((*bits)?))));
                let truth = count.map(|count| if name == "any" { count > 0 } else { count == only.bits.len() });
                self.truths(Numbers::one(Element::Bool, truth.map(u64::from)), Element::Int)
            }
            ("min" | "fmin" | "max" | "fmax", [a, b]) => {
                use BinaryOp::*;
                let [a, b] = self.balanced(a.clone(), b.clone())?;
                let op =
                    by_kind(a.element, if name.ends_with("min") { [FMin, SMin, UMin] } else { [FMax, SMax, UMax] });
                a.zip(&b, a.element, |x, y| eval::binary(op, ir_type(a.element), x, y))
            }
            ("select", [no, yes, test])
                if self.source.language == Language::Wgsl
                    && test.element == Element::Bool
                    && no.bits.len() == yes.bits.len() =>
            {
                let [no, yes] = self.balanced(no.clone(), yes.clone())?;
                let lanes = no.bits.iter().zip(&yes.bits).zip(test.bits.iter().cycle());
                let bits = lanes.map(|((no, yes), test)| if (*test)? != 0 { *yes } else { *no }).collect();
                Numbers { element: no.element, bits }
            }
            ("clamp", [value, least, most]) => {
                let raised = then("max", &[value.clone(), least.clone()])?;
                return then("min", &raised.into_iter().chain([most.clone()]).collect::<Vec<_>>());
            }
            ("pow", [a, b]) => {
                let [a, b] = self.balanced(a.clone(), b.clone())?.map(|it| as_float(&it));
                a.zip(&b, a.element, |x, y| eval::native(NativeOp::Pow, ir_type(a.element), x, y))
            }
            ("dot", [a, b]) => {
                let Numbers { element, bits } = self.arithmetic("*", a.clone(), b.clone())?;
                let add = by_kind(element, [BinaryOp::FAdd, BinaryOp::Add, BinaryOp::Add]);
                Numbers::one(
                    element,
                    bits.iter().try_fold(0, |sum, term| Some(eval::binary(add, ir_type(element), sum, (*term)?))),
                )
            }
            ("length", [only]) => return then("sqrt", then("dot", &[only.clone(), only.clone()])?.as_slice()),
            ("distance", [a, b]) => return then("length", &[self.arithmetic("-", a.clone(), b.clone())?]),
            _ => return Ok(None),
        }))
    }
}
