//! `enable` and `requires`, and the errors for using what is not enabled.

use super::Checker;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::wgsl::report::unknown;
use crate::wgsl::types::Scalar;
use crate::wgsl::words::{Extension, Feature};

/// Those of wgpu's own extensions that we have.
const WGPU_EXTENSIONS: [&str; 2] = ["wgpu_binding_array", "wgpu_f64"];

impl Checker<'_> {
    pub(super) fn directives(&mut self) {
        for name in &self.shader.enables {
            match Extension::named(name.text) {
                Some(extension) => self.enable(extension, name.span),
                None if WGPU_EXTENSIONS.contains(&name.text) => {
                    let error = Diagnostic::error(name.span, format!("WGSL has no extension '{}'", name.text));
                    self.report.each_wgpu_only("enable", error);
                }
                None if name.text.starts_with("wgpu_") || name.text.starts_with("chromium_") => {
                    self.report.error(name.span, &format!("clscope does not have the experiment '{}'", name.text));
                }
                None => self.report.add(unknown(name.text, name.span, "an extension", Extension::NAMES)),
            }
        }
        for name in &self.shader.requires {
            match Feature::named(name.text) {
                Some(feature) => self.module.requires.push((feature, name.span)),
                None => self.report.add(unknown(name.text, name.span, "a language extension", Feature::NAMES)),
            }
        }
        self.apply_filters(&self.shader.filters, true);
    }

    fn enable(&mut self, extension: Extension, span: Span) {
        if !self.module.is_enabled(extension) {
            self.module.enables.push((extension, span));
        }
        if extension == Extension::SubgroupSizeControl {
            self.enable(Extension::Subgroups, span);
        }
    }

    /// Reports the first use of an extension that is not enabled. `what` names that use.
    pub(super) fn needs(&mut self, extension: Extension, what: &str, span: Span) {
        if self.module.is_enabled(extension) {
            return;
        }
        let error =
            Diagnostic::error(span, format!("{what} needs `enable {};` at the top of the shader", extension.name()));
        if extension == Extension::Subgroups {
            self.report.wgpu_only("subgroups", error)
        } else {
            self.report.add(error)
        }
        self.enable(extension, span);
    }

    /// Checks that the shader may spell this type, by name or by a literal's suffix.
    pub(super) fn spells(&mut self, scalar: Scalar, span: Span) {
        match scalar {
            Scalar::F16 => self.needs(Extension::F16, "f16", span),
            Scalar::I64 | Scalar::U64 | Scalar::F64 => {
                self.wgpu_only(scalar.name(), span);
            }
            _ => {}
        }
    }

    pub(super) fn wgpu_only(&mut self, what: &'static str, span: Span) {
        self.report.wgpu_only(what, Diagnostic::error(span, format!("WGSL has no {what}")));
    }
}
