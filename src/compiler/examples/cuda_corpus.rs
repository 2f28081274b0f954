//! Compares the CUDA corpus with nvcc's answers: `cuda_corpus INDEX [FILTER]`.
//!
//! `INDEX` is the file that `fetchCudaCorpus` in `scripts/lib/corpus.ts` writes. Given a `.cu` file and build options
//! instead, it prints that file's diagnostics and IR.

use std::error::Error;

use clscope_compiler::diagnostic::build_log;
use clscope_compiler::kernel::ArgumentKind;
use clscope_compiler::{Compilation, Input, Language, Target, compile};
use serde_json::{Value, json};

const EXPECTED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/corpus/nvcc.jsonl");

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (path, rest) = arguments.split_first().ok_or("usage: cuda_corpus INDEX [FILTER]")?;
    if !path.ends_with(".json") {
        let compilation = build(path, &rest.join(" "))?;
        println!("{}", build_log(&compilation.located_diagnostics()));
        compilation.module.inspect(|module| println!("{module}"));
        return Ok(());
    }
    let programs: Vec<Value> = serde_json::from_slice(&std::fs::read(path)?)?;
    let answers =
        std::fs::read_to_string(EXPECTED)?.lines().map(serde_json::from_str).collect::<Result<Vec<Value>, _>>()?;
    let (mut agreed, mut tried) = (0, 0);
    for program in programs.iter().filter(|it| rest.iter().all(|filter| text(&it["id"]).contains(filter))) {
        let answer = answers.iter().find(|it| it["id"] == program["id"]).ok_or("nvcc has no answer")?;
        let mut options = text(&program["options"]).to_owned();
        options.extend(list(&program["instantiate"]).iter().map(|name| format!(" -instantiate={name}")));
        let faults = differences(&build(text(&program["path"]), &options)?, list(&answer["kernels"]));
        (agreed, tried) = (agreed + usize::from(faults.is_empty()), tried + 1);
        faults.iter().take(3).for_each(|fault| println!("{}: {fault}", text(&program["id"])));
    }
    println!("{agreed} of {tried} programs agree with nvcc");
    Ok(())
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn build(file_name: &str, options: &str) -> Result<Compilation, Box<dyn Error>> {
    let target = Target { architecture: Some("sm_90".to_owned()), ..Target::PLAIN };
    let (source, includes) = (&std::fs::read_to_string(file_name)?, &|path: &str| std::fs::read(path).ok());
    Ok(compile(&Input { source, file_name, language: Some(Language::Cuda), options, includes }, &target))
}

fn differences(compilation: &Compilation, expected: &[Value]) -> Vec<String> {
    let Some(module) = &compilation.module else {
        let errors = compilation.diagnostics.iter().filter(|it| it.is_error());
        return errors.map(|error| build_log(&[error.locate(&compilation.sources)])).collect();
    };
    let mut ours = Vec::new();
    for kernel in &module.kernels {
        let size = |kind| if let ArgumentKind::Value(layout) = kind { layout.size } else { 8 };
        let sizes: Vec<u32> = kernel.arguments.iter().map(|argument| size(argument.kind)).collect();
        let variables = kernel.local_variables.iter().map(|&id| module.global(id)).filter(|it| it.size > 0);
        let shared = variables.fold(0_u32, |end, variable| end.next_multiple_of(variable.align) + variable.size);
        ours.push(json!([kernel.name, kernel.cuda.as_ref().map(|it| &it.symbol), sizes, shared]));
    }
    let facts = |it: &Value| json!([it["name"], it["symbol"], it["paramSizes"], it["nvidia"]["sm90"]["shared"]]);
    let theirs: Vec<Value> = expected.iter().map(facts).collect();
    let missing = theirs.iter().filter(|it| !ours.contains(it)).take(1).map(|it| format!("nvcc has {it}"));
    missing.chain(ours.iter().filter(|it| !theirs.contains(it)).take(1).map(|it| format!("  we have {it}"))).collect()
}
