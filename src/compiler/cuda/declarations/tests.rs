//! The front end checks only what a kernel uses, so a fault in the headers could stay unseen.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{declared_name, read, words};
use crate::cuda::toolkit;
use crate::diagnostic::build_log;
use crate::{Input, Target, compile};

const INCLUDES: &str = "hip/hip_runtime.h torch/extension.h mma.h cooperative_groups.h curand_kernel.h helper_math.h";

/// Each of the toolkit's declarations, after the namespaces that it opens.
fn declarations() -> Vec<(String, String)> {
    let split = |(text, ()): (String, ())| {
        let mut rest = &text[..];
        while let Some((name, inner)) = rest.strip_prefix("namespace ").and_then(|it| it.split_once(" { "))
            && !name.contains(' ')
        {
            rest = inner;
        }
        (text[..text.len() - rest.len()].to_owned(), rest.to_owned())
    };
    // That file is for host code, and `tests/cxx` runs it.
    let of_host = read(include_str!("../headers/language.cuh"), Vec::new());
    let all = toolkit::index(|_| ()).declarations.into_iter();
    all.filter(|(text, ())| of_host.iter().all(|other| other.text != *text)).map(split).collect()
}

fn is_plain_function(text: &str) -> bool {
    let is_other = |word| matches!(word, "template" | "struct" | "enum" | "namespace" | "__attribute__");
    text.contains(") {") && !words(text).next().is_none_or(is_other)
}

#[test]
fn every_plain_function_compiles() {
    let mut source: String = INCLUDES.split(' ').map(|path| format!("#include <{path}>\n")).collect();
    // With no kernel, each `__device__` function is checked.
    for (number, (namespaces, text)) in declarations().iter().filter(|it| is_plain_function(&it.1)).enumerate() {
        let (head, rest) = text.split_at(text.find('(').unwrap());
        let result = &head[..head.rfind(declared_name(text)).unwrap()];
        source += &format!("{namespaces} __device__ {result} copy_{number}{rest}\n");
    }
    assert!(source.contains("copy_1000("));
    let target = Target::PLAIN;
    let compilation = compile(&Input { file_name: "all.cu", options: "-w", ..Input::new(&source) }, &target);
    assert!(compilation.module.is_some(), "{}", build_log(&compilation.located_diagnostics()));
}

fn read_all(folder: &Path, text: &mut String) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() { read_all(&path, text) } else { text.push_str(&std::fs::read_to_string(path).unwrap()) }
    }
}

/// A template or a method can be checked only through a use. This goes by names, so it cannot tell overloads apart.
#[test]
fn every_template_and_method_is_named_by_a_test_or_by_other_code() {
    let mut tests = String::new();
    for folder in ["cuda", "cxx", "fixtures/library"] {
        read_all(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests").join(folder), &mut tests);
    }
    let (declarations, tested) = (declarations(), FxHashSet::from_iter(words(&tests)));
    // The times that a name occurs, less those that it is defined.
    let (mut uses, mut defined) = (FxHashMap::<&str, i32>::default(), Vec::new());
    for (_, text) in &declarations {
        words(text).for_each(|word| *uses.entry(word).or_default() += 1);
        let is_class =
            text.lines().take(2).any(|line| line.contains("struct ") || line.ends_with('{') && !line.contains('('));
        let is_member = |line: &&str| {
            line.starts_with("  ") && !line.starts_with("   ") && line.contains(") ") && line.contains('{')
        };
        let own = text.starts_with("template").then_some(&text[..]);
        for name in
            text.lines().skip(1).filter(|_| is_class).filter(is_member).map(str::trim).chain(own).map(declared_name)
        {
            *uses.entry(name).or_default() -= 1;
            defined.push(name);
        }
    }
    let is_internal = |name: &str| name.starts_with("__clscope_") || name == "__scalar";
    defined.retain(|name| uses[name] <= 0 && !tested.contains(name) && !is_internal(name) && *name != "operator");
    defined.dedup();
    assert!(defined.is_empty(), "no test uses {defined:?}");
}
