//! Where attributes may stand, their numbers, and diagnostic filters.

use rustc_hash::FxHashMap;

use super::Checker;
use crate::diagnostic::{Diagnostic, Severity};
use crate::wgsl::report::unknown;
use crate::wgsl::syntax::{Attribute, AttributeKind, Expr};
use crate::wgsl::tree::{ExprId, Phase};
use crate::wgsl::types::Scalar;
use crate::wgsl::words::position;

/// How severe it is to break each of [`RULES`] here. `None` is off.
pub type Filters = [Option<Severity>; 2];

const RULES: [&str; 2] = ["derivative_uniformity", "subgroup_uniformity"];
const SEVERITY_NAMES: [&str; 4] = ["error", "warning", "info", "off"];
const SEVERITIES: [Option<Severity>; 4] = [Some(Severity::Error), Some(Severity::Warning), Some(Severity::Note), None];

pub fn find<'a>(attributes: &'a [Attribute<'a>], kind: AttributeKind) -> Option<&'a Attribute<'a>> {
    attributes.iter().find(|attribute| attribute.kind == kind)
}

impl<'a> Checker<'a> {
    /// Checks that `attributes`, which stand on `what`, are among `allowed`, and each only once.
    pub(super) fn allow(&mut self, attributes: &[Attribute], allowed: &[AttributeKind], what: &str) {
        let mut seen = 0_u32;
        for Attribute { kind, span, .. } in attributes {
            if !allowed.contains(kind) {
                self.report.error(*span, &format!("@{} does not belong on {what}", kind.name()));
            } else if seen >> *kind as u32 & 1 == 1 && *kind != AttributeKind::Diagnostic {
                self.report.error(*span, &format!("@{} is given twice", kind.name()));
            }
            seen |= 1 << *kind as u32;
        }
    }

    /// An integer that is known by phase `latest`, for `what`.
    pub(super) fn early_integer(&mut self, expr: &'a Expr<'a>, latest: Phase, what: &str) -> Option<ExprId> {
        let value = self.value(expr)?;
        self.known_by(value, latest, what)?;
        match self.module.types.lanes(self.type_of(value)) {
            Some((Scalar::AbstractInt | Scalar::I32 | Scalar::U32, 1)) => Some(value),
            _ => self.fail(expr.span, &format!("{what} must be an i32 or u32, not {}", self.name(self.type_of(value)))),
        }
    }

    /// The argument of the attribute of this kind, if there is one and it is valid.
    pub(super) fn number(&mut self, attributes: &'a [Attribute<'a>], kind: AttributeKind) -> Option<u32> {
        let (argument, what) = (&find(attributes, kind)?.arguments[0], format!("@{}", kind.name()));
        let value = self.early_integer(argument, Phase::Const, &what)?;
        let value = self.concrete(value)?;
        match u32::try_from(self.module.constant(value)?.int()) {
            Ok(number) => Some(number),
            Err(_) => self.fail(argument.span, &format!("{what} must not be negative")),
        }
    }

    /// Gives the filters from before, which the caller restores. Directives may repeat a rule, if they agree.
    pub(super) fn apply_filters(&mut self, attributes: &[Attribute], are_directives: bool) -> Filters {
        let (before, mut seen) = (self.filters, FxHashMap::default());
        for attribute in attributes.iter().filter(|attribute| attribute.kind == AttributeKind::Diagnostic) {
            let (severity, rule, rest) = (attribute.words[0], attribute.words[1], attribute.words.get(2));
            let Some(index) = position(&SEVERITY_NAMES, severity.text) else {
                self.report.add(unknown(severity.text, severity.span, "a severity", &SEVERITY_NAMES));
                continue;
            };
            if let Some((earlier, span)) = seen.insert((rule.text, rest.map(|it| it.text)), (index, attribute.span))
                && (earlier != index || !are_directives)
            {
                let error = Diagnostic::error(attribute.span, "this rule's severity is set twice");
                self.report.add(error.with_note(span, "it is first set here"));
            }
            // A rule of two words belongs to some other tool.
            match position(&RULES, rule.text) {
                _ if rest.is_some() => {}
                Some(rule) => self.filters[rule] = SEVERITIES[index],
                None => {
                    let error = unknown(rule.text, rule.span, "a diagnostic rule", &RULES);
                    self.report.add(Diagnostic { severity: Severity::Warning, ..error });
                }
            }
        }
        before
    }
}
