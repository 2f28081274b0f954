//! Writes loads, stores and atomics, each of lanes within one element of a root.

use super::expressions::suffix;
use super::function::{FunctionWriter, WriteResult};
use super::statement::Body;
use super::syntax::{Expression, Kind, LANES, U32};
use crate::ir::*;

/// An expression that names memory, such as `a[i].xy`.
struct Reference {
    text: String,
    kind: Kind,
    is_atomic: bool,
}

impl FunctionWriter<'_, '_> {
    fn reference(&mut self, pointer: Value, lanes: usize) -> WriteResult<Reference> {
        let address = self.plan.address(pointer).ok_or_else(|| self.unsupported())?;
        let root = self.interface.root(address.root).clone();
        let size = root.representation.bytes();
        let (mut text, first_lane) = (root.name, (address.constant % size / 4) as usize);
        let element = |index: Expression| if root.length == Some(1) { String::new() } else { format!("[{index}]") };
        match address.term {
            // Arrays among the uniforms must have vectors for elements, even where the kernel indexes them by word.
            Some((word, stride)) if stride < size => {
                let (word, count) = (self.value(word, U32)?, Expression::unsigned(root.representation.lanes));
                text += &element(word.clone().binary("/", count.clone()));
                text += &format!("[{}]", word.binary("%", count));
            }
            term => {
                // Tint refuses a constant index that is out of range, and any element will do for one.
                let constant = (address.constant / size).min(root.length.map_or(u32::MAX, |length| length - 1));
                text += &element(match term {
                    Some((index, _)) => self.value(index, self.kind(index))?,
                    None => Expression::primary(constant.to_string(), U32),
                });
                if lanes < root.representation.lanes as usize {
                    text += &format!(".{}", &LANES[first_lane..first_lane + lanes]);
                }
            }
        }
        Ok(Reference { text, kind: Kind::Number(root.representation.scalar), is_atomic: root.representation.atomic })
    }

    pub fn load(&mut self, pointer: Value, lanes: usize) -> WriteResult<Expression> {
        let Reference { text, kind, is_atomic } = self.reference(pointer, lanes)?;
        Ok(Expression::primary(if is_atomic { format!("atomicLoad(&{text})") } else { text }, kind))
    }

    /// The number of elements of a root whose length is not a constant.
    pub fn length(&mut self, pointer: Value) -> WriteResult<Expression> {
        let address = self.plan.address(pointer).ok_or_else(|| self.unsupported())?;
        let root = self.interface.root(address.root);
        let text =
            root.size_override.as_ref().map_or(format!("arrayLength(&{})", root.name), |bytes| root.length_for(bytes));
        Ok(Expression::primary(text, U32))
    }

    pub fn uniform_load(&mut self, pointer: Value) -> WriteResult<Expression> {
        let Reference { text, kind, .. } = self.reference(pointer, 1)?;
        Ok(Expression::primary(format!("workgroupUniformLoad(&{text})"), kind))
    }

    pub fn store(&mut self, operands: &[Value]) -> WriteResult<String> {
        let Reference { text, kind, is_atomic } = self.reference(operands[0], operands.len() - 1)?;
        let value = Expression::vector(self.all_as(&operands[1..], kind)?);
        Ok(if is_atomic { format!("atomicStore(&{text}, {value})") } else { value.assigned_to(&text) })
    }

    /// Writes an atomic exchange or update.
    pub fn atomic(&mut self, op: AtomicOp, operands: &[Value]) -> WriteResult<Expression> {
        let Reference { text, kind, .. } = self.reference(operands[0], 1)?;
        let name = if let AtomicOp::Update(op) = op { suffix(op) } else { "Exchange" };
        Ok(Expression::primary(format!("atomic{name}(&{text}, {})", self.value(operands[1], kind)?), kind))
    }

    /// WGSL's compare-and-exchange may fail although the value is the expected one, so this retries it until it
    /// succeeds or finds another value.
    pub fn compare_exchange(&mut self, out: &mut Body, instruction: &Instruction) -> WriteResult<()> {
        let Instruction { operands, results, span, .. } = instruction;
        let Reference { text, kind, .. } = self.reference(operands[0], 1)?;
        let (expected, new) = (self.value(operands[1], kind)?, self.value(operands[2], kind)?);
        let (old, attempt) = (self.new_name(results, "old"), self.namer.name("attempt"));
        let mut body = Body::default();
        body.line(format!("let {attempt} = atomicCompareExchangeWeak(&{text}, {expected}, {new})"), *span);
        body.line(format!("{old} = {attempt}.old_value"), *span);
        body.jump_if(&format!("{attempt}.exchanged || {old} != {expected}"), "break", *span);
        out.line(format!("var {old}: {kind}"), *span);
        out.compound("loop".to_owned(), body, *span);
        self.names[results[0].index()] = Some(Expression::primary(old, kind));
        Ok(())
    }
}
