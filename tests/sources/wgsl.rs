//! What WGSL kernels compute is checked against Tint, in `tests/node/wgsl-source.test.mjs`.

use clscope::compiler::ir::verify;
use clscope::compiler::passes::{Plan, optimize};
use clscope::compiler::{Compilation, Input, Language, compile};
use expect_test::expect;

use crate::{fixtures, messages, target};

fn build(source: &str, options: &str) -> Compilation {
    compile(&Input { options, file_name: "kernel.wgsl", ..Input::new(source) }, &target())
}

fn with_body(body: &str) -> String {
    format!(
        "@group(0) @binding(0) var<storage, read_write> out: array<u32>;\n@compute @workgroup_size(1) fn main() {{\n{body}\n}}"
    )
}

#[test]
fn every_fixture_gives_valid_ir() {
    for path in fixtures("wgsl", "wgsl") {
        let mut compilation = compile(&Input::new(&std::fs::read_to_string(&path).unwrap()), &target());
        compilation.diagnostics.retain(|diagnostic| !diagnostic.message.starts_with("Firefox"));
        assert_eq!(
            (compilation.language, messages(&compilation)),
            (Language::Wgsl, String::new()),
            "{}",
            path.display()
        );
        let mut module = compilation.module.unwrap();
        verify(&module).unwrap();
        optimize(&mut module, &Plan::for_wgsl(None)).unwrap();
        verify(&module).unwrap();
    }
}

#[test]
fn a_kernel_has_the_bindings_and_memory_that_it_uses() {
    let source = "
        struct Settings { scale: f32 }
        @group(1) @binding(0) var<storage, read_write> sums: array<atomic<u32>>;
        @group(0) @binding(5) var<storage> points: array<vec3f>;
        @group(0) @binding(2) var<uniform> settings: Settings;
        @group(0) @binding(3) var<storage> unused: u32;
        @group(2) @binding(0) var picture: texture_storage_2d<rgba8unorm, write>;
        @group(2) @binding(1) var photo: texture_2d_array<f32>;
        @group(2) @binding(2) var filtering: sampler;
        @id(7) override WIDTH: u32 = 8;
        override UNSET: f32;
        var<workgroup> tile: array<vec3f, WIDTH * 2>;
        fn fill() { tile[0] = points[0] * settings.scale; }
        @compute @workgroup_size(WIDTH, 2) fn first() { fill(); atomicAdd(&sums[0], 1u); }
        @fragment fn draw() -> @location(0) vec4f { return vec4f(UNSET); }
        @compute @workgroup_size(64) fn second() {
            _ = &unused;
            let color = textureSampleLevel(photo, filtering, vec2f(), 1, 0) + textureLoad(photo, vec2u(), 0, 0);
            textureStore(picture, textureDimensions(photo), color + textureGather(0, photo, filtering, vec2f(), 0));
        }";
    let compilation = build(source, "-DWIDTH=16u");
    assert_eq!(messages(&compilation), "");
    assert_eq!(compilation.overrides, [("7".to_owned(), 16.0)]);
    let module = compilation.module.unwrap();
    verify(&module).unwrap();
    let mut text = String::new();
    for kernel in &module.kernels {
        let bytes: u32 = kernel.local_variables.iter().map(|&id| module.global(id).size).sum();
        text += &format!("{} {:?} {bytes}\n", kernel.name, kernel.required_work_group_size.unwrap());
        for argument in &kernel.arguments {
            text += &format!("  {}: {} const={}\n", argument.name, argument.type_name, argument.qualifiers.is_const);
        }
    }
    expect![[r#"
        first [16, 2, 1] 512
          settings: Settings const=true
          points: array<vec3<f32>> const=true
          sums: array<atomic<u32>> const=false
        second [64, 1, 1] 0
          unused: u32 const=true
          picture: texture_storage_2d<rgba8unorm, write> const=false
          photo: texture_2d_array<f32> const=false
          filtering: sampler const=false
    "#]]
    .assert_eq(&text);
}

#[test]
fn points_at_mistakes() {
    let with_override = "override N: u32;\n@compute @workgroup_size(N) fn main() {}";
    let cases = [
        (with_body("var huge: array<array<f32, 60000>, 1000>;"), ""),
        (with_body(""), "-DN=1"),
        (with_override.to_owned(), ""),
        (with_override.to_owned(), "-DN=-1"),
        (with_override.to_owned(), "-DN=0"),
        ("fn helper() {}".to_owned(), ""),
        ("@fragment fn draw() {}".to_owned(), ""),
        ("kernel void k() {}".to_owned(), ""),
    ];
    expect![[r#"
        3:5 Error: this is too large: the limit is 16 MiB [put it in a storage buffer]
        1:1 Warning: the shader has no override named 'N', so that option does nothing
        1:10 Error: the override 'N' has no value [give it one with -D N=VALUE]
        1:10 Error: -D N=-1 is not a value of this override's type, u32
        2:26 Error: with these values of the overrides, this is 0, and a size must be at least 1
        1:1 Error: no kernel found: no function is marked `@compute` [to make a function a kernel, write `@compute @workgroup_size(64)` before it]
        1:1 Error: no kernel found: this shader draws, and only `@compute` entry points are kernels
        1:1 Error: this looks like OpenCL C, not WGSL [choose that language, or name the file .cl]
        1:1 Error: expected a declaration, such as 'fn', 'var', 'const' or 'struct', found 'kernel'
    "#]].assert_eq(&cases.map(|(source, options)| messages(&build(&source, options))).concat());
}

#[test]
fn the_deepest_shaders_that_the_checker_takes_are_lowered() {
    let bodies = [
        format!("out[0] = 1u{};", " + out[1]".repeat(500)),
        format!("out[0] = {}1u{};", "out[".repeat(100), "]".repeat(100)),
        format!("if out[0] == 0 {{}}{}", " else if out[0] == 1 {}".repeat(120)),
        format!("{}out[0] = 1;{}", "while out[1] > 0 {".repeat(60), "}".repeat(60)),
    ];
    for body in bodies {
        assert_eq!(messages(&build(&with_body(&body), "")), "");
    }
}

#[test]
fn webgpu_is_given_initialisers_in_loops_and_a_uniform_for_an_immediate() {
    let body = "var once: u32; loop { var each: vec2<u32>; out[0] = once + each.x + f(&k); break; }";
    let source = format!("requires immediate_address_space;\nvar <immediate> k: u32;\n{HELPER}\n{}", with_body(body));
    const HELPER: &str = "fn f(p: ptr<immediate, u32>) -> u32 { return *p; }";
    let compilation = build(&source, "");
    let (edits, file) = (&compilation.web_text, compilation.wgsl());
    let text = edits.of(file);
    expect![[r#"

        @group(0) @binding(1) var<uniform> k: u32;
        fn f(p: ptr<uniform, u32>) -> u32 { return *p; }
        @group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @compute @workgroup_size(1) fn main() {
        var once: u32; loop { var each: vec2<u32> = vec2<u32>(); out[0] = once + each.x + f(&k); break; }
        }"#]]
    .assert_eq(&text);
    let place = edits.span_at(file, text.find("break").unwrap() as u32);
    assert_eq!((place.start - file.base) as usize, source.find("break").unwrap());
}

#[test]
fn a_kernel_that_lacks_an_override_is_left_out() {
    let source = "override A: u32;\n@compute @workgroup_size(1) fn k() {}\n@compute @workgroup_size(A) fn j() {}";
    let compilation = build(source, "");
    expect![[r#"
        1:10 Warning: kernel 'j' is not built: the override 'A' has no value [give it one with -D A=VALUE]
    "#]]
    .assert_eq(&messages(&compilation));
    assert_eq!(compilation.module.unwrap().kernels.len(), 1);
}

#[test]
fn given_overrides_become_the_defaults_of_the_text() {
    let source =
        "override a = 1 /* ; */ + 2; @id(7) override b: bool; override c = 0.5; override d: u32; override e = a;
        @fragment fn draw() {}";
    let compilation = build(source, "-Da=-3 -D7=true -Dc=2 -Dd=4294967295");
    let tree = compilation.checked.as_ref().unwrap();
    let text = clscope::compiler::wgsl::lower::with_defaults(tree, compilation.wgsl(), &compilation.overrides);
    let declarations = "override a: i32 = -3; @id(7) override b: bool = true; override c: f32 = 2.0; \
        override d: u32 = 4294967295; override e = a;";
    assert_eq!(text.lines().next(), Some(declarations));
    assert!(build(&text, "").diagnostics.is_empty());
}
