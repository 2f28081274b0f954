//! Works out the edits that make the constants of an implicit double floats: `0.5f` for `0.5`, `M_PI_F` for `M_PI`.
//!
//! A constant that comes from a macro is edited in the macro's definition. So this waits until the whole program has
//! been read, and leaves alone a macro that is also used where a double is meant.

use rustc_hash::FxHashSet;

use super::Checker;
use super::implicit_double::Origin;
use crate::builtins::Element;
use crate::diagnostic::{Diagnostic, Edit, Fix};
use crate::literal;
use crate::opencl::limits::MAX_WARNINGS;
use crate::opencl::tree::{DoubleArithmetic, ExprId};
use crate::preprocess::OPTIONS_FILE;
use crate::source::Span;
use clscope_base::sort::sort_by_key;

impl Checker<'_> {
    /// Reports the demotions, and lists the arithmetic that constants alone make `double`.
    pub(super) fn review_double_constants(&mut self) {
        let (consumed, demoted) =
            (std::mem::take(&mut self.doubles.consumed), std::mem::take(&mut self.doubles.demoted));
        let is_slow = self.dialect.target.has_software_doubles;
        let computed: Vec<_> = consumed.iter().filter(|consumer| is_slow && !consumer.is_folded).collect();
        if demoted.is_empty() && computed.is_empty() {
            return;
        }
        let roots = consumed.iter().map(|consumer| &consumer.operands).chain(demoted.iter().map(|(roots, _)| roots));
        let needed = self.needed_as_doubles(&roots.flatten().copied().collect::<Vec<_>>());
        for (roots, warning) in demoted.into_iter().take(MAX_WARNINGS) {
            let edits = self.edits_for(&self.constants_of(&roots), &needed);
            self.report(with_float_fix(warning, edits.unwrap_or_default()));
        }
        for consumer in computed {
            let constants = self.constants_of(&consumer.operands);
            let Some(&first) = constants.first() else { continue };
            let parts = self.parts_of(&consumer.operands).into_iter().map(|(id, _)| id);
            self.program.double_arithmetic.push(DoubleArithmetic {
                first_constant: self.span(first),
                operations: parts.chain([consumer.id]).map(|id| self.span(id)).collect(),
                edits: self.edits_for(&constants, &needed),
            });
        }
    }

    /// Where the constants that are no part of `roots` are written.
    fn needed_as_doubles(&self, roots: &[ExprId]) -> FxHashSet<Span> {
        let replaceable: FxHashSet<ExprId> = self.constants_of(roots).into_iter().collect();
        let constants = self.doubles.origins.iter().filter(|(_, origin)| matches!(origin, Origin::Constant(_)));
        let others = constants.filter(|(id, _)| !replaceable.contains(id)).map(|(&id, _)| self.span(id));
        others.chain(self.doubles.cast_constants.iter().copied()).map(|span| self.written_at(span)).collect()
    }

    fn written_at(&self, span: Span) -> Span {
        self.sources.macro_chain(span).last().map_or(span, |&(_, in_definition)| in_definition)
    }

    /// `None` unless each constant has one.
    fn edits_for(&self, constants: &[ExprId], needed: &FxHashSet<Span>) -> Option<Vec<Edit>> {
        let edit = |&constant: &ExprId| {
            let (span, value) =
                (self.written_at(self.span(constant)), f64::from_bits(self.program.constant(constant)?));
            let is_in_range = (value as f32).is_normal() || !value.is_normal();
            let is_editable = is_in_range && !needed.contains(&span) && self.sources.line(span)?.0 != OPTIONS_FILE;
            Some(Edit { span, text: float_spelling(self.sources.text(span)).filter(|_| is_editable)? })
        };
        constants.iter().map(edit).collect()
    }
}

/// `None` for a constant that has no float of the same meaning, such as `DBL_EPSILON`, or that `##` has made.
fn float_spelling(text: &str) -> Option<String> {
    match text {
        "HUGE_VAL" => Some("HUGE_VALF".to_owned()),
        _ if text.starts_with("M_") => Some(format!("{text}_F")),
        _ => matches!(literal::number(text, Element::Double), Ok((Element::Double, _)))
            .then(|| format!("{}f", text.trim_end_matches(['l', 'L']))),
    }
}

/// Offers the edits, if there are any. They may repeat, as when a macro is used twice.
pub fn with_float_fix(warning: Diagnostic, mut edits: Vec<Edit>) -> Diagnostic {
    sort_by_key(&mut edits, |edit| edit.span.start);
    edits.dedup();
    let title = match &edits[..] {
        [] => return warning,
        [only] => format!("Write {}", only.text),
        several => format!("Make {} constants floats", several.len()),
    };
    Diagnostic { fix: Some(Box::new(Fix { title, edits })), ..warning }
}
