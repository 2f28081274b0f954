//! The WGSL checker: its verdicts, its explanations, and pipeline creation.

use clscope_compiler::diagnostic::{Diagnostic, Missing, Severity};
use clscope_compiler::source::SourceMap;
use clscope_compiler::wgsl::{self, tree::Module, tree::OverrideId};
use expect_test::expect;
use naga::valid::{Capabilities, ValidationFlags, Validator};

const KERNEL: &str = "@compute @workgroup_size(4) fn k(@builtin(local_invocation_index) i: u32) ";

fn check(source: &str, wgpu_extensions: bool) -> (Option<Module>, Vec<Diagnostic>) {
    let mut diagnostics = Vec::new();
    (wgsl::check(SourceMap::default().add("k.wgsl", source), wgpu_extensions, &mut diagnostics), diagnostics)
}

/// Each diagnostic and note with its line and the text that it points at.
fn explained(source: &str) -> String {
    let mut sources = SourceMap::default();
    sources.add("k.wgsl", source);
    let at = |span| format!("{} `{}`", sources.locate(span).unwrap().line, sources.text(span));
    let mut text = String::new();
    for diagnostic in check(source, false).1 {
        text += &format!("{}: {}\n", at(diagnostic.span), diagnostic.message);
        text.extend(diagnostic.notes.iter().map(|(span, note)| format!("  {}: {note}\n", at(*span))));
        text.extend(diagnostic.hint.map(|hint| format!("  hint: {hint}\n")));
    }
    text
}

fn naga_accepts(source: &str) -> bool {
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    naga::front::wgsl::parse_str(source).is_ok_and(|module| validator.validate(&module).is_ok())
}

#[test]
fn each_rule_has_its_verdict_and_one_message() {
    let mut wrong = Vec::new();
    for line in include_str!("verdicts.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (expected, shader) = line.split_once(" :: ").unwrap();
        let (verdict, words) = expected.split_once(' ').unwrap_or((expected, ""));
        let source = if shader.starts_with('{') { format!("{KERNEL}{shader}") } else { shader.into() };
        let ((module, diagnostics), text) = (check(&source, false), explained(&source));
        let says = |severity| matches!(&diagnostics[..], [only] if only.severity == severity) && text.contains(words);
        let with_option = check(&source, true);
        let holds = match verdict {
            "valid" => diagnostics.is_empty() && naga_accepts(&source),
            "firefox" => says(Severity::Note) && !naga_accepts(&source),
            "wgpu" => {
                let warns = matches!(&with_option.1[..], [only] if only.severity == Severity::Warning);
                says(Severity::Error) && text.contains("-wgpu-extensions") && with_option.0.is_some() && warns
            }
            _ => says(Severity::Error) && with_option.0.is_none(),
        };
        if !holds || module.is_some() != matches!(verdict, "valid" | "firefox") {
            wrong.push(format!("{line}\n{text}naga accepts it: {}", naga_accepts(&source)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn a_barrier_is_traced_to_the_value_to_blame() {
    let source = "fn sync() { workgroupBarrier(); }
        @compute @workgroup_size(64)
        fn main(@builtin(global_invocation_id) id: vec3u) {
            let row = id.x / 8;
            if row >= 100 { return; }
            sync();
        }";
    expect![[r#"
        1 `workgroupBarrier()`: workgroupBarrier must be in uniform control flow, but only some invocations of the workgroup may reach it; -wgpu-extensions accepts this, as wgpu does
          6 `sync()`: it is reached through this call of 'sync'
          5 `row >= 100`: some invocations leave early here, because this is not uniform
          4 `row`: 'row' stops being uniform here
          3 `id`: global_invocation_id differs between invocations
          hint: do not leave early: put the other work under an `if`, and let every invocation make the call
    "#]].assert_eq(&explained(source));
}

#[test]
fn every_mistake_is_reported_once() {
    let source = "struct Body { mass: f32; }
        const SCALE = LENGTH * 2;
        fn broken() { let a = (1 + ; let b = 2 3; }
        fn heavier(body: Body) -> f32 { return body.mass * SCALE; }
        @compute @workgroup_size(64)
        fn main(@builtin(local_invocation_index) i: u32) {
            let half = i * 0.5
            broken();
            var sum: flaot = half + f32(LENGTH);
            sum += half;
            if i { return; }
        }";
    expect![[r#"
        1 `;`: expected ',' or '}', found ';'
        2 `LENGTH`: 'LENGTH' is not declared
        3 `;`: expected a value, found ';'
        3 `3`: expected ';', found '3'
        7 `i * 0.5`: '*' does not apply to u32 and abstract-float
          hint: WGSL converts nothing implicitly: write `f32(x)`, `i32(x)` or `u32(x)`
        7 `0.5`: expected ';' after this
        9 `flaot`: 'flaot' is not declared
        11 `i`: a condition needs bool, but this is u32
          hint: compare it, as in `x != 0`
    "#]]
    .assert_eq(&explained(source));
}

#[test]
fn a_fragment_names_all_that_it_lacks() {
    let (_, diagnostics) = check("var<workgroup> t: array<Item, SIZE>; fn f() { _ = load(params.n + SIZE); }", false);
    let missing: Vec<_> = diagnostics.into_iter().map(|it| it.missing).collect();
    assert_eq!(missing, ["Item", "SIZE", "load", "params"].map(|name| Some(Missing::Macro(name.into()))));
}

#[test]
fn overrides_are_evaluated_for_one_entry_point() {
    let source = "override width: u32; override height = 64 / width; override other: f32;
        var<workgroup> tile: array<vec3f, width * height>;
        @compute @workgroup_size(width, height) fn main() { tile[40] = vec3f(); _ = width == 8 || 1 / (width - 8) > 0; }";
    let module = check(source, false).0.unwrap();
    let specialize = |width: Option<f64>| {
        let given = [width.and_then(|width| module.override_value(OverrideId(0), width))];
        module.specialize(&module.entry_points[0], &given).map_err(|errors| errors[0].message.clone())
    };
    let pipeline = specialize(Some(8.0)).unwrap();
    assert_eq!((pipeline.workgroup_size, pipeline.size(&module, module.variables[0].ty)), ([8, 8, 1], 1024));
    for (width, words) in [(None, "'width' has no value"), (Some(0.0), "divides by zero"), (Some(33.0), "index 40")] {
        assert!(specialize(width).unwrap_err().contains(words), "{words}");
    }
}

/// Each is at Tint's limit with the first count, and past it with the second.
#[test]
fn nesting_is_accepted_up_to_the_limits() {
    type Shader = fn(usize) -> String;
    let shapes: [(Shader, usize, usize); 4] = [
        (|n| format!("{{ _ = {}i; }}", "i + ".repeat(n)), 511, 512),
        (|n| format!("{{ _ = {}i{}; }}", "abs(".repeat(n), ")".repeat(n)), 120, 130),
        (|n| format!("{{ {}{} }}", "if i > 0 {".repeat(n), "}".repeat(n)), 63, 64),
        (|n| format!("{{ if i > 0 {{}} {} }}", "else if i > 0 {}".repeat(n)), 124, 125),
    ];
    for (shape, most, too_many) in shapes {
        assert!(check(&format!("{KERNEL}{}", shape(most)), false).0.is_some(), "{most}");
        for count in [too_many, 20_000] {
            let (_, diagnostics) = check(&format!("{KERNEL}{}", shape(count)), false);
            assert!(matches!(&diagnostics[..], [only] if only.message.contains("the limit is")), "{diagnostics:?}");
        }
    }
}

#[test]
fn constants_that_double_at_each_step_share_their_parts() {
    let steps: String =
        (1..28).map(|n| format!("const a{n} = array(a{0}, a{0}); struct S{n} {{ a: S{0}, b: S{0} }}", n - 1)).collect();
    let source = format!("const a0 = 1; alias S0 = u32; {steps} {KERNEL}{{ _ = a27[i]; _ = S27(); }}");
    assert_eq!(check(&source, false).1, []);
}
