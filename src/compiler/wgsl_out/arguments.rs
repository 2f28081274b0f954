//! Binds the kernel's arguments to globals, so that the kernel has no parameters.
//!
//! A pointer or an image becomes the address of a global, and a by-value argument becomes a load from the uniforms.
//! Each argument starts as a separate global, so that its writes can be kept in bounds. [`share_buffers`] later merges
//! those that live in one GPU buffer.

use rustc_hash::FxHashMap;

use super::device_addresses;
use super::objects::{Objects, Origin, aligned_offset, global};
use super::rewrite::{Lowered, Lowering, Rewriter, rewrite, substitute};
use super::words::Words;
use super::{ArgumentFacts, ImageField, Specialization, UniformValue};
use crate::builtins::Element;
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::kernel::{Argument, ArgumentKind, Layout};

/// Replaces the kernel's parameters by addresses of globals and loads from the uniforms.
pub fn bind_arguments(
    module: &mut Module,
    objects: &mut Objects,
    specialization: &Specialization,
) -> Result<(), Diagnostic> {
    let (size_type, addressed) = (module.size_type(), device_addresses::addressed_arguments(module));
    let Module { functions, globals, kernels, .. } = module;
    let (arguments, function) = (&kernels[0].arguments, &mut functions[kernels[0].function.index()]);
    let lanes =
        |(index, argument): (usize, &Argument)| (0..argument.kind.parameter_count()).map(move |lane| (index, lane));
    let parameters =
        function.body.parameters.iter().copied().zip(arguments.iter().enumerate().flat_map(lanes)).collect();
    let mut binder = Binder { globals, objects, arguments, specialization, parameters, bound: FxHashMap::default() };
    rewrite(function, size_type, &mut binder)?;
    substitute(function, size_type, |builder, value| binder.parameter(builder, value));
    function.body.parameters.clear();
    let Some((buffers, table)) = addressed else { return Ok(()) };
    let buffers = buffers.into_iter().filter(|&index| specialization.argument(index) != ArgumentFacts::Null);
    let buffers: Vec<_> = buffers.map(|index| (index, binder.global_of(index))).collect();
    let table = binder.global_of(table);
    device_addresses::translate(module, &buffers, table)
}

/// Makes one global of all the arguments that live in one GPU buffer, and gives each its offset there.
pub fn share_buffers(module: &mut Module, objects: &mut Objects, specialization: &Specialization) {
    let mut shared = FxHashMap::default();
    // By the global of each argument: the argument, and the global of its GPU buffer.
    let mut places = FxHashMap::default();
    for id in (0..module.globals.len() as u32).map(GlobalId) {
        let Origin::Buffer(arguments) = objects.origin(id) else { continue };
        let (argument, sharers) = (arguments[0], specialization.sharers(arguments[0]));
        places.insert(id, (argument, *shared.entry(sharers[0]).or_insert(id)));
        objects.set_origin(id, Origin::Buffer(sharers));
    }
    for function in &mut module.functions {
        substitute(function, Type::I64, |builder, value| {
            let Definition::Global(separate) = builder.function.definition(value) else { return None };
            let &(argument, buffer) = places.get(&separate)?;
            let base = builder.function.intern(builder.ty(value), Definition::Global(buffer));
            if !specialization.memory(argument).has_offset {
                return Some(base);
            }
            let name = format!("{}_offset", module.globals[separate.index()].name);
            let bytes = objects.uniform(&mut module.globals, builder, &name, UniformValue::BufferOffset { argument });
            Some(aligned_offset(builder, base, bytes))
        });
    }
}

struct Binder<'a> {
    globals: &'a mut Vec<Global>,
    objects: &'a mut Objects,
    arguments: &'a [Argument],
    specialization: &'a Specialization,
    /// For each parameter, its argument and its lane, since a vector is several parameters.
    parameters: FxHashMap<Value, (usize, usize)>,
    bound: FxHashMap<usize, GlobalId>,
}

impl Binder<'_> {
    /// The value that replaces one of the kernel's parameters.
    fn parameter(&mut self, builder: &mut Builder, parameter: Value) -> Option<Value> {
        let (index, lane) = *self.parameters.get(&parameter)?;
        let ty = builder.ty(parameter);
        builder.span = self.arguments[index].span;
        match self.specialization.argument(index) {
            ArgumentFacts::Null if ty.is_pointer() => return Some(builder.constant(ty, 0)),
            ArgumentFacts::Sampler(bits) => return Some(builder.constant(ty, bits.into())),
            _ => {}
        }
        let id = self.global_of(index);
        if ty.is_pointer() {
            return Some(builder.function.intern(ty, Definition::Global(id)));
        }
        let bytes = ty.bits().div_ceil(8);
        let base = builder.global_address(id, AddressSpace::Constant);
        let address = builder.offset_bytes(base, lane as u32 * bytes);
        // CUDA can pass a `bool`, which is a byte in memory.
        let stored = if ty == Type::Bool { Type::I8 } else { ty };
        let mut value = builder.load(address, stored, 1, MemoryAccess { align: bytes, volatile: false })[0];
        if ty == Type::Bool {
            let zero = builder.constant(stored, 0);
            value = builder.compare(Comparison::Ne, value, zero);
        }
        let variable = VariableId(builder.function.variables.len() as u32);
        let name = self.arguments[index].name.clone();
        builder.function.variables.push(Variable { name, size: bytes, align: bytes, span: builder.span });
        builder.function.suggest_name(value, variable);
        Some(value)
    }

    /// The global for an argument, which is made at the first use.
    fn global_of(&mut self, index: usize) -> GlobalId {
        if let Some(&id) = self.bound.get(&index) {
            return id;
        }
        let argument = &self.arguments[index];
        let uniform = Origin::Uniform(UniformValue::Argument { argument: index });
        let (space, size, origin) = match (argument.kind, self.specialization.argument(index)) {
            (ArgumentKind::Pointer { space: AddressSpace::Local, .. }, ArgumentFacts::Local(bytes)) => {
                (AddressSpace::Local, bytes, Origin::Declared)
            }
            (ArgumentKind::Pointer { space: AddressSpace::Local, .. }, _) => {
                (AddressSpace::Local, 0, Origin::LocalArgument(index))
            }
            (ArgumentKind::Value(layout), _) => (AddressSpace::Constant, layout.size, uniform),
            (ArgumentKind::Sampler, _) => (AddressSpace::Constant, 4, uniform),
            (ArgumentKind::Pointer { .. } | ArgumentKind::Image { .. }, _) => {
                (AddressSpace::Global, 0, Origin::Buffer(vec![index]))
            }
        };
        let layout = match argument.kind {
            ArgumentKind::Pointer { pointee: layout, .. } | ArgumentKind::Value(layout) => layout,
            _ => Layout { size: 4, align: 4, numeric: None },
        };
        let bound = Global { align: layout.align, ..global(&argument.name, space, size, argument.span) };
        let id = self.objects.add(self.globals, bound, origin);
        if let Some((Element::Int, _)) = layout.numeric {
            self.objects.mark_signed(id);
        }
        self.bound.insert(index, id);
        id
    }
}

/// Answers `Op::ImageProperty`, and the `Op::BufferSize` of a WGSL kernel, which must not count a buffer's padding.
impl Lowering for Binder<'_> {
    fn lower(&mut self, rewriter: &mut Rewriter, instruction: &Instruction) -> Result<Lowered, Diagnostic> {
        if instruction.op == Op::BufferSize
            && let Some(&(argument, _)) = self.parameters.get(&instruction.operands[0])
        {
            let (name, value) =
                (format!("{}_size", self.arguments[argument].name), UniformValue::BufferSize { argument });
            return Ok(Lowered::value(self.objects.uniform(self.globals, &mut rewriter.builder, &name, value)));
        }
        let Op::ImageProperty(property) = instruction.op else { return Ok(Lowered::Kept) };
        let Some(&(argument, _)) = self.parameters.get(&instruction.operands[0]) else {
            return Err(Diagnostic::error(
                instruction.span,
                "this image is not known to be one argument of the kernel",
            )
            .with_hint("choose between images with an `if` around the call, rather than through a variable"));
        };
        let known = [ImageProperty::ChannelOrder, ImageProperty::ChannelType, ImageProperty::PixelBytes];
        if let Some(format) = self.specialization.memory(argument).format
            && let Some(position) = known.iter().position(|&known| known == property)
        {
            return Ok(Lowered::value(rewriter.builder.word(format[position])));
        }
        let (property, suffix) = match property {
            ImageProperty::Width => (ImageField::Width, "width"),
            ImageProperty::Height => (ImageField::Height, "height"),
            ImageProperty::Depth => (ImageField::Depth, "depth"),
            ImageProperty::ArraySize => (ImageField::ArraySize, "array_size"),
            ImageProperty::Levels => (ImageField::Levels, "levels"),
            ImageProperty::RowPitch => (ImageField::RowPitch, "row_pitch"),
            ImageProperty::SlicePitch => (ImageField::SlicePitch, "slice_pitch"),
            ImageProperty::PixelBytes => (ImageField::PixelBytes, "pixel_bytes"),
            ImageProperty::ChannelOrder => (ImageField::ChannelOrder, "channel_order"),
            ImageProperty::ChannelType => (ImageField::ChannelType, "channel_type"),
        };
        let name = format!("{}_{suffix}", self.arguments[argument].name);
        let value = UniformValue::Image { argument, property };
        Ok(Lowered::value(self.objects.uniform(self.globals, &mut rewriter.builder, &name, value)))
    }
}
