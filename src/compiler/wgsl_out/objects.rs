//! Makes every piece of memory a global: the kernel's arguments, the uniforms and the functions' variables.
//!
//! Afterwards the kernel has no parameters, and a table beside the module says where each global comes from. Arguments
//! that share a GPU buffer become one global later, once their writes have been guarded.

use rustc_hash::FxHashMap;

use super::rewrite::{Lowered, Lowering, Rewriter, WORD_ACCESS, Words, rewrite, rewrite_module, substitute};
use super::{ArgumentFacts, ImageField, PackedPart, Specialization, UniformValue};
use crate::builtins::Element;
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::kernel::{Argument, ArgumentKind, Layout};
use crate::source::Span;

/// Offsets of arguments within their bindings are multiples of this.
const OFFSET_ALIGNMENT: u32 = 16;

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// The program or a pass declared it, or it is a `local` argument of known size.
    Declared,
    /// A function's variable.
    Variable,
    /// The variables that are too large for WGSL's private address space, in a buffer with a copy for each work-item.
    Scratch,
    Uniform(UniformValue),
    /// The GPU buffer of these arguments.
    Buffer(Vec<usize>),
    Packed(Vec<PackedPart>),
    /// A `local` argument whose size is an override.
    LocalArgument(usize),
    /// A `local` array with these bytes for each work-item, when the local size is an override.
    PerInvocation(u32),
    /// The constants that are too large to write into the shader.
    Constants,
    /// With the format of each call.
    Printf(Vec<String>),
}

/// Where each global of a module comes from.
#[derive(Clone, Default)]
pub struct Objects {
    origins: FxHashMap<GlobalId, Origin>,
    /// Those that the source declares with signed elements, which only makes the shader easier to read.
    signed: Vec<GlobalId>,
}

impl Objects {
    pub fn origin(&self, id: GlobalId) -> &Origin {
        self.origins.get(&id).unwrap_or(&Origin::Declared)
    }

    pub fn set_origin(&mut self, id: GlobalId, origin: Origin) {
        self.origins.insert(id, origin);
    }

    pub fn is_signed(&self, id: GlobalId) -> bool {
        self.signed.contains(&id)
    }

    pub fn add(&mut self, globals: &mut Vec<Global>, global: Global, origin: Origin) -> GlobalId {
        let id = GlobalId(globals.len() as u32);
        globals.push(global);
        self.origins.insert(id, origin);
        id
    }

    /// Reads a `u32` from the uniforms.
    pub fn uniform(
        &mut self,
        globals: &mut Vec<Global>,
        builder: &mut Builder,
        name: &str,
        value: UniformValue,
    ) -> Value {
        let origin = Origin::Uniform(value);
        let known = self.origins.iter().find(|(_, known)| **known == origin).map(|(&id, _)| id);
        let id =
            known.unwrap_or_else(|| self.add(globals, global(name, AddressSpace::Constant, 4, Span::NONE), origin));
        let address = builder.global_address(id, AddressSpace::Constant);
        builder.load(address, Type::I32, 1, WORD_ACCESS)[0]
    }
}

/// `base` plus an offset in bytes that is a multiple of [`OFFSET_ALIGNMENT`].
pub fn aligned_offset(builder: &mut Builder, base: Value, bytes: Value) -> Value {
    // Dividing and scaling again tells the analysis of pointers that the offset is aligned.
    let blocks = builder.binary_constant(BinaryOp::LShr, bytes, OFFSET_ALIGNMENT.ilog2().into());
    builder.offset(base, blocks, OFFSET_ALIGNMENT)
}

/// A global with no initialiser. Its size is 0 where only the launch knows it.
pub fn global(name: &str, space: AddressSpace, size: u32, span: Span) -> Global {
    Global { name: name.to_owned(), space, size, align: 16, initializer: None, relocations: Vec::new(), span }
}

/// Turns variables into private globals. There is no recursion, so one copy for each work-item is enough.
pub fn hoist_variables(module: &mut Module, objects: &mut Objects) -> Result<(), Diagnostic> {
    rewrite_module(module, &mut DropDeclarations)?;
    let size_type = module.size_type();
    for function in &mut module.functions {
        substitute(function, size_type, |builder, value| {
            let Definition::Variable(id) = builder.function.definition(value) else { return None };
            let variable = &builder.function.variables[id.index()];
            let hoisted = global(&variable.name, AddressSpace::Private, variable.size, variable.span);
            let id = objects.add(&mut module.globals, hoisted, Origin::Variable);
            Some(builder.function.intern(builder.ty(value), Definition::Global(id)))
        });
    }
    Ok(())
}

struct DropDeclarations;

impl Lowering for DropDeclarations {
    fn lower(&mut self, _: &mut Rewriter, instruction: &Instruction) -> Result<Lowered, Diagnostic> {
        Ok(if instruction.op == Op::Declare { Lowered::REMOVED } else { Lowered::Kept })
    }
}

/// Replaces the kernel's parameters by addresses of globals and loads from the uniforms.
pub fn bind_arguments(
    module: &mut Module,
    objects: &mut Objects,
    specialization: &Specialization,
) -> Result<(), Diagnostic> {
    let size_type = module.size_type();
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
    Ok(())
}

/// Makes one global of the arguments that live in one GPU buffer, each at its offset.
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
            let Definition::Global(own) = builder.function.definition(value) else { return None };
            let &(argument, buffer) = places.get(&own)?;
            let base = builder.function.intern(builder.ty(value), Definition::Global(buffer));
            if !specialization.memory(argument).has_offset {
                return Some(base);
            }
            let name = format!("{}_offset", module.globals[own.index()].name);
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
    /// The argument and lane of each parameter.
    parameters: FxHashMap<Value, (usize, usize)>,
    bound: FxHashMap<usize, GlobalId>,
}

impl Binder<'_> {
    fn parameter(&mut self, builder: &mut Builder, parameter: Value) -> Option<Value> {
        let (index, lane) = *self.parameters.get(&parameter)?;
        let ty = builder.ty(parameter);
        builder.span = self.arguments[index].span;
        if self.specialization.argument(index) == ArgumentFacts::Null && ty.is_pointer() {
            return Some(builder.constant(ty, 0));
        }
        let id = self.global_of(index);
        if ty.is_pointer() {
            return Some(builder.function.intern(ty, Definition::Global(id)));
        }
        let bytes = ty.bits().div_ceil(8);
        let base = builder.global_address(id, AddressSpace::Constant);
        let address = builder.offset_bytes(base, lane as u32 * bytes);
        let value = builder.load(address, ty, 1, MemoryAccess { align: bytes, volatile: false })[0];
        let variable = VariableId(builder.function.variables.len() as u32);
        let name = self.arguments[index].name.clone();
        builder.function.variables.push(Variable { name, size: bytes, align: bytes, span: builder.span });
        builder.function.suggest_name(value, variable);
        Some(value)
    }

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
            self.objects.signed.push(id);
        }
        self.bound.insert(index, id);
        id
    }
}

/// Answers `Op::ImageProperty`.
impl Lowering for Binder<'_> {
    fn lower(&mut self, rewriter: &mut Rewriter, instruction: &Instruction) -> Result<Lowered, Diagnostic> {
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
