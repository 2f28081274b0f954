//! The errors that some operands cause whatever the others are, such as a divisor of zero.

use super::number::{Outcome, show, width};
use super::{lanes, scalar_of};
use crate::wgsl::builtin::Builtin::{self, *};
use crate::wgsl::tree::{BinaryOp, Expr, ExprId, ExprKind, Module};
use crate::wgsl::types::{Count, Facts, Scalar, Type, TypeId, Types};
use crate::wgsl::value::Value;

/// The most invocations that a subgroup can have.
const SUBGROUP_LANES: i128 = 128;

/// `known` gives the values that are known by now, and `count` the counts.
pub fn check_operands<'a>(
    module: &'a Module,
    expr: &Expr,
    known: &dyn Fn(ExprId) -> Option<&'a Value>,
    count: &dyn Fn(Count) -> Option<u32>,
) -> Outcome<()> {
    let types = &module.types;
    let any_lane = |id: ExprId, holds: &dyn Fn(&Value) -> bool| {
        known(id).is_some_and(|value| (0..lanes(types, module[id].ty)).any(|lane| holds(value.part(lane))))
    };
    let store = |id: ExprId| types.view(module[id].ty).map_or(module[id].ty, |view| view.store);
    let scalar = scalar_of(types, expr.ty);
    match expr.kind {
        ExprKind::Index(base, index) => {
            let length = types.element(store(base)).and_then(|(_, elements)| count(elements));
            match known(index) {
                Some(index) if index.int() < 0 || length.is_some_and(|length| index.int() >= length.into()) => {
                    Err(format!("index {} is out of bounds for {}", show(index), module.type_name(store(base))))
                }
                _ => Ok(()),
            }
        }
        ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, _, right)
            if scalar.is_integer() && any_lane(right, &|divisor| divisor.int() == 0) =>
        {
            Err("this divides by zero".into())
        }
        ExprKind::Binary(op, _, right)
            if op.is_shift() && !scalar.is_abstract() && any_lane(right, &|by| by.int() >= width(scalar).into()) =>
        {
            Err(format!("a shift of {} must be by less than {} bits", scalar.name(), width(scalar)))
        }
        ExprKind::Builtin(builtin, ref arguments) => {
            let value = |index: usize| arguments.get(index).and_then(|&id| known(id));
            let any_pair = |first: usize, holds: &dyn Fn(&Value, &Value) -> bool| match (value(first), value(first + 1))
            {
                (Some(a), Some(b)) => (0..lanes(types, expr.ty)).any(|lane| holds(a.part(lane), b.part(lane))),
                _ => false,
            };
            let outside = |index: usize, least, most| {
                any_lane(arguments[index], &|lane| !(least..=most).contains(&lane.int()))
                    .then(|| format!("argument {} must be from {} to {}", index + 1, least as i32, most as i32))
            };
            let last = arguments.len().saturating_sub(1);
            let fault = match builtin {
                Clamp if any_pair(1, &|low, high| low.int() > high.int() || low.float() > high.float()) => {
                    Some("the low limit is above the high one".into())
                }
                Smoothstep if any_pair(0, &|low, high| low == high) => Some("the two edges are equal".into()),
                ExtractBits | InsertBits if any_pair(last - 1, &|a, b| a.int() + b.int() > width(scalar).into()) => {
                    Some(format!("the offset and count add up to more than {} bits", width(scalar)))
                }
                Ldexp => {
                    let most = match scalar {
                        Scalar::F16 => 16,
                        Scalar::F32 => 128,
                        _ => 1024,
                    };
                    any_lane(arguments[1], &|exponent| exponent.int() > most)
                        .then(|| format!("the exponent must be at most {}", most as i32))
                }
                QuadBroadcast => outside(1, 0, 3),
                SubgroupBroadcast | SubgroupShuffle | SubgroupShuffleDown | SubgroupShuffleUp | SubgroupShuffleXor => {
                    outside(1, 0, SUBGROUP_LANES - 1)
                }
                BufferView | BufferArrayView => {
                    let bytes = if let Type::Buffer(bytes) = types[store(arguments[0])] { count(bytes) } else { None };
                    let viewed = types.view(expr.ty).map_or(TypeId::ERROR, |view| view.store);
                    view_fault(types, viewed, value(1), value(2), bytes)
                }
                _ if builtin.samples() => {
                    let has_offset = matches!(types[module[arguments[last]].ty], Type::Vector(Scalar::I32, _));
                    let has_component = types.lanes(module[arguments[0]].ty).is_some();
                    let offset = has_offset.then(|| outside(last, -8, 7));
                    offset.flatten().or(has_component.then(|| outside(0, 0, 3)).flatten())
                }
                _ => None,
            };
            fault.map_or(Ok(()), |fault| Err(format!("in this call of {}, {fault}", Builtin::name(builtin))))
        }
        _ => Ok(()),
    }
}

/// The bytes that a buffer must have for a view of type `viewed`, as far as its offset and size are known.
pub fn view_size(types: &Types, viewed: TypeId, offset: Option<&Value>, size: Option<&Value>) -> i128 {
    offset.map_or(0, Value::int) + size.map_or(least_view(types, viewed).0, Value::int)
}

/// The bytes of a view with one element in its runtime-sized array, and that array's stride, if it has one.
fn least_view(types: &Types, viewed: TypeId) -> (i128, i128) {
    if !types.holds(viewed, Facts::RUNTIME_SIZED) {
        return (types.size(viewed).into(), 1);
    }
    let (offset, array) = types.members(viewed).last().map_or((0, viewed), |last| (last.offset, last.ty));
    (i128::from(offset) + i128::from(types.size(array)), types.size(array).into())
}

fn view_fault(
    types: &Types,
    viewed: TypeId,
    offset: Option<&Value>,
    size: Option<&Value>,
    buffer_bytes: Option<u32>,
) -> Option<String> {
    let (align, (least, stride)) = (types.align(viewed), least_view(types, viewed));
    let needed = view_size(types, viewed, offset, size);
    if offset.is_some_and(|offset| offset.int() < 0 || offset.int() % i128::from(align) != 0) {
        Some(format!("the offset must be 0 or a positive multiple of {align}"))
    } else if size.is_some_and(|size| size.int() < least || (size.int() - least) % stride != 0) {
        Some(format!("the size must be {}, plus a multiple of {}", least as u64, stride as u64))
    } else {
        let bytes = buffer_bytes.filter(|&bytes| needed > bytes.into())?;
        Some(format!("the view needs {} bytes, and the buffer has {bytes}", needed as u64))
    }
}
