//! `printf`: the kernel appends records to a buffer, and the host formats them.
//!
//! Word 0 of the buffer counts the words asked for. A record is the call's number, from 1, and its lanes. A record that
//! does not fit is left out but still counted, which tells the host how large a buffer the launch needs.

use std::sync::Arc;

use super::objects::{Objects, Origin, global};
use super::rewrite::{Lowered, Lowering, Rewriter, rewrite_module};
use super::words::{WORD_ACCESS, Words};
use super::{Purpose, Shader};
use crate::builtins;
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::source::Span;

/// The largest buffer that a shader for a driver is given, which is the largest binding that every adapter has.
pub const MAX_PRINTF_BUFFER_BYTES: u32 = 128 << 20;
/// The buffer that an emitted shader asks its host for: the least that OpenCL allows for `CL_DEVICE_PRINTF_BUFFER_SIZE`.
const EMITTED_BUFFER_BYTES: u32 = 1 << 20;

/// Expands each `Op::Printf`, and returns the calls in the order of their numbers.
pub(super) fn lower(
    module: &mut Module,
    objects: &mut Objects,
    purpose: Purpose,
) -> Result<Vec<(Arc<Printf>, Span)>, Diagnostic> {
    let bytes = if purpose == Purpose::Run { MAX_PRINTF_BUFFER_BYTES } else { EMITTED_BUFFER_BYTES };
    let buffer = global("printf_buffer", AddressSpace::Global, bytes, Span::NONE);
    let mut appender = Appender { buffer: module.add_global(buffer), max_words: bytes / 4 - 1, calls: Vec::new() };
    rewrite_module(module, &mut appender)?;
    let formats = appender.calls.iter().map(|(call, _)| String::from_utf8_lossy(&call.format).into_owned());
    objects.set_origin(appender.buffer, Origin::Printf(formats.collect()));
    Ok(appender.calls)
}

struct Appender {
    buffer: GlobalId,
    /// The words after the counter, in the largest buffer.
    max_words: u32,
    calls: Vec<(Arc<Printf>, Span)>,
}

impl Lowering for Appender {
    fn lower(&mut self, rewriter: &mut Rewriter, instruction: &Instruction) -> Result<Lowered, Diagnostic> {
        let Op::Printf(call) = &instruction.op else { return Ok(Lowered::Kept) };
        if builtins::printf_reads_memory(call, instruction.operands.len()) {
            let error = Diagnostic::error(instruction.span, "WebGPU cannot print a string that is in memory");
            return Err(error.with_hint("run the kernel on the simulator"));
        }
        let site = (call.clone(), if call.is_fatal { instruction.span } else { Span::NONE });
        let position = self.calls.iter().position(|known| *known == site).unwrap_or_else(|| {
            self.calls.push(site);
            self.calls.len() - 1
        });
        let lanes: Values = instruction.operands.iter().map(|&operand| rewriter.get(operand)).collect();
        let builder = &mut rewriter.builder;
        let mut record = vec![builder.word(position as u32 + 1)];
        for lane in lanes {
            let bits = Type::integer(builder.ty(lane).bits()).unwrap_or(Type::I32);
            let lane = builder.convert(Conversion::Bitcast, lane, bits);
            match bits {
                Type::I64 => record.extend(builder.reinterpret(&[lane], Type::I32)),
                _ => record.push(builder.resize(lane, Type::I32, false)),
            }
        }
        self.append(builder, &record);
        // The result always means success. If output was lost, the host runs the kernel again or fails the launch.
        Ok(Lowered::value(builder.word(0)))
    }
}

impl Appender {
    fn append(&self, builder: &mut Builder, record: &[Value]) {
        let counter = builder.global_address(self.buffer, AddressSpace::Global);
        let length = builder.word(record.len() as u32);
        let buffer_bytes = builder.value(Op::BufferSize, &[counter], Type::I32);
        let buffer_words = builder.op_with(BinaryOp::LShr, buffer_bytes, 2);
        let start = builder.value(
            Op::Atomic(AtomicOp::Update(BinaryOp::Add), Consistency::RELAXED),
            &[counter, length],
            Type::I32,
        );
        let end = builder.op(BinaryOp::Add, start, length);
        let fits = builder.compare(Comparison::ULt, end, buffer_words);
        let write = |builder: &mut Builder| {
            let first = builder.offset(counter, start, 4);
            for (position, &word) in (1..).zip(record) {
                let address = builder.offset_bytes(first, position * 4);
                builder.store(address, &[word], WORD_ACCESS);
            }
            Values::new()
        };
        // Holding the counter just past the largest buffer keeps it from wrapping around.
        let refuse = |builder: &mut Builder| {
            let full = builder.word(self.max_words + 1);
            builder.value(
                Op::Atomic(AtomicOp::Update(BinaryOp::UMin), Consistency::RELAXED),
                &[counter, full],
                Type::I32,
            );
            Values::new()
        };
        builder.if_else(fits, write, refuse);
    }
}

impl Shader {
    /// What the kernel printed, given the contents of its printf buffer. It ends with the first call that passes
    /// [`builtins::MAX_PRINTF_TEXT_BYTES`].
    ///
    /// If the kernel made a fatal call, the error is the first of those.
    pub fn printf_text(&self, buffer: &[u8]) -> Result<String, Diagnostic> {
        let mut words = buffer.as_chunks::<4>().0.iter().map(|&word| u64::from(u32::from_le_bytes(word)));
        let count = words.next().unwrap_or(0);
        let mut words = words.take(count as usize);
        let mut text = Vec::new();
        while text.len() <= builtins::MAX_PRINTF_TEXT_BYTES
            && let Some((call, span)) =
                words.next().and_then(|number| self.printf_calls.get(number.checked_sub(1)? as usize))
        {
            let mut lanes = Vec::new();
            for argument in &call.arguments {
                let &PrintfArgument::Lanes { ty, count } = argument else { continue };
                for _ in 0..count {
                    let low = words.next().unwrap_or(0);
                    lanes.push(if ty.bits() == 64 { low | words.next().unwrap_or(0) << 32 } else { low });
                }
            }
            let printed = builtins::format_printf(call, &lanes);
            if call.is_fatal {
                return Err(Diagnostic::error(*span, String::from_utf8_lossy(&printed)));
            }
            text.extend(printed);
        }
        Ok(String::from_utf8_lossy(&text).into_owned())
    }
}
