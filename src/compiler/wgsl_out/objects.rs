//! Records what each of the module's globals stands for.
//!
//! The translation makes every piece of memory a global: the kernel's arguments, the uniforms and the functions'
//! variables. The IR has no place for their origins, so those are in a table beside the module.

use rustc_hash::FxHashMap;

use super::rewrite::{Lowered, Lowering, Rewriter, rewrite_module, substitute};
use super::words::WORD_ACCESS;
use super::{PackedPart, SampledImage, UniformValue};
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::source::Span;

/// Offsets of arguments within their bindings are multiples of this.
const OFFSET_ALIGNMENT: u32 = 16;

/// What a global stands for, which decides how the shader declares it.
#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// A global that the program or a pass declared, or a `local` argument of known size.
    Declared,
    /// A function's variable.
    Variable,
    /// The variables that are too large for WGSL's private address space, in a buffer with a copy for each work-item.
    Scratch,
    /// A field of the uniforms.
    Uniform(UniformValue),
    /// The GPU buffer of these arguments.
    Buffer(Vec<usize>),
    /// Several GPU buffers copied into one.
    Packed(Vec<PackedPart>),
    /// A `local` argument whose size is an override.
    LocalArgument(usize),
    /// A `local` array with these bytes for each work-item, when the local size is an override.
    PerInvocation(u32),
    /// The constants that are too large to write into the shader.
    Constants,
    /// The printf buffer, with the format of each call.
    Printf(Vec<String>),
}

/// Where each global of a module comes from.
#[derive(Clone, Default)]
pub struct Objects {
    origins: FxHashMap<GlobalId, Origin>,
    /// The globals that the source declares with signed elements. This only makes the shader easier to read.
    signed: Vec<GlobalId>,
    /// The images that are read as textures, which are no globals.
    pub textures: Vec<SampledImage>,
}

impl Objects {
    pub fn origin(&self, id: GlobalId) -> &Origin {
        self.origins.get(&id).unwrap_or(&Origin::Declared)
    }

    pub fn set_origin(&mut self, id: GlobalId, origin: Origin) {
        self.origins.insert(id, origin);
    }

    pub fn mark_signed(&mut self, id: GlobalId) {
        self.signed.push(id);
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

    /// Reads a `u32` from the uniforms, adding its field at the first use.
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
    Global { space, span, ..Global::local(name, size, 16) }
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
