//! The steps for WGSL: link a dialect into standard WGSL, and compile that.

use std::sync::Arc;

use super::{Compilation, Input, Language, fragment, no_kernel};
use crate::Target;
use crate::kernel::DeclaredOverride;
use crate::options::BuildOptions;
use crate::preprocess::limits::MAX_SOURCE_BYTES;
use crate::wgsl::link::link;
use crate::wgsl::{self, lower::lower};
use clscope_base::text;

impl Input<'_> {
    /// `None` unless this is WGSL that links and parses.
    pub fn declared_overrides(&self) -> Option<Vec<DeclaredOverride>> {
        let source = text::decode(self.source.as_bytes()).ok()?;
        if self.language() != Language::Wgsl || source.len() > MAX_SOURCE_BYTES {
            return None;
        }
        let options = BuildOptions::parse_for(Language::Wgsl, self.options).ok()?;
        let linked = link(&Input { source: &source, ..*self }, &options);
        wgsl::declared_overrides(&linked.sources.files()[linked.flat?])
    }
}

impl Compilation {
    pub(super) fn compile_wgsl(&mut self, input: &Input, target: &Target) {
        let mut linked = link(input, &self.options);
        if let Some(flat) = linked.flat {
            let (file, diagnostics) = (&linked.sources.files()[flat], &mut self.diagnostics);
            self.checked = wgsl::check(file, self.options.wgpu_extensions, diagnostics).map(Arc::new);
            fragment::explain(file, &linked.sources, diagnostics);
            if let Some(checked) = &self.checked
                && let Some(shader) = lower(checked, file, &linked.options, target, diagnostics)
            {
                self.web_text = shader.web_text;
                self.missing_kernel = shader.module.kernels.is_empty().then(|| no_kernel::explain_wgsl(file));
                (self.module, self.overrides, self.left_out) = (Some(shader.module), shader.overrides, shader.left_out);
            }
            self.linked_file = flat;
        }
        let left_out = self.left_out.iter_mut().map(|(_, error)| error);
        self.diagnostics.iter_mut().chain(left_out).for_each(|diagnostic| linked.restore_names(diagnostic));
        self.diagnostics.append(&mut linked.diagnostics);
        (self.sources, self.embedded_shaders) = (linked.sources, linked.shaders);
    }
}
