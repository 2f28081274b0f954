//! Puts a message that was written in OpenCL's terms into those of the user's language.

use crate::Language;
use crate::diagnostic::Diagnostic;

const WGSL_TERMS: [(&str, &str); 7] = [
    ("a work-item", "an invocation"),
    ("work-item", "invocation"),
    ("work-group", "workgroup"),
    ("sub-group", "subgroup"),
    ("local memory", "workgroup memory"),
    ("local size", "workgroup size"),
    ("OpenCL ", "WGSL "),
];

impl Language {
    /// No term is an identifier, so the user's own names stay as they are.
    pub fn reword(self, message: &mut String) {
        if self == Language::Wgsl {
            WGSL_TERMS.iter().for_each(|(theirs, ours)| *message = message.replace(theirs, ours));
        }
    }

    pub fn reword_diagnostic(self, diagnostic: &mut Diagnostic) {
        std::iter::once(&mut diagnostic.message).chain(&mut diagnostic.hint).for_each(|text| self.reword(text));
    }
}
