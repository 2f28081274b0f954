//! Declares a shader's overrides and variables, and describes them as [`Bindings`].

use super::interface::{Interface, Root};
use super::statement::Listing;
use super::syntax::{Expression, Kind};
use crate::ir::{AddressSpace, Global, GlobalId};
use crate::kernel::ArgumentKind;
use crate::source::Span;
use crate::wgsl_out::objects::Origin;
use crate::wgsl_out::*;
use clscope_base::sort::sort_by_key;

/// WebGPU rounds the size of each work-group variable up to this. The uniforms are rounded likewise.
const GRANULE: u32 = 16;
const LITERALS_PER_LINE: usize = 8;
/// The most that a `local` argument of unknown size gets by default.
const DEFAULT_LOCAL_BYTES: u32 = 1024;

pub struct Declarer<'a, 'm> {
    pub interface: &'a mut Interface<'m>,
    pub bindings: &'a mut Bindings,
    pub out: &'a mut Listing,
}

impl Root {
    fn element(&self) -> String {
        let lanes = Kind::Number(self.representation.scalar).vector(self.representation.lanes as usize);
        if self.representation.atomic { format!("atomic<{lanes}>") } else { lanes }
    }

    fn ty(&self) -> String {
        match self.length {
            Some(1) => self.element(),
            Some(length) => format!("array<{}, {length}>", self.element()),
            None => format!("array<{}>", self.element()),
        }
    }

    /// An expression for the length of an array of `bytes` bytes, rounded up as WebGPU counts it anyway.
    pub(super) fn length_for(&self, bytes: &str) -> String {
        match GRANULE / self.representation.bytes() {
            1 => format!("({bytes} + {}) / {GRANULE}", GRANULE - 1),
            elements => format!("({bytes} + {}) / {GRANULE} * {elements}", GRANULE - 1),
        }
    }

    fn bytes(&self) -> u32 {
        self.length.unwrap_or(0).saturating_mul(self.representation.bytes())
    }
}

impl Declarer<'_, '_> {
    pub fn declare(&mut self) {
        if self.interface.uses_sub_groups {
            self.bindings.features.push("subgroups");
            self.out.add(&SUB_GROUP_DIRECTIVES.join("\n"), Span::NONE);
        }
        self.out.separate();
        for (dimension, name) in (0..).zip(self.interface.local_size.clone().into_iter().flatten()) {
            let default = self.bindings.workgroup_size[usize::from(dimension)];
            self.add_override(name, default, OverrideMeaning::LocalSize { dimension });
        }
        let objects = self.interface.objects;
        let mut used: Vec<GlobalId> = self.interface.used_roots.iter().copied().collect();
        sort_by_key(&mut used, |&id| match objects.origin(id) {
            Origin::Buffer(arguments) => arguments[0],
            Origin::Uniform(UniformValue::Argument { argument }) => *argument,
            _ => usize::MAX,
        });
        let uniforms = self.uniform_struct(&used);
        self.out.separate();
        used.iter().for_each(|&id| self.buffer(id));
        if let Some((ty, resource)) = uniforms {
            self.bind(self.interface.uniforms.clone(), (&ty, GRANULE), BindingAccess::Uniform, resource, Span::NONE);
        }
        self.textures();
        self.out.separate();
        used.iter().for_each(|&id| self.variable(id));
    }

    /// Each texture and then its sampler, after all other bindings.
    fn textures(&mut self) {
        let textures = self.interface.objects.textures.iter().zip(&self.interface.textures);
        for (binding, (image, [texture, sampler])) in (self.bindings.entries.len()..).step_by(2).zip(textures) {
            let dimensions = image.dimensions;
            self.out
                .add(&format!("@group(0) @binding({binding}) var {texture}: texture_{dimensions}d<f32>;"), Span::NONE);
            self.out.add(&format!("@group(0) @binding({}) var {sampler}: sampler;", binding + 1), Span::NONE);
        }
    }

    fn add_override(&mut self, name: String, default: u32, meaning: OverrideMeaning) {
        self.out.add(&format!("override {name}: u32 = {default};"), Span::NONE);
        self.bindings.overrides.push(Override { name, default, meaning });
    }

    fn bind(&mut self, name: String, ty: (&str, u32), access: BindingAccess, resource: Resource, span: Span) {
        let (binding, (ty, element_bytes)) = (self.bindings.entries.len() as u32, ty);
        let space = match access {
            BindingAccess::Uniform => "uniform",
            BindingAccess::ReadOnlyStorage => "storage, read",
            BindingAccess::Storage => "storage, read_write",
        };
        self.out.add(&format!("@group(0) @binding({binding}) var<{space}> {name}: {ty};"), span);
        self.bindings.entries.push(Entry { group: 0, binding, name, access, element_bytes, resource });
    }

    /// Declares the type of the uniforms, if there are any, and returns its name and layout.
    fn uniform_struct(&mut self, used: &[GlobalId]) -> Option<(String, Resource)> {
        let Interface { module, objects, roots, zero_name, uses_zero, namer, .. } = self.interface;
        let (mut fields, mut members, mut end) = (Vec::new(), Listing::default(), 0u32);
        let mut add = |name: &str, ty: &str, [align, size, stored]: [u32; 3], value, span| {
            let offset = end.next_multiple_of(align);
            end = offset + stored;
            members.add(&format!("  {name}: {ty},"), span);
            fields.push(UniformField { name: name.to_owned(), offset, size, value });
        };
        for &id in used {
            let (&Origin::Uniform(value), root, global) = (objects.origin(id), &roots[&id], module.global(id)) else {
                continue;
            };
            let member = root.name.rsplit('.').next().unwrap_or_default();
            add(member, &root.ty(), [root.representation.bytes(), global.size, root.bytes()], value, global.span);
        }
        if *uses_zero {
            add(zero_name, "u32", [4; 3], UniformValue::Zero, Span::NONE);
        }
        if fields.is_empty() {
            return None;
        }
        let ty = namer.name("Arguments");
        self.out.separate();
        self.out.add(&format!("struct {ty} {{"), Span::NONE);
        self.out.append(members);
        self.out.add("}", Span::NONE);
        Some((ty, Resource::Uniforms { size: end.next_multiple_of(GRANULE), fields }))
    }

    /// Declares a root if it is a storage buffer.
    fn buffer(&mut self, id: GlobalId) {
        let (global, root) = (self.interface.module.global(id), &self.interface.roots[&id]);
        let resource = match self.interface.objects.origin(id) {
            Origin::Buffer(arguments) => Resource::Buffer { arguments: arguments.clone() },
            Origin::Packed(parts) => Resource::Packed { parts: parts.clone() },
            Origin::Scratch => Resource::Scratch { bytes: global.size },
            Origin::Constants => Resource::Constants { words: words(global) },
            Origin::Printf(formats) => Resource::Printf { size: global.size, formats: formats.clone() },
            _ => return,
        };
        let is_written = global.space != AddressSpace::Constant;
        let access = if is_written { BindingAccess::Storage } else { BindingAccess::ReadOnlyStorage };
        self.bind(root.name.clone(), (&root.ty(), root.representation.bytes()), access, resource, global.span);
    }

    /// Declares a root if it needs no binding.
    fn variable(&mut self, id: GlobalId) {
        let (global, root) = (self.interface.module.global(id), self.interface.roots[&id].clone());
        let (name, invocations) = (&root.name, self.bindings.workgroup_size.iter().product::<u32>());
        let text = match (self.interface.objects.origin(id), global.space) {
            (&Origin::LocalArgument(argument), _) => {
                let bytes = root.size_override.clone().unwrap_or_default();
                let default = self.pointee_bytes(argument).saturating_mul(invocations).min(DEFAULT_LOCAL_BYTES);
                self.add_override(bytes.clone(), default, OverrideMeaning::LocalBytes { argument });
                self.overridden_array(&root, &bytes, default)
            }
            (&Origin::PerInvocation(bytes), _) => {
                let size = self.interface.local_size.as_ref().map(|names| names.join(" * ")).unwrap_or_default();
                self.overridden_array(&root, &format!("{size} * {bytes}"), invocations.saturating_mul(bytes))
            }
            (Origin::Declared, AddressSpace::Local) => {
                self.count_local(root.bytes());
                format!("var<workgroup> {name}: {};", root.ty())
            }
            (Origin::Declared, AddressSpace::Constant) => format!("const {name} = {};", initializer(global, &root)),
            (Origin::Declared | Origin::Variable, _) if global.initializer.is_some() => {
                format!("var<private> {name} = {};", initializer(global, &root))
            }
            (Origin::Declared | Origin::Variable, _) => format!("var<private> {name}: {};", root.ty()),
            _ => return,
        };
        self.out.add(&text, global.span);
    }

    fn pointee_bytes(&self, argument: usize) -> u32 {
        match self.interface.module.kernels[0].arguments[argument].kind {
            ArgumentKind::Pointer { pointee, .. } => pointee.size.max(4),
            _ => 4,
        }
    }

    fn overridden_array(&mut self, root: &Root, bytes: &str, default: u32) -> String {
        self.count_local(default);
        format!("var<workgroup> {}: array<{}, {}>;", root.name, root.element(), root.length_for(bytes))
    }

    fn count_local(&mut self, bytes: u32) {
        let rounded = bytes.checked_next_multiple_of(GRANULE).unwrap_or(u32::MAX);
        self.bindings.workgroup_bytes = self.bindings.workgroup_bytes.saturating_add(rounded);
    }
}

fn words(global: &Global) -> Vec<u32> {
    let mut bytes = global.initializer.clone().unwrap_or_default();
    bytes.resize(global.size.next_multiple_of(4).max(4) as usize, 0);
    bytes.as_chunks::<4>().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// A root's first value as an expression. `usage` chooses floats for its elements only if all of them have literals.
fn initializer(global: &Global, root: &Root) -> String {
    let literal = |&word: &u32| Expression::literal(word, Kind::Number(root.representation.scalar)).map(|it| it.text);
    let line = |words: &[u32]| words.iter().filter_map(literal).collect::<Vec<_>>().join(", ");
    match &words(global).chunks(LITERALS_PER_LINE).map(line).collect::<Vec<_>>()[..] {
        [only] => format!("{}({only})", root.ty()),
        lines => format!("{}(\n  {})", root.ty(), lines.join(",\n  ")),
    }
}
