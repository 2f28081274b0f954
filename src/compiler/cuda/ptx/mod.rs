//! Inline PTX, as IR. An `asm` statement with any instruction that is not known here becomes one `Op::Opaque`.
//!
//! PTX's registers have no types, so each holds bits, which an instruction reads as its own suffix says.

mod arithmetic;
mod matrix;

use rustc_hash::FxHashMap;

pub(crate) use self::matrix::multiply_matrices;
use super::intrinsics::{fail, fence};
use crate::ir::*;

/// One instruction, such as `add.s32 %0, %1, 4`. Braces and brackets are dropped from the operands.
struct Statement<'a> {
    opcode: &'a str,
    name: &'a str,
    suffixes: Vec<&'a str>,
    operands: Vec<&'a str>,
}

struct Assembler<'a, 'f> {
    builder: &'a mut Builder<'f>,
    /// By `%0` or by the name in a `.reg`.
    registers: FxHashMap<String, Value>,
}

/// Each output has its constraint, its type, and its old value if it is read too. Gives the new value of each.
pub fn emit(
    builder: &mut Builder,
    text: &str,
    outputs: &[(&str, Type, Option<Value>)],
    inputs: &[(&str, Value)],
) -> Values {
    let given = || outputs.iter().map(|&(_, _, old)| old).chain(inputs.iter().map(|&(_, value)| Some(value)));
    let registers = given().enumerate().filter_map(|(index, value)| Some((format!("%{index}"), value?))).collect();
    let mut assembler = Assembler { builder, registers };
    let text = text.replace(['{', '}', '[', ']'], " ").replace("%%", "%");
    let statements = text.split(';').filter_map(Statement::parse);
    let unknown = statements.into_iter().find(|statement| assembler.statement(statement).is_none());
    let output = |(index, &(_, ty, _))| assembler.read(&format!("%{index}"), ty);
    if let Some(results) = outputs.iter().enumerate().map(output).collect::<Option<_>>().filter(|_| unknown.is_none()) {
        return results;
    }
    let what = unknown.map_or("this inline assembly".to_owned(), |it| format!("the instruction `{}`", it.opcode));
    let types: Vec<Type> = outputs.iter().map(|&(_, ty, _)| ty).collect();
    builder.emit(Op::Opaque(what.into()), &given().flatten().collect::<Values>(), &types)
}

impl<'a> Statement<'a> {
    /// `None` for white space, or a declaration of registers.
    fn parse(text: &'a str) -> Option<Self> {
        let text = Some(text.trim()).filter(|text| !text.is_empty() && !text.starts_with(".reg"))?;
        let (opcode, operands) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let mut parts = opcode.split('.');
        let operands = operands.split(',').map(str::trim).filter(|operand| !operand.is_empty()).collect();
        Some(Self { opcode, name: parts.next()?, suffixes: parts.collect(), operands })
    }

    /// The type that the last suffix names, and whether it has a sign.
    fn ty(&self) -> Option<(Type, bool)> {
        type_named(self.suffixes.last()?)
    }

    /// The suffixes before the type.
    fn modifiers(&self) -> &[&'a str] {
        &self.suffixes[..self.suffixes.len().saturating_sub(1)]
    }
}

fn type_named(name: &str) -> Option<(Type, bool)> {
    Some(match name {
        "pred" => (Type::Bool, false),
        "f16" => (Type::F16, true),
        "f32" => (Type::F32, true),
        "f64" => (Type::F64, true),
        _ => (
            Type::integer(name.strip_prefix(['s', 'u', 'b'])?.parse().ok().filter(|&bits| bits > 1)?)?,
            name.starts_with('s'),
        ),
    })
}

impl Assembler<'_, '_> {
    /// `None` if the instruction is not known.
    fn statement(&mut self, statement: &Statement) -> Option<()> {
        let op = match (statement.name, &statement.suffixes[..], &statement.operands[..]) {
            ("ld" | "st", ..) => return self.access(statement),
            ("mma", ..) => return self.multiply(statement),
            ("mov", _, [_, _, _]) => return self.pack(statement),
            ("prefetch" | "nanosleep", ..) => return Some(()),
            ("trap", ..) => {
                fail(self.builder, "the kernel traps");
                return Some(());
            }
            ("membar", ["cta"], _) => fence(MemoryScope::WorkGroup),
            ("membar", ["gl" | "sys"], _) => fence(MemoryScope::Device),
            ("bar" | "barrier", ["sync"], ["0"]) => Op::Barrier { scope: Scope::WorkGroup, local: true, global: true },
            (_, _, operands) => {
                let (result, sources) = operands.split_first()?;
                let value = self.compute(statement, sources)?;
                return self.write(result, value);
            }
        };
        self.builder.emit(op, &[], &[]);
        Some(())
    }

    fn write(&mut self, register: &str, value: Value) -> Option<()> {
        // `%0|p` names two results.
        (!register.contains('|')).then(|| _ = self.registers.insert(register.to_owned(), value))
    }

    /// The low bits of a register, a number or a special register, as a `ty`.
    fn read(&mut self, operand: &str, ty: Type) -> Option<Value> {
        let value = match self.registers.get(operand) {
            Some(&value) => value,
            None if operand.starts_with('%') => self.special(operand)?,
            None => return Some(self.builder.constant(ty, immediate(operand, ty)?)),
        };
        let own = self.builder.ty(value);
        if own == ty {
            return Some(value);
        }
        let to_bits = if own.is_pointer() { Conversion::PointerToInteger } else { Conversion::Bitcast };
        let bits = self.builder.convert(to_bits, value, Type::integer(own.bits())?);
        let bits = (own.bits() >= ty.bits()).then_some(bits)?;
        let bits = self.builder.resize(bits, Type::integer(ty.bits())?, false);
        Some(self.builder.convert(
            if ty.is_pointer() { Conversion::IntegerToPointer } else { Conversion::Bitcast },
            bits,
            ty,
        ))
    }

    fn special(&mut self, register: &str) -> Option<Value> {
        let (name, axis) = register.split_once('.').unwrap_or((register, "x"));
        let query = match name {
            "%tid" => WorkItemQuery::LocalId,
            "%ntid" => WorkItemQuery::LocalSize,
            "%ctaid" => WorkItemQuery::GroupId,
            "%nctaid" => WorkItemQuery::GroupCount,
            _ if name.starts_with("%lane") => WorkItemQuery::SubGroupLocalId,
            _ => return None,
        };
        let axis = ["x", "y", "z"].iter().position(|known| *known == axis)?;
        let id = self.builder.work_item(query, axis as u8, Type::I32);
        let Some(relation) = name.strip_prefix("%lanemask_") else { return Some(id) };
        let (first, is_below) = match relation {
            "eq" => (1, false),
            "ge" | "lt" => (u64::MAX, relation == "lt"),
            "gt" | "le" => (u64::MAX - 1, relation == "le"),
            _ => return None,
        };
        let first = self.builder.constant(Type::I32, first);
        let mask = self.builder.binary(BinaryOp::Shl, first, id);
        Some(if is_below { self.builder.unary(UnaryOp::Not, mask) } else { mask })
    }

    /// `mov.b64 %0, {%1, %2}` or `mov.b64 {%0, %1}, %2`, which are told apart by the width of the last operand.
    fn pack(&mut self, statement: &Statement) -> Option<()> {
        let (&[first, second, third], (whole, _)) = (&statement.operands[..], statement.ty()?) else { return None };
        let half = Type::integer(whole.bits() / 2)?;
        if self.registers.get(third).is_some_and(|&last| self.builder.ty(last).bits() == whole.bits()) {
            let value = self.read(third, whole)?;
            let halves = self.builder.reinterpret(&[value], half);
            return self.write(first, halves[0]).and(self.write(second, halves[1]));
        }
        let halves = [self.read(second, half)?, self.read(third, half)?];
        let value = self.builder.reinterpret(&halves, whole)[0];
        self.write(first, value)
    }

    /// `ld` and `st`, of global memory or through a generic address.
    fn access(&mut self, statement: &Statement) -> Option<()> {
        const HINTS: [&str; 13] =
            ["global", "volatile", "nc", "ca", "cg", "cs", "lu", "cv", "wb", "wt", "v2", "v4", "weak"];
        let is_hint = |word: &&str| HINTS.contains(word) || word.starts_with("L1::") || word.starts_with("L2::");
        let (ty, _) = statement.ty().filter(|(ty, _)| ty.bits() >= 16 && statement.modifiers().iter().all(is_hint))?;
        let is_load = statement.name == "ld";
        let (address, lanes) =
            if is_load { statement.operands.split_last() } else { statement.operands.split_first() }?;
        let count = ["v2", "v4"].iter().position(|it| statement.suffixes.contains(it)).map_or(1, |power| 2 << power);
        let (base, offset) = address.split_once('+').unwrap_or((address, "0"));
        let base = self.registers.get(base.trim()).copied().filter(|&base| self.builder.ty(base).is_pointer())?;
        let offset = self.read(offset.trim(), Type::I32).filter(|_| lanes.len() == count)?;
        let pointer = self.builder.offset(base, offset, 1);
        let volatile = statement.suffixes.contains(&"volatile");
        let access = MemoryAccess { align: ty.bits() / 8 * count as u32, volatile };
        if is_load {
            let values = self.builder.load(pointer, ty, count, access);
            return lanes.iter().zip(values).try_for_each(|(lane, value)| self.write(lane, value));
        }
        let values = self.read_all(lanes, ty)?;
        self.builder.store(pointer, &values, access);
        Some(())
    }

    fn read_all(&mut self, operands: &[&str], ty: Type) -> Option<Values> {
        operands.iter().map(|operand| self.read(operand, ty)).collect()
    }
}

fn immediate(text: &str, ty: Type) -> Option<u64> {
    let hexadecimal = |prefixes: [&str; 2]| {
        u64::from_str_radix(prefixes.iter().find_map(|prefix| text.strip_prefix(prefix))?.trim_end_matches('U'), 16)
            .ok()
    };
    match ty {
        Type::F32 if let Some(bits) = hexadecimal(["0f", "0F"]) => Some(bits),
        Type::F64 if let Some(bits) = hexadecimal(["0d", "0D"]) => Some(bits),
        _ if ty.is_float() => Some(eval::float_bits(ty, text.parse().ok()?)),
        // A number with a leading zero is octal.
        _ if text.len() > 1 && text.starts_with('0') => hexadecimal(["0x", "0X"]),
        _ => text.parse::<i128>().ok().filter(|_| ty.is_integer()).map(|number| number as u64),
    }
}
