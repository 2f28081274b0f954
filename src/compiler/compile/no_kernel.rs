//! Why a valid program has no kernel.

use super::recognize::Code;
use crate::diagnostic::Diagnostic;
use crate::preprocess::{Preprocessed, Punct, Token, TokenKind};
use crate::source::{SourceFile, Span};

/// What slides and word processors put for a line break within a paragraph.
const FALSE_LINE_ENDS: [char; 4] = ['\u{b}', '\u{85}', '\u{2028}', '\u{2029}'];

fn no_kernel(span: Span, reason: &str) -> Diagnostic {
    Diagnostic::error(span, format!("no kernel found: {reason}"))
}

pub fn explain_wgsl(file: &SourceFile) -> Diagnostic {
    let code = Code::of(file);
    if file.text.trim().is_empty() {
        no_kernel(Span::NONE, "the file is empty")
    } else if let Some(stage) = code.find_any(&["@vertex", "@fragment"]) {
        no_kernel(stage, "this shader draws, and only `@compute` entry points are kernels")
    } else {
        no_kernel(code.find_any(&["fn"]).unwrap_or_default(), "no function is marked `@compute`")
            .with_hint("to make a function a kernel, write `@compute @workgroup_size(64)` before it")
    }
}

/// `marked` is the first `__global__` that is left after preprocessing.
pub fn explain_cuda(main: &SourceFile, marked: Option<Span>) -> Diagnostic {
    match (marked, Code::of(main).find_any(&["__global__"])) {
        _ if main.text.trim().is_empty() => no_kernel(Span::NONE, "the file is empty"),
        (Some(keyword), _) => no_kernel(keyword, "this one has no body, or is a template with no instance").with_hint(
            "name a template's instance with `instantiate`, or the build option -instantiate=NAME<ARGUMENTS>",
        ),
        (None, Some(keyword)) => no_kernel(keyword, "the preprocessor leaves this one out").with_hint(
            "it is under an #if that is false on this device, or in a macro that is never used; -D may help",
        ),
        (None, None) => no_kernel(Span::NONE, "no function is marked `__global__`")
            .with_hint("if this is a header, open the file that includes it"),
    }
}

pub fn explain_opencl(program: &Preprocessed) -> Diagnostic {
    let main = &program.sources.files()[0];
    let spelling = |token: &Token| token.spelling(&program.symbols);
    if main.text.trim().is_empty() {
        return no_kernel(Span::NONE, "the file is empty");
    }
    if let Some(keyword) = program.tokens.iter().find(|token| matches!(spelling(token), "kernel" | "__kernel")) {
        return no_kernel(keyword.span, "this one is declared, but has no body");
    }
    if let Some(keyword) = Code::of(main).opencl_kernel() {
        return no_kernel(keyword, "the preprocessor leaves this one out").with_hint(
            "it is under an #if that is false on this device, or in a macro that is never used; -D may help",
        );
    }
    let begins_function = |tokens: &&[Token]| {
        spelling(&tokens[0]) == "void" && tokens[1].kind == TokenKind::Identifier && tokens[2].is(Punct::LParen)
    };
    match program.tokens.windows(3).rfind(begins_function) {
        Some([void, name, ..]) => no_kernel(name.span, "no function is marked `kernel`").with_hint(format!(
            "to make this one a kernel, write `kernel {} {}(...)`",
            spelling(void),
            spelling(name)
        )),
        _ if let Some(end) = main.text.chars().find(|c| FALSE_LINE_ENDS.contains(c)) => {
            no_kernel(Span::NONE, &format!("a line ends with U+{:04X}, which does not end a `//` comment", end as u32))
                .with_hint("replace it with a plain line break")
        }
        _ if program.tokens.len() == 1 => no_kernel(Span::NONE, "the file has only comments and directives"),
        _ => no_kernel(Span::NONE, "no function is marked `kernel`")
            .with_hint("if this is a header, open the file that includes it"),
    }
}
