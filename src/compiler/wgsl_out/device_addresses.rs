//! Gives a CUDA kernel the addresses that its host knows.
//!
//! A shader has its own form of address (see `memory::addresses`), which means nothing to the host or to another kernel.
//! So in a linked kernel (see `cuda::link`), a pointer into a buffer is stored, or cast to an integer, as that buffer's
//! *device address* plus its offset. Loading a pointer does the reverse. Other addresses pass through unchanged.

use super::rewrite::{Lowered, Lowering, Rewriter, rewrite_module};
use crate::cuda::{AddressTable, Handles, Reach, texel_of};
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::kernel::ArgumentKind;

/// Each access through a loaded pointer has a case for every buffer, so the shader grows with their number.
const MAX_BUFFERS: usize = 32;

/// `buffers` has the index and the global of each argument that is a buffer, and `table` is the [`AddressTable`].
pub fn translate(module: &mut Module, buffers: &[(usize, GlobalId)], table: GlobalId) -> Result<(), Diagnostic> {
    rewrite_module(module, &mut Translator { buffers, table })
}

/// Whether it turns a pointer into an address, or an address into a pointer.
fn converts(instruction: &Instruction, function: &Function) -> bool {
    match instruction.op {
        Op::Store(_) => function.ty(instruction.operands[1]).is_pointer(),
        Op::Convert(Conversion::PointerToInteger) => true,
        _ => Reach::of_instruction(instruction, function) == Reach::Anything,
    }
}

/// Refuses a CUDA kernel that needs memory beyond its pointer arguments, unless a launch has linked it. Textures show
/// only before the built-ins are linked, and addresses in integers only after optimising, so call it at both times.
pub fn refuse_unlinked(module: &Module) -> Result<(), Diagnostic> {
    let kernel = &module.kernels[0];
    if kernel.cuda.as_ref().is_none_or(|cuda| cuda.is_linked) {
        return Ok(());
    }
    let holders = kernel.arguments.iter().filter(|argument| argument.data_type.holds_pointer());
    let mut needs: Vec<_> = holders.map(|it| (it.span, format!("the pointers in `{}`", it.name))).collect();
    let integers = Handles::of(module).pointers.into_iter();
    needs.extend(integers.map(|it| (kernel.arguments[it.argument].span, format!("the address in `{}`", it.path))));
    let unset = module.globals.iter().filter(|global| global.is_per_program() && global.initializer.is_none());
    needs.extend(unset.map(|global| (global.span, format!("the contents of `{}`", global.name))));
    for function in &module.functions {
        function.body.visit(&mut |it| needs.extend(texel_of(&it.op).map(|_| (it.span, "a texture object".to_owned()))));
    }
    let Some((span, what)) = needs.into_iter().next() else { return Ok(()) };
    let error = Diagnostic::error(span, format!("a shader by itself has no binding for {what}"));
    Err(error.with_hint("pass each buffer as a pointer argument, or run the kernel in a launch"))
}

/// The arguments that may be buffers, and the table, if the kernel is linked and has a use for addresses.
pub fn addressed_arguments(module: &Module) -> Option<(Vec<usize>, usize)> {
    let kernel = &module.kernels[0];
    let has_addresses = |function: &Function| function.body.any(&|instruction| converts(instruction, function));
    kernel.cuda.as_ref().filter(|cuda| cuda.is_linked && module.functions.iter().any(has_addresses))?;
    let is_buffer = |&index: &usize| matches!(kernel.arguments[index].kind, ArgumentKind::Pointer { .. });
    Some(((0..kernel.arguments.len()).filter(is_buffer).collect(), kernel.arguments.len() - 1))
}

struct Translator<'a> {
    buffers: &'a [(usize, GlobalId)],
    table: GlobalId,
}

#[derive(Clone, Copy)]
enum Direction {
    ToDevice,
    FromDevice,
}

impl Translator<'_> {
    fn convert(&self, builder: &mut Builder, address: Value, direction: Direction) -> Value {
        let (table, mut converted) = (builder.global_address(self.table, AddressSpace::Constant), address);
        for &(argument, buffer) in self.buffers {
            let entry = builder.offset_bytes(table, argument as u32 * AddressTable::ENTRY_BYTES);
            let entry = builder.load(entry, Type::I64, 2, MemoryAccess::aligned(AddressTable::ENTRY_BYTES));
            let start = builder.global_address(buffer, AddressSpace::Global);
            let in_shader = builder.convert(Conversion::PointerToInteger, start, Type::I64);
            let (from, to) = match direction {
                Direction::ToDevice => (in_shader, entry[0]),
                Direction::FromDevice => (entry[0], in_shader),
            };
            let offset = builder.binary(BinaryOp::Sub, address, from);
            // A pointer may be one past the end.
            let is_inside = builder.compare(Comparison::ULe, offset, entry[1]);
            let moved = builder.binary(BinaryOp::Add, to, offset);
            converted = builder.select(is_inside, moved, converted);
        }
        converted
    }

    fn address_of(&self, builder: &mut Builder, pointer: Value) -> Value {
        let address = builder.convert(Conversion::PointerToInteger, pointer, Type::I64);
        self.convert(builder, address, Direction::ToDevice)
    }

    fn pointer_at(&self, builder: &mut Builder, address: Value, ty: Type) -> Value {
        let address = self.convert(builder, address, Direction::FromDevice);
        builder.emit(Op::Convert(Conversion::IntegerToPointer), &[address], &[ty])[0]
    }
}

impl Lowering for Translator<'_> {
    fn lower(&mut self, rewriter: &mut Rewriter, instruction: &Instruction) -> Result<Lowered, Diagnostic> {
        if !converts(instruction, rewriter.builder.function) {
            return Ok(Lowered::Kept);
        }
        if self.buffers.len() > MAX_BUFFERS {
            let message = format!(
                "on WebGPU, a kernel that keeps pointers in memory can reach {MAX_BUFFERS} buffers, and this launch has {}",
                self.buffers.len()
            );
            return Err(Diagnostic::error(instruction.span, message).with_hint("run the kernel on the simulator"));
        }
        let operands: Values = instruction.operands.iter().map(|&operand| rewriter.get(operand)).collect();
        let builder = &mut rewriter.builder;
        let addresses = match instruction.op {
            Op::Store(access) => {
                let addresses: Values = operands[1..].iter().map(|&it| self.address_of(builder, it)).collect();
                builder.store(operands[0], &addresses, access);
                return Ok(Lowered::REMOVED);
            }
            Op::Convert(Conversion::PointerToInteger) => {
                return Ok(Lowered::value(self.address_of(builder, operands[0])));
            }
            Op::Load(access) => builder.load(operands[0], Type::I64, instruction.results.len(), access),
            _ => operands,
        };
        let ty = builder.ty(instruction.results[0]);
        let pointers: Values = addresses.iter().map(|&address| self.pointer_at(builder, address, ty)).collect();
        Ok(Lowered::values(&pointers))
    }
}
