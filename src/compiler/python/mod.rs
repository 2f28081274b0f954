//! Takes CUDA out of the strings of a Python script or a notebook, as CuPy, PyCUDA or PyTorch would be given it. The result
//! is a derived file, so every position is one in the script. The script is never run.

mod expression;
mod placeholders;
mod script;
mod tokens;
mod value;

use std::ops::Range;

use rustc_hash::FxHashSet;

use self::script::{Candidate, MAX_STEPS, Script};
use self::tokens::Kind;
use self::value::{GAP, Item, Text, Value, keyed};
use crate::diagnostic::Diagnostic;
use crate::embedded::{self, EmbeddedShader};
use crate::options::{BuildOptions, MacroOption};
use crate::preprocess::limits::Limit;
use crate::rewrite::Rewrite;
use crate::source::{SourceFile, SourceMap, Span};

/// The magics that hand the rest of a notebook's cell to nvcc, or write it to a file.
const CELL_MAGICS: [&str; 3] = ["%%cu", "%%writefile", "%%file"];

/// Adds the chosen string of the script in `sources` to them, or else an error. `options` lose each `-D` that fills a
/// placeholder, and gain what the script asks of the compiler.
pub fn extract(
    sources: &mut SourceMap,
    options: &mut BuildOptions,
    programs: &mut Vec<EmbeddedShader>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<()> {
    let (file, cells) = code_of(sources);
    let mut script = Script::new(&file, options);
    cells.into_iter().for_each(|cell| run_cell(&mut script, cell));
    let Script { mut candidates, filled, steps, .. } = script;
    if steps > MAX_STEPS {
        diagnostics.push(embedded::too_much_work(MAX_STEPS));
        return None;
    }
    candidates.retain(|Candidate { text, .. }| {
        text.compiled_by.borrow().is_some() || (!text.is_ingredient.get() && text.as_str().contains(['{', '#']))
    });
    let found = candidates.iter().map(|it| (it.name.clone().unwrap_or_else(|| "source".to_owned()), it.span)).collect();
    let chosen = embedded::choose(found, Some(0), options, &embedded::CUDA, programs, diagnostics)?;
    options.macros.retain(|option| !matches!(option, MacroOption::Define { name, .. } if filled.contains(&**name)));

    let Candidate { text, span, .. } = &candidates[chosen];
    diagnostics.extend(text.changed_at.get().map(embedded::changed_by_script));
    let program = as_compiled(text, *span, options);
    let errors = program.overflow.map_or_else(|| gaps(&program), |span| vec![Limit::LinkedBytes.diagnostic(span)]);
    let is_whole = errors.is_empty();
    diagnostics.extend(errors);
    is_whole.then(|| _ = sources.add_derived(&file.name, program.text.into(), program.pieces))
}

/// The Python, with the bytes of each cell. A script is one cell.
fn code_of(sources: &mut SourceMap) -> (SourceFile, Vec<Range<usize>>) {
    let (file, mut code, mut cells) = (sources.files()[0].clone(), Rewrite::default(), Vec::new());
    if !file.text.trim_start().starts_with('{') {
        cells.push(0..file.text.len());
        return (file, cells);
    }
    // JSON has Python's tokens.
    let (tokens, mut is_code) = (tokens::scan(&file.text, 0..file.text.len()), false);
    let text = |at: usize| tokens.get(at).map_or("", |token| &file.text[token.bytes.clone()]);
    for key in (0..tokens.len()).filter(|&key| text(key + 1) == ":") {
        if text(key) == "\"cell_type\"" {
            is_code = text(key + 2) == "\"code\"";
        } else if text(key) == "\"source\"" && is_code {
            let (start, is_list) = (code.text.len(), text(key + 2) == "[");
            let is_inside = |&at: &usize| if is_list { !matches!(text(at), "]" | ":") } else { at == key + 2 };
            for at in (key + 2..tokens.len()).take_while(is_inside) {
                if let Kind::String(literal) = &tokens[at].kind {
                    tokens::unescape(&file, literal.inside.clone(), false, &mut code);
                }
            }
            cells.push(start..code.text.len());
        }
    }
    let index = sources.add_derived(&file.name, code.text.into(), code.pieces);
    (sources.files()[index].clone(), cells)
}

fn run_cell(script: &mut Script, cell: Range<usize>) {
    let file = script.file;
    let start = cell.end - file.text[cell.clone()].trim_start().len();
    let (magic, body) = file.text[start..cell.end].split_once('\n').unwrap_or_default();
    let bytes = cell.end - body.len()..cell.end;
    if !CELL_MAGICS.iter().any(|name| magic.starts_with(name)) {
        script.run(cell);
    } else if magic.trim_end().ends_with(".py") {
        script.run(bytes);
    } else if body.contains("__global__") {
        let mut text = Text::default();
        text.content.copy(body, file.span(bytes));
        let name = magic.split_whitespace().skip(1).find(|word| word.contains('.')).unwrap_or("cell").to_owned();
        script.candidates.push(Candidate { text: text.into(), name: Some(name), span: file.span(start..start + 2) });
    }
}

/// The text with what its library puts around it, and with the macros and instances that the call names.
fn as_compiled(text: &Text, span: Span, options: &mut BuildOptions) -> Rewrite {
    let (compiler, arguments): (String, Vec<Item>) = text.compiled_by.take().unwrap_or_default();
    let strings = |key| {
        let values = keyed(&arguments, key).map(Value::each).unwrap_or_default();
        values.into_iter().filter_map(|value| if let Value::Text(text) = value { Some(&text.content) } else { None })
    };
    let is_false =
        |value: &Value| value.as_real() == Some(0.0) || matches!(value, Value::Unknown(it) if &**it == "False");
    let (before, after) = match &*compiler {
        "load_inline" => ("#include <torch/types.h>\n", "\n"),
        "SourceModule" | "DynamicSourceModule" if keyed(&arguments, "no_extern_c").is_none_or(is_false) => {
            ("extern \"C\" {\n", "\n}\n")
        }
        _ => ("", "\n"),
    };
    let mut program = Rewrite::default();
    for option in strings("options").chain(strings("extra_cuda_cflags")) {
        options.fast_relaxed_math |= option.text.ends_with("-use_fast_math");
        let Some(definition) = option.text.strip_prefix("-D") else { continue };
        let name = definition.split('=').next().unwrap_or_default();
        // The user's own `-D` wins.
        program.replace(&format!("#ifndef {name}\n#define {name} "), option.origin_of(0..option.text.len()));
        match name == definition {
            true => program.replace("1", span),
            false => program.extend_from(option, "-D=".len() + name.len()..option.text.len()),
        }
        program.replace("\n#endif\n", span);
    }
    program.replace(before, span);
    program.extend_from(&text.content, 0..text.as_str().len());
    let end = text.content.origin_of(text.as_str().len().saturating_sub(1)..text.as_str().len());
    program.replace(after, end);
    for instance in
        strings("name_expressions").filter(|instance| instance.text.contains('<') && !instance.text.contains(GAP))
    {
        program.replace("__clscope_instantiate(", span);
        program.extend_from(instance, 0..instance.text.len());
        program.replace(");\n", span);
    }
    program
}

/// An error for each value that the text lacks.
fn gaps(program: &Rewrite) -> Vec<Diagnostic> {
    let (marks, mut seen) = (Vec::from_iter(program.text.match_indices(GAP).map(|(at, _)| at)), FxHashSet::default());
    let gaps = marks.chunks_exact(2).map(|ends| (&program.text[ends[0] + GAP.len_utf8()..ends[1]], ends[0]..ends[1]));
    let firsts = gaps.filter(|(name, _)| seen.insert(*name));
    firsts.map(|(name, bytes)| embedded::no_value(name, program.origin_of(bytes))).collect()
}
