//! Notes on valid shaders that naga, Firefox's compiler, refuses. The tests hold each rule to the real naga.

use super::Checker;
use crate::source::Span;
use crate::wgsl::builtin::Builtin::{self, *};
use crate::wgsl::eval::check_operands;
use crate::wgsl::tree::{Block, Expr, ExprId, ExprKind, LocalKind, StatementKind};
use crate::wgsl::types::{Count, Facts};
use crate::wgsl::words::{Extension, Feature};

/// The loop that `block` may end with, whichever way it branches.
fn final_loop(block: &Block) -> Option<Span> {
    let last = block.statements.last()?;
    match &last.kind {
        StatementKind::Loop(whole) => Some(Span { end: whole.body.span.start, ..last.span }),
        StatementKind::Block(inner) => final_loop(inner),
        StatementKind::If { arms, otherwise } => arms.iter().map(|(_, arm)| arm).chain(otherwise).find_map(final_loop),
        StatementKind::Switch { cases, .. } => cases.iter().find_map(|case| final_loop(&case.body)),
        _ => None,
    }
}

impl Checker<'_> {
    pub(super) fn note_extensions_for_firefox(&mut self) {
        use Feature::*;
        for &(extension, span) in &self.module.enables {
            // naga has subgroups, but only without the directive.
            let is_directive = self.shader.enables.iter().any(|name| name.text == extension.name());
            if is_directive
                && matches!(
                    extension,
                    Extension::Subgroups | Extension::SubgroupSizeControl | Extension::AtomicVec2uMinMax
                )
            {
                self.report.firefox(span, &format!("does not accept `enable {}`", extension.name()));
            }
        }
        for &(feature, span) in &self.module.requires {
            if !matches!(
                feature,
                ReadWriteStorageTextures
                    | PackedDotProduct
                    | PointerCompositeAccess
                    | TextureAndSamplerLet
                    | ImmediateAddressSpace
            ) {
                self.report.firefox(span, &format!("does not accept `requires {}`", feature.name()));
            }
        }
        for &(feature, span) in &self.module.features {
            let lack = match feature {
                SwizzleAssignment => "cannot assign to several components at once",
                UniformBufferStandardLayout => "needs the arrays and structs of a uniform buffer in steps of 16 bytes",
                LinearIndexing => "has no global_invocation_index or workgroup_index",
                FragmentDepth => "has no modes of frag_depth",
                Feature::BufferView => "has no buffer views",
                _ => continue,
            };
            self.report.firefox(span, lack);
        }
    }

    pub(super) fn note_final_loop_for_firefox(&mut self, body: &Block) {
        if let Some(span) = final_loop(body) {
            self.report.firefox(span, "needs a 'return' after this loop, although none can be reached");
        }
    }

    /// Remembers a call that we have folded and naga leaves to run time, where no abstract type may be.
    pub(super) fn note_folded_for_firefox(&mut self, builtin: Builtin, call: ExprId) {
        let is_left =
            matches!(builtin, Modf | Frexp | Ldexp | Mix | Smoothstep | Transpose | Determinant | QuantizeToF16);
        if self.are_constant(&[call]) && (is_left || builtin >= Bitcast) {
            self.last_unfolded_by_naga = Some((builtin, self.span_of(call)));
            // Of these three, naga has only concrete forms.
            if !matches!(builtin, Modf | Frexp | Ldexp) && self.holds(self.type_of(call), Facts::ABSTRACT) {
                self.note_constant_for_firefox(call);
            }
        }
    }

    /// `value` has just been checked, and must be known before the shader runs.
    pub(super) fn note_constant_for_firefox(&mut self, value: ExprId) {
        let whole = self.span_of(value);
        if let Some((builtin, span)) =
            self.last_unfolded_by_naga.filter(|(_, it)| (whole.start..whole.end).contains(&it.start))
        {
            self.report.firefox(span, &format!("cannot work out {} as a constant", builtin.name()));
        }
    }

    /// naga sees through a `let` to a constant, and then finds a constant's errors.
    pub(super) fn note_let_for_firefox(&mut self, expr: &Expr) {
        let (module, function) = (&self.module, &self.body.function);
        let known = |id: ExprId| match module[id].kind {
            ExprKind::Local(local) if function[local].kind == LocalKind::Let => {
                module.constant(function[local].initializer?)
            }
            _ => module.constant(id),
        };
        if matches!(expr.kind, ExprKind::Index(..) | ExprKind::Binary(..))
            && let Err(fault) = check_operands(module, expr, &known, &Count::fixed)
        {
            self.report.firefox(expr.span, &format!("takes a 'let' for a constant, and finds that {fault}"));
        }
    }
}
