//! Inline PTX, as IR. An `asm` statement with any instruction that is not known here becomes one `Op::Opaque`.
//!
//! PTX's registers have no types, so each holds bits, which an instruction reads as its own suffix says.

mod floats;
mod integers;
mod lanes;
mod matrix;
mod memory;
mod operations;

use rustc_hash::FxHashMap;

pub(crate) use self::matrix::multiply_matrices;
use super::intrinsics::{fail, fence};
use crate::ir::*;

/// One instruction, such as `add.s32 %0, %1, 4`. Braces and brackets are dropped from the operands.
struct Statement<'a> {
    /// The `p` or `!p` of `@p`.
    guard: Option<&'a str>,
    opcode: &'a str,
    name: &'a str,
    suffixes: Vec<&'a str>,
    operands: Vec<&'a str>,
    /// Whether the first operand is in braces.
    starts_with_list: bool,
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
    let lines = text.lines().flat_map(|line| [line.split("//").next().unwrap_or_default(), " "]);
    let text = lines.collect::<String>().replace("%%", "%");
    let unknown = text.split(';').filter_map(Statement::parse).find(|it| assembler.guarded(it).is_none());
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
        let is_padding = |c: char| c.is_whitespace() || "{}[]".contains(c);
        let first_word = |text: &'a str| text.split_at(text.find(is_padding).unwrap_or(text.len()));
        let text = Some(text.trim_matches(is_padding)).filter(|text| !text.is_empty() && !text.starts_with(".reg"))?;
        let (guard, text) = text.strip_prefix('@').map(first_word).map_or((None, text), |(it, rest)| (Some(it), rest));
        let (opcode, rest) = first_word(text.trim_start());
        let mut parts = opcode.split('.');
        let operands = rest.split(',').map(|it| it.trim_matches(is_padding)).filter(|it| !it.is_empty()).collect();
        let starts_with_list = rest.trim_start().starts_with('{');
        Some(Self { guard, opcode, name: parts.next()?, suffixes: parts.collect(), operands, starts_with_list })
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
    fn guarded(&mut self, statement: &Statement) -> Option<()> {
        let Some(guard) = statement.guard else { return self.statement(statement) };
        let (condition, label) = (self.read(guard, Type::Bool)?, self.builder.function.new_label());
        let mut names: Vec<&str> = statement.operands.iter().flat_map(|it| it.split('|')).map(str::trim).collect();
        names.push(integers::CARRY);
        let before: Vec<_> = names.iter().map(|&name| self.registers.get(name).copied()).collect();
        self.builder.begin_block();
        let outcome = self.statement(statement);
        let (mut changed, mut new_values, mut old_values) = (Vec::new(), Values::new(), Vec::new());
        for (name, old) in names.into_iter().zip(before) {
            if let Some(&new) = self.registers.get(name).filter(|&&new| Some(new) != old) {
                changed.push(name);
                new_values.push(new);
                old_values.push(old);
            }
        }
        let taken = self.builder.end_block(Jump::Break(label), &new_values);
        let types: Vec<Type> = new_values.iter().map(|&value| self.builder.ty(value)).collect();
        self.builder.begin_block();
        let keep = |(old, &ty): (Option<Value>, &Type)| {
            old.and_then(|old| self.low_bits(old, ty)).unwrap_or_else(|| self.builder.constant(ty, 0))
        };
        let kept: Values = old_values.into_iter().zip(&types).map(keep).collect();
        let skipped = self.builder.end_block(Jump::Break(label), &kept);
        let merged = self.builder.region(Op::If(label), &[condition], vec![taken, skipped], &types);
        outcome.and(self.write_all(&changed, &merged))
    }

    fn statement(&mut self, statement: &Statement) -> Option<()> {
        let op = match (statement.name, &statement.suffixes[..], &statement.operands[..]) {
            ("ld" | "st", ..) => return self.access(statement),
            ("atom" | "red", ..) => return self.atomic(statement),
            ("cp", ["async", ..], _) => return self.copy(statement),
            ("ldmatrix" | "stmatrix", ..) => return self.access_matrices(statement),
            ("mma", ..) => return self.multiply(statement),
            ("shfl", ..) => return self.shuffle(statement),
            ("mov", _, [_, _, _, ..]) => return self.pack(statement),
            ("prefetch" | "nanosleep" | "griddepcontrol", ..) => return Some(()),
            ("trap", ..) => {
                fail(self.builder, "the kernel traps");
                return Some(());
            }
            ("membar", ["cta"], _) | ("fence", ["sc" | "acq_rel", "cta"], _) => fence(MemoryScope::WorkGroup),
            ("membar", ["gl" | "sys"], _) | ("fence", ["sc" | "acq_rel", "gpu" | "sys"], _) => {
                fence(MemoryScope::Device)
            }
            ("bar" | "barrier", ["sync"] | ["sync", "aligned"], ["0"]) => barrier(Scope::WorkGroup),
            ("bar", ["warp", "sync"], [mask]) => self.meet(mask).map(|_| barrier(Scope::SubGroup))?,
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

    fn write_all(&mut self, registers: &[&str], values: &[Value]) -> Option<()> {
        registers.iter().zip(values).try_for_each(|(register, &value)| self.write(register, value))
    }

    /// The low bits of a register, a number or a special register, as a `ty`.
    fn read(&mut self, operand: &str, ty: Type) -> Option<Value> {
        let value = match self.registers.get(operand) {
            Some(&value) => value,
            None if operand.starts_with('%') => self.special(operand)?,
            None if let Some(&predicate) = operand.strip_prefix('!').and_then(|name| self.registers.get(name)) => {
                self.low_bits(predicate, Type::Bool).map(|it| self.builder.unary(UnaryOp::Not, it))?
            }
            None => return Some(self.builder.constant(ty, immediate(operand, ty)? & ty.mask())),
        };
        self.low_bits(value, ty)
    }

    fn read_all(&mut self, operands: &[&str], ty: Type) -> Option<Values> {
        operands.iter().map(|operand| self.read(operand, ty)).collect()
    }

    /// `None` if `value` has too few.
    fn low_bits(&mut self, value: Value, ty: Type) -> Option<Value> {
        let own = self.builder.ty(value);
        if own == ty || own == Type::Bool || ty == Type::Bool {
            return (own == ty).then_some(value);
        }
        let bits_of = |ty: Type| if ty.is_pointer() { Some(Type::I64) } else { Type::integer(ty.bits()) };
        let (from, to) = bits_of(own).zip(bits_of(ty)).filter(|(from, to)| from.bits() >= to.bits())?;
        let to_bits = if own.is_pointer() { Conversion::PointerToInteger } else { Conversion::Bitcast };
        let bits = self.builder.convert(to_bits, value, from);
        let bits = self.builder.resize(bits, to, false);
        Some(self.builder.convert(
            if ty.is_pointer() { Conversion::IntegerToPointer } else { Conversion::Bitcast },
            bits,
            ty,
        ))
    }

    fn special(&mut self, register: &str) -> Option<Value> {
        let (name, axis) = register.split_once('.').unwrap_or((register, "x"));
        let query = match name {
            "%clock" => return Some(self.builder.value(Op::Opaque(super::CLOCK.into()), &[], Type::I32)),
            "%clock64" => return Some(self.builder.value(Op::Opaque(super::CLOCK.into()), &[], Type::I64)),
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

    /// `mov.b64 %0, {%1, %2}` or `mov.b64 {%0, %1}, %2`.
    fn pack(&mut self, statement: &Statement) -> Option<()> {
        let (operands, (whole, _)) = (&statement.operands, statement.ty()?);
        let count = Some(operands.len() - 1).filter(|count| matches!(count, 2 | 4))?;
        let part = Type::integer(whole.bits() / count as u32).filter(|part| part.is_integer())?;
        let (results, sources) = operands.split_at(if statement.starts_with_list { count } else { 1 });
        let (from, to) = if statement.starts_with_list { (whole, part) } else { (part, whole) };
        let values = self.read_all(sources, from)?;
        let values = self.builder.reinterpret(&values, to);
        self.write_all(results, &values)
    }

    /// `ld` and `cvt` extend a narrow integer to fill its register.
    fn fill_register(&mut self, value: Value, is_signed: bool) -> Value {
        let is_narrow = matches!(self.builder.ty(value), Type::I8 | Type::I16);
        if is_narrow { self.builder.resize(value, Type::I32, is_signed) } else { value }
    }
}

fn barrier(scope: Scope) -> Op {
    Op::Barrier { scope, local: true, global: true }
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
        _ => text.trim_end_matches('U').parse::<i128>().ok().filter(|_| !ty.is_pointer()).map(|number| number as u64),
    }
}
