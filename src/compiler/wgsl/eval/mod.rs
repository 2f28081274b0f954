//! Evaluates one operation on known values. The checker uses it for const-expressions, and pipeline creation for
//! override-expressions, so the two cannot disagree.

mod bits;
mod math;
mod number;
mod operands;

pub use self::number::{Outcome, convert_scalar, round, show};
pub use self::operands::{check_operands, view_size};

use self::number::{binary, wrap};
use super::builtin::Builtin;
use super::tree::{BinaryOp, Expr, ExprKind, UnaryOp};
use super::types::{Count, Scalar, Type, TypeId, Types};
use super::value::Value;

#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub ty: TypeId,
    pub value: &'a Value,
}

fn composite(count: usize, part: &mut dyn FnMut(usize) -> Outcome) -> Outcome {
    Ok(Value::Composite((0..count).map(part).collect::<Outcome<Vec<_>>>()?.into()))
}

/// Makes a scalar, vector or matrix of type `ty`, each scalar from those at the same place in `operands`.
fn map(types: &Types, ty: TypeId, operands: &[&Value], scalar: &dyn Fn(&[&Value]) -> Outcome) -> Outcome {
    let Some((element, Count::Fixed(count))) = types.element(ty) else { return scalar(operands) };
    composite(count as usize, &mut |index| {
        let parts: Vec<_> = operands.iter().map(|operand| operand.part(index)).collect();
        map(types, element, &parts, scalar)
    })
}

/// Converts a scalar, vector or matrix.
pub fn convert(types: &Types, from: Operand, to: TypeId) -> Outcome {
    let (from_scalar, to_scalar) = (scalar_of(types, from.ty), scalar_of(types, to));
    map(types, to, &[from.value], &|value| convert_scalar(value[0], from_scalar, to_scalar))
}

fn scalar_of(types: &Types, ty: TypeId) -> Scalar {
    types.scalar(ty).unwrap_or(Scalar::Bool)
}

/// The value of `expr`, whose operands have passed [`check_operands`].
pub fn evaluate(types: &Types, expr: &Expr, operands: &[Operand]) -> Outcome {
    let values: Vec<_> = operands.iter().map(|operand| operand.value).collect();
    let scalar = scalar_of(types, operands[0].ty);
    match expr.kind {
        ExprKind::Member(_, index) => Ok(values[0].part(index as usize).clone()),
        ExprKind::Index(..) => Ok(values[0].part(values[1].int() as usize).clone()),
        ExprKind::Swizzle(_, picked) => {
            composite(lanes(types, expr.ty), &mut |index| Ok(values[0].part(picked[index].into()).clone()))
        }
        ExprKind::Convert(_) => convert(types, operands[0], expr.ty),
        ExprKind::Construct(_) => construct(types, expr.ty, operands),
        ExprKind::Unary(op, _) => map(types, expr.ty, &values, &|value| {
            Ok(match (op, value[0]) {
                (_, Value::Float(number)) => Value::Float(-number),
                (UnaryOp::Negate, value) => Value::Int(wrap(-value.int(), scalar)),
                (UnaryOp::Not, value) => Value::Int(value.int() ^ 1),
                (UnaryOp::Complement, value) => Value::Int(wrap(!value.int(), scalar)),
            })
        }),
        ExprKind::Binary(op, ..) => match (types[operands[0].ty], types[operands[1].ty]) {
            (Type::Matrix { .. }, Type::Vector(..) | Type::Matrix { .. }) | (Type::Vector(..), Type::Matrix { .. })
                if op == BinaryOp::Multiply =>
            {
                product(types, operands[0], operands[1])
            }
            _ => map(types, expr.ty, &values, &|pair| binary(op, scalar, pair[0], pair[1])),
        },
        ExprKind::Builtin(builtin, _) => call(types, builtin, expr.ty, operands, &values),
        _ => Err("this has no value until the shader runs".into()),
    }
}

/// A vector's components or a matrix's columns. A scalar counts one.
fn lanes(types: &Types, ty: TypeId) -> usize {
    if let Some((_, Count::Fixed(count))) = types.element(ty) { count as usize } else { 1 }
}

fn construct(types: &Types, ty: TypeId, operands: &[Operand]) -> Outcome {
    if !matches!(types[ty], Type::Vector(..) | Type::Matrix { .. }) {
        return composite(operands.len(), &mut |index| Ok(operands[index].value.clone()));
    }
    let mut scalars = Vec::new();
    for operand in operands {
        scalars.extend((0..lanes(types, operand.ty)).map(|lane| operand.value.part(lane)));
    }
    // A lone scalar fills a whole vector.
    let next = std::cell::Cell::new(0);
    map(types, ty, &[], &|_| Ok(scalars[next.replace(next.get() + 1) % scalars.len()].clone()))
}

fn dot(scalar: Scalar, count: usize, pair: &dyn Fn(usize) -> [Value; 2]) -> Outcome {
    let term = |index| {
        let [left, right] = pair(index);
        binary(BinaryOp::Multiply, scalar, &left, &right)
    };
    (1..count).try_fold(term(0)?, |sum, index| binary(BinaryOp::Add, scalar, &sum, &term(index)?))
}

/// The product of a matrix with a vector or a matrix, in either order.
fn product(types: &Types, left: Operand, right: Operand) -> Outcome {
    let (scalar, inner) = (scalar_of(types, left.ty), lanes(types, left.ty));
    let times_column = |column: &Value| {
        let row_times =
            |row| dot(scalar, inner, &|at| [left.value.part(at).part(row).clone(), column.part(at).clone()]);
        match types[left.ty] {
            Type::Matrix { rows, .. } => composite(rows.into(), &mut |row| row_times(row)),
            _ => row_times(0),
        }
    };
    match types[right.ty] {
        Type::Matrix { columns, .. } => composite(columns.into(), &mut |index| times_column(right.value.part(index))),
        _ => times_column(right.value),
    }
}

fn call(types: &Types, builtin: Builtin, ty: TypeId, operands: &[Operand], values: &[&Value]) -> Outcome {
    use Builtin::*;
    let (first, scalar, count) = (values[0], scalar_of(types, operands[0].ty), lanes(types, operands[0].ty));
    match builtin {
        All => Ok(Value::Int((0..count).all(|lane| first.part(lane).int() != 0).into())),
        Any => Ok(Value::Int((0..count).any(|lane| first.part(lane).int() != 0).into())),
        Select => map(types, ty, values, &|it| Ok(it[it[2].int() as usize].clone())),
        Dot => dot(scalar, count, &|lane| [first.part(lane).clone(), values[1].part(lane).clone()]),
        Transpose => composite(lanes(types, ty), &mut |column| {
            composite(count, &mut |row| Ok(first.part(row).part(column).clone()))
        }),
        Frexp | Modf => composite(2, &mut |member| {
            map(types, operands[0].ty, values, &|it| Ok(math::split(builtin, it[0].float(), member)))
        }),
        Bitcast => bits::bitcast(first, (scalar, count), (scalar_of(types, ty), lanes(types, ty))),
        Dot4U8Packed | Dot4I8Packed => Ok(bits::packed_dot(builtin, first, values[1])),
        _ if builtin > Bitcast => bits::pack_or_unpack(builtin, first, count.max(lanes(types, ty))),
        Cross | Determinant | Distance | FaceForward | Length | Normalize | Reflect | Refract => {
            math::geometric(builtin, scalar, count, values)
        }
        _ if scalar.is_float() => map(types, ty, values, &|it| math::of_floats(builtin, scalar, it)),
        _ => map(types, ty, values, &|it| Ok(Value::Int(wrap(bits::of_integers(builtin, scalar, it), scalar)))),
    }
}
