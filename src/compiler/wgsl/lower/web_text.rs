//! Finds the edits that a shader needs before WebGPU is given it.

use crate::diagnostic::Edit;
use crate::source::{SourceFile, Span};
use crate::wgsl::lexer::tokens;
use crate::wgsl::tree::Module;
use crate::wgsl::words::{Extension, Feature};
use crate::wgsl_out::WebText;
use clscope_base::sort::{sort, sort_by_key};

/// `zeroed_in_loops` has the type of each `var` that a loop declares without an initialiser.
pub fn edit(tree: &Module, file: &SourceFile, zeroed_in_loops: &[Span]) -> WebText {
    let text_of = |span: Span| &file.text[(span.start - file.base) as usize..(span.end - file.base) as usize];
    // SwiftShader zeroes such a variable only once.
    let initialize = |&ty: &Span| Edit { span: Span { start: ty.end, ..ty }, text: format!(" = {}()", text_of(ty)) };
    let mut edits: Vec<Edit> = zeroed_in_loops.iter().map(initialize).collect();
    // A browser refuses to require what it does not know, even if the shader, as edited, does not use it.
    let requires = tree.directives.iter().filter(|&&span| text_of(span).starts_with("requires"));
    edits.extend(requires.map(|&span| Edit { span, text: String::new() }));

    let mut taken: Vec<u32> =
        tree.variables.iter().filter_map(|it| it.binding).filter(|at| at.0 == 0).map(|at| at.1).collect();
    sort(&mut taken);
    let immediate_binding = (0..).find(|binding| taken.binary_search(binding).is_err()).unwrap_or_default();
    if tree.features.iter().any(|(feature, _)| *feature == Feature::ImmediateAddressSpace) {
        let spans: Vec<Span> =
            tokens(&file.text, usize::MAX).iter().map(|it| file.span(it.start as usize..it.end as usize)).collect();
        for &[keyword, bracket, space] in spans.array_windows() {
            let attributes = match [keyword, bracket, space].map(text_of) {
                ["var", "<", "immediate"] => format!("@group(0) @binding({immediate_binding}) "),
                ["ptr", "<", "immediate"] => String::new(),
                _ => continue,
            };
            edits.push(Edit { span: keyword.to(space), text: format!("{attributes}{}<uniform", text_of(keyword)) });
        }
    }
    sort_by_key(&mut edits, |edit| edit.span.start);
    let enables_f16 = tree.enables.iter().find(|(extension, _)| *extension == Extension::F16).map(|(_, span)| *span);
    WebText { edits, immediate_binding, enables_f16, needs_wgpu: tree.needs_wgpu }
}
