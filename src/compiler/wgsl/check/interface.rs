//! Entry points: their attributes, inputs, outputs and resources.

use rustc_hash::FxHashMap;

use super::Checker;
use super::attributes::find;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::wgsl::report::unknown;
use crate::wgsl::syntax::{Attribute, AttributeKind, Field, Name};
use crate::wgsl::tree::{EntryPoint, ExprId, FunctionId, Phase};
use crate::wgsl::types::{Count, Io, Member, Scalar, Type, TypeId};
use crate::wgsl::words::{AddressSpace, BuiltinValue, Extension, Feature, Stage};

pub const IO_ATTRIBUTES: [AttributeKind; 4] =
    [AttributeKind::Builtin, AttributeKind::Location, AttributeKind::Interpolate, AttributeKind::Invariant];

/// Whether `builtin` is an output, or else an input, of `stage`.
fn is_available(builtin: BuiltinValue, stage: Stage, is_output: bool) -> bool {
    use BuiltinValue::*;
    match (stage, is_output) {
        (Stage::Compute, _) => builtin <= NumSubgroups && !is_output,
        (Stage::Vertex, false) => matches!(builtin, VertexIndex | InstanceIndex),
        (Stage::Vertex, true) => matches!(builtin, Position | ClipDistances),
        (Stage::Fragment, false) => {
            (builtin >= Position && builtin != FragDepth) || matches!(builtin, SubgroupInvocationId | SubgroupSize)
        }
        (Stage::Fragment, true) => matches!(builtin, FragDepth | SampleMask),
    }
}

impl<'a> Checker<'a> {
    /// `None` for a function with no stage.
    pub(super) fn entry_point(
        &mut self,
        function: FunctionId,
        name: Name,
        attributes: &'a [Attribute<'a>],
    ) -> Option<EntryPoint> {
        let mut stages = attributes.iter().filter_map(|it| Some((Stage::named(it.kind.name())?, it.span)));
        let stage = stages.next().map(|(stage, _)| stage);
        if let Some((_, second)) = stages.find(|(other, _)| Some(*other) != stage) {
            self.report.error(second, "a function can be the entry point of only one stage");
        }
        let (size, lanes) =
            (find(attributes, AttributeKind::WorkgroupSize), find(attributes, AttributeKind::SubgroupSize));
        match size.or(lanes) {
            Some(it) if stage != Some(Stage::Compute) => {
                self.report.error(it.span, &format!("@{} needs @compute", it.kind.name()))
            }
            _ if stage == Some(Stage::Compute) && size.is_none() => {
                self.report.error(name.span, &format!("the compute shader '{}' needs @workgroup_size", name.text));
            }
            _ => {}
        }
        let workgroup_size = size.and_then(|size| self.sizes(size)).unwrap_or_default();
        let subgroup_size = lanes.and_then(|lanes| {
            self.needs(Extension::SubgroupSizeControl, "@subgroup_size", lanes.span);
            let size = self.sizes(lanes)?[0];
            if self.module.constant(size).is_some_and(|size| size.int().count_ones() != 1) {
                self.report.error(lanes.span, "@subgroup_size must be a power of two");
            }
            Some(size)
        });
        Some(EntryPoint { function, stage: stage?, workgroup_size, subgroup_size })
    }

    fn sizes(&mut self, attribute: &'a Attribute<'a>) -> Option<Vec<ExprId>> {
        let what = format!("@{}", attribute.kind.name());
        let sizes: Vec<_> =
            attribute.arguments.iter().map(|it| self.early_integer(it, Phase::Override, &what)).collect();
        let mut sizes = sizes.into_iter().collect::<Option<Vec<_>>>()?;
        let Some(ty) = self.common_type(&sizes) else {
            return self.fail(attribute.span, &format!("the arguments of {what} must be all i32 or all u32"));
        };
        let (ty, mut product) = (self.concrete_type(ty), 1);
        for size in &mut sizes {
            *size = self.convert(*size, ty)?;
            product *= self.module.constant(*size).map_or(1, |size| size.int());
            if !(1..=u32::MAX.into()).contains(&product) {
                let fault = if product < 1 { "must be at least 1" } else { "makes 2^32 invocations or more" };
                return self.fail(self.span_of(*size), &format!("{what} {fault}"));
            }
        }
        Some(sizes)
    }

    /// Reads the attributes of an input or output, and checks what does not depend on the stage.
    pub(super) fn io(&mut self, field: &'a Field<'a>, ty: TypeId) -> Io {
        let attributes = &field.attributes[..];
        let io = Io {
            builtin: find(attributes, AttributeKind::Builtin).and_then(|it| self.builtin_value(it, ty)),
            location: self.number(attributes, AttributeKind::Location),
            blend_src: self.number(attributes, AttributeKind::BlendSrc),
            is_flat: find(attributes, AttributeKind::Interpolate).and_then(|it| self.is_flat(it)),
            is_invariant: find(attributes, AttributeKind::Invariant).is_some(),
        };
        let is_numeric = self.module.types.lanes(ty).is_some_and(|(scalar, _)| scalar != Scalar::Bool);
        for attribute in attributes.iter().take(AttributeKind::ALL.len()) {
            let fault = match attribute.kind {
                AttributeKind::Location if !is_numeric => "needs a number or a vector of numbers",
                AttributeKind::Location if io.builtin.is_some() => "cannot go with @builtin",
                AttributeKind::Invariant if io.builtin != Some(BuiltinValue::Position) => "needs @builtin(position)",
                AttributeKind::Interpolate if find(attributes, AttributeKind::Location).is_none() => "needs @location",
                AttributeKind::BlendSrc if io.location != Some(0) => "needs @location(0)",
                AttributeKind::BlendSrc if io.blend_src > Some(1) => "must be 0 or 1",
                AttributeKind::BlendSrc => {
                    self.needs(Extension::DualSourceBlending, "@blend_src", attribute.span);
                    continue;
                }
                _ => continue,
            };
            self.report.error(attribute.span, &format!("@{} {fault}", attribute.kind.name()));
        }
        io
    }

    fn builtin_value(&mut self, attribute: &Attribute, ty: TypeId) -> Option<BuiltinValue> {
        use BuiltinValue::*;
        let Name { text, span } = attribute.words[0];
        let Some(builtin) = BuiltinValue::named(text) else {
            return self.report.fail(unknown(text, span, "a built-in value", BuiltinValue::NAMES));
        };
        match attribute.words.get(1) {
            Some(mode) if builtin == FragDepth && matches!(mode.text, "less" | "greater") => {
                self.uses(Feature::FragmentDepth, mode.span)
            }
            Some(mode) => self.report.error(mode.span, "only frag_depth takes a mode, which is 'less' or 'greater'"),
            None => {}
        }
        match builtin {
            SubgroupInvocationId | SubgroupSize | SubgroupId | NumSubgroups => {
                self.needs(Extension::Subgroups, text, span)
            }
            ClipDistances => self.needs(Extension::ClipDistances, text, span),
            PrimitiveIndex => self.needs(Extension::PrimitiveIndex, text, span),
            GlobalInvocationIndex | WorkgroupIndex => self.uses(Feature::LinearIndexing, span),
            _ => {}
        }
        if matches!(builtin, SubgroupId | NumSubgroups) {
            self.uses(Feature::SubgroupId, span);
        }
        let wanted = match builtin {
            LocalInvocationId | GlobalInvocationId | WorkgroupId | NumWorkgroups => Scalar::U32.vector(3),
            Position => Scalar::F32.vector(4),
            FrontFacing => Scalar::Bool.id(),
            FragDepth => Scalar::F32.id(),
            ClipDistances => {
                let count = if let Type::Array(_, Count::Fixed(count)) = self.get(ty) { count.min(8) } else { 8 };
                self.id(Type::Array(Scalar::F32.id(), Count::Fixed(count)))
            }
            _ => Scalar::U32.id(),
        };
        if ty != wanted {
            self.report.error(span, &format!("{text} has type {}, not {}", self.name(wanted), self.name(ty)));
        }
        Some(builtin)
    }

    fn is_flat(&mut self, attribute: &Attribute) -> Option<bool> {
        let is_flat = attribute.words[0].text == "flat";
        let samplings: &[&str] = if is_flat { &["first", "either"] } else { &["center", "centroid", "sample"] };
        let choices = [
            (&["perspective", "linear", "flat"][..], "an interpolation"),
            (samplings, "a sampling of this interpolation"),
        ];
        for (word, (known, what)) in attribute.words.iter().zip(choices) {
            if !known.contains(&word.text) {
                return self.report.fail(unknown(word.text, word.span, what, known));
            }
        }
        Some(is_flat)
    }

    /// The rules for one struct's locations, which hold even if no entry point uses it.
    pub(super) fn check_locations(&mut self, members: &[Member]) {
        let located: Vec<_> = members.iter().filter(|member| member.io.location.is_some()).collect();
        if let Some(blended) = located.iter().find(|member| member.io.blend_src.is_some()) {
            let is_pair = |a: &Member, b: &Member| {
                a.ty == b.ty && a.io.blend_src.zip(b.io.blend_src).is_some_and(|(a, b)| a != b)
            };
            if !matches!(located[..], [first, second] if is_pair(first, second)) {
                let message =
                    "with @blend_src, a struct has two locations of one type: @blend_src(0) and @blend_src(1)";
                self.report.error(blended.span, message);
            }
        } else {
            self.check_distinct(&mut located.iter().map(|member| (member.span, member.io)));
        }
    }

    fn check_distinct(&mut self, all: &mut dyn Iterator<Item = (Span, Io)>) {
        let mut seen = FxHashMap::default();
        for (span, io) in all {
            if let Some(earlier) = seen.insert((io.builtin, io.location, io.blend_src), span) {
                let what = io.builtin.map_or("this @location", BuiltinValue::name);
                self.report.add(
                    Diagnostic::error(span, format!("{what} is used twice")).with_note(earlier, "the first is here"),
                );
            }
        }
    }

    pub(super) fn check_interface(&mut self, entry: &EntryPoint, result: Option<(Span, Io)>) {
        let (function, stage) = (&self.module[entry.function], entry.stage);
        let (name, span) = (function.name.clone(), function.span);
        let inputs = function.parameters.iter().zip(&function.locals).map(|(io, local)| (local.span, local.ty, *io));
        let (inputs, output) = (inputs.collect::<Vec<_>>(), result.map(|(span, io)| (span, function.result, io)));
        self.check_side(&inputs, stage, false);
        if !self.check_side(output.as_slice(), stage, true) && stage == Stage::Vertex {
            self.report.error(span, "a vertex shader must return @builtin(position)");
        }
        if let Some((barred, what)) = self.effects[entry.function.0 as usize].barred[stage as usize] {
            let error = Diagnostic::error(barred, format!("a {} shader cannot use {what}", stage.name()));
            self.report.add(error.with_note(span, format!("it is reached from the entry point '{name}'")));
        }
        let mut seen = FxHashMap::default();
        for id in self.module.reach(entry.function).variables {
            let variable = &self.module[id];
            if (variable.binding.is_some() || variable.space == AddressSpace::Immediate)
                && let Some(other) = seen.insert(variable.binding, variable)
            {
                let shared = if variable.binding.is_some() {
                    "have the same @group and @binding"
                } else {
                    "are both immediates"
                };
                let message = format!("'{name}' uses '{}' and '{}', which {shared}", other.name, variable.name);
                self.report.add(Diagnostic::error(variable.span, message).with_note(other.span, "the other is here"));
            }
        }
    }

    /// Checks the inputs or the output, and gives whether the position is among them.
    fn check_side(&mut self, declared: &[(Span, TypeId, Io)], stage: Stage, is_output: bool) -> bool {
        let mut all = Vec::new();
        for &(span, ty, io) in declared {
            match self.module.types.members(ty) {
                [] => all.push((span, ty, io)),
                members => all.extend(members.iter().map(|member| (member.span, member.ty, member.io))),
            }
        }
        let (errors, side) = (self.report.errors, if is_output { "output" } else { "input" });
        let is_interpolated = (stage == Stage::Vertex) == is_output;
        for &(span, ty, io) in &all {
            let fault = match io.builtin {
                _ if stage == Stage::Compute && is_output => {
                    "a compute shader has no result: write to a var<storage>".into()
                }
                Some(builtin) if is_available(builtin, stage, is_output) => continue,
                Some(builtin) => format!("{} is not an {side} of a {} shader", builtin.name(), stage.name()),
                None if stage == Stage::Compute => {
                    "a compute shader's inputs need @builtin: pass data in a buffer".into()
                }
                None if io.location.is_none() => format!("an entry point's {side} needs @builtin or @location"),
                None if io.blend_src.is_some() && (stage, is_output) != (Stage::Fragment, true) => {
                    "@blend_src is only for a fragment shader's output".into()
                }
                None if is_interpolated
                    && io.is_flat != Some(true)
                    && self.module.types.scalar(ty).is_some_and(Scalar::is_integer) =>
                {
                    "an integer that passes between stages needs @interpolate(flat)".into()
                }
                None => continue,
            };
            self.report.error(span, &fault);
        }
        if self.report.errors == errors {
            self.check_distinct(&mut all.iter().map(|&(span, _, io)| (span, io)));
        }
        all.iter().any(|(_, _, io)| io.builtin == Some(BuiltinValue::Position))
    }
}
