//! The IR's text before and after each pass, taken from the real pipelines.
//!
//! `snapshots/PASS.cl` (or `.cu` or `.wgsl`) has a kernel `k`, and `snapshots/PASS.ir` shows the first change that the pass of
//! that name makes to `k`. `UPDATE_EXPECT=1` writes the `.ir` files.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clscope::compiler::ir::{TracedPass, trace_passes};
use clscope::compiler::wgsl_out::{self, ArgumentFacts, Capabilities, MemoryFacts, Specialization, SubGroupSupport};
use clscope::compiler::{Compilation, Input, compile};
use clscope::device::Profile;
use clscope::report::{InspectOptions, inspect};
use expect_test::expect_file;

const OPTIONS: &str = "-cl-std=CL3.0";
/// Lines that are nested deeper than this many regions are left out.
const MAX_SHOWN_DEPTH: usize = 6;
/// The passes that only a large launch gets, or that do nothing to a small one.
const FOR_LARGE_LAUNCHES: [&str; 8] = [
    "bind_known_values",
    "estimate_doubles",
    "fold_groups",
    "free_private_arrays",
    "gather_addends",
    "share_words",
    "unroll_fully",
    "use_textures",
];

fn compile_source(source: &str) -> Compilation {
    let input = Input::new(source);
    let options = if source.contains("kernel void") { OPTIONS } else { "" };
    let compilation = compile(&Input { options, ..input }, &Profile::model("simulator").unwrap().target());
    assert!(compilation.module.is_some(), "{:?}", compilation.diagnostics);
    compilation
}

fn translate(source: &str, pass: &str) {
    let mut specialization = Specialization { local_size: Some([64, 1, 1]), zero_offset: true, ..Default::default() };
    if pass == "share_buffers" {
        let within_the_first = MemoryFacts { shares_with: Some(0), has_offset: true, ..Default::default() };
        specialization.arguments = vec![ArgumentFacts::Unknown, ArgumentFacts::Memory(within_the_first)];
    }
    if FOR_LARGE_LAUNCHES.contains(&pass) {
        let image = MemoryFacts { is_filterable: pass == "use_textures", ..Default::default() };
        specialization.arguments = vec![ArgumentFacts::Memory(image)];
        specialization.known.arguments = vec![None, (pass == "bind_known_values").then_some(3)];
        (specialization.is_large, specialization.is_folded) = (true, pass == "fold_groups");
    }
    let capabilities = Capabilities { sub_groups: SubGroupSupport::Parts, ..Default::default() };
    wgsl_out::translate(&compile_source(source).module.unwrap(), 0, &specialization, &capabilities).unwrap();
}

fn report(source: &str) {
    let options = InspectOptions { options: Some(OPTIONS.to_owned()), ..Default::default() };
    inspect(source.as_bytes(), &Profile::model("amd-gfx1030").unwrap(), &options, &|_: &str| None).unwrap();
}

fn check(source: &str) {
    if source.contains("k(global int *out, int n)") {
        crate::interpret(compile_source(source));
    }
}

fn first_change(source: &str, pass: &str) -> TracedPass {
    let pipelines: [&dyn Fn(); 4] =
        [&|| drop(compile_source(source)), &|| translate(source, pass), &|| report(source), &|| check(source)];
    let changes_the_kernel =
        |run: &TracedPass| run.name == pass && run.before != run.after && run.before.contains("fn k(");
    let change = pipelines.into_iter().flat_map(trace_passes).find(changes_the_kernel);
    change.unwrap_or_else(|| panic!("no pass named `{pass}` changes this kernel:\n{source}"))
}

/// Leaves out the bodies of the built-in library's functions, and the middle of a deep nest.
fn abridged(ir: &str, source: &str) -> String {
    let mut lines = Vec::new();
    let mut is_in_library = false;
    for line in ir.lines() {
        if let Some(header) = line.strip_prefix("fn ") {
            let name = header.split('(').next().unwrap();
            is_in_library = !source.contains(name) && !name.starts_with('k');
        }
        let depth = (line.len() - line.trim_start().len()) / 2;
        let is_hidden = depth > MAX_SHOWN_DEPTH || is_in_library && depth > 0;
        if !is_hidden {
            lines.push(line.to_owned());
        } else if !lines.last().is_some_and(|last| last.ends_with("...")) {
            lines.push(format!("{}...", "  ".repeat(depth)));
        }
    }
    lines.join("\n")
}

/// Each pass's name, with the path of its source.
fn sources() -> Vec<(String, PathBuf)> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/passes/snapshots")).unwrap();
    let paths = folder.map(|entry| entry.unwrap().path()).filter(|path| path.extension().unwrap() != "ir");
    paths.map(|path| (path.file_stem().unwrap().to_str().unwrap().to_owned(), path)).collect()
}

#[test]
fn each_pass_makes_the_change_in_its_snapshot() {
    for (pass, path) in sources() {
        let source = std::fs::read_to_string(&path).unwrap();
        let TracedPass { before, after, .. } = first_change(&source, &pass);
        let text = format!("// before\n{}\n\n// after\n{}\n", abridged(&before, &source), abridged(&after, &source));
        expect_file![path.with_extension("ir")].assert_eq(&text);
    }
}

#[test]
fn every_pass_of_every_pipeline_has_a_snapshot() {
    let source = "kernel void k(global int *out, int n) {
        for (int i = 0; i < n; i++) barrier(CLK_LOCAL_MEM_FENCE);
        if (get_global_id(0) > 0) goto end;
        out[0] = n * 0.1;
        end:;
    }";
    let runs = trace_passes(|| {
        translate(source, "");
        translate(source, "fold_groups");
        report(source);
        check(source);
        compile_source("@compute @workgroup_size(1) fn k() {}");
    });
    let passes: BTreeSet<String> = runs.iter().map(|run| run.name.to_owned()).collect();
    assert_eq!(passes, sources().into_iter().map(|(pass, _)| pass).collect());
}
