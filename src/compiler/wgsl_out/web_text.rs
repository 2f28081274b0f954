//! The text of a WGSL source as WebGPU is given it: the user's own, with a few edits.

use crate::diagnostic::Edit;
use crate::source::{SourceFile, Span};

#[derive(Clone, Debug, Default)]
pub struct WebText {
    /// In the order of the source. No two overlap.
    pub edits: Vec<Edit>,
    /// The binding of group 0 at which the edits make `var<immediate>` a uniform. wgpu has no immediates on the web.
    pub immediate_binding: u32,
    /// Where `f16` is enabled.
    pub enables_f16: Option<Span>,
    /// Whether it uses wgpu's extensions, so that no browser takes it.
    pub needs_wgpu: bool,
}

impl WebText {
    pub fn of(&self, file: &SourceFile) -> String {
        let (mut text, mut copied) = (String::new(), 0);
        for Edit { span, text: new } in &self.edits {
            text.extend([&file.text[copied..(span.start - file.base) as usize], new]);
            copied = (span.end - file.base) as usize;
        }
        text + &file.text[copied..]
    }

    /// The place in `file` of a byte of the edited text. Within an edit, it is the start of what that replaces.
    pub fn span_at(&self, file: &SourceFile, offset: u32) -> Span {
        let mut at = file.base + offset;
        for Edit { span, text } in &self.edits {
            if at >= span.start + text.len() as u32 {
                at = at - text.len() as u32 + (span.end - span.start);
            } else {
                at = at.min(span.start);
                break;
            }
        }
        let start = file.text.floor_char_boundary((at - file.base) as usize);
        file.span(start..file.text.ceil_char_boundary(start + 1))
    }
}
