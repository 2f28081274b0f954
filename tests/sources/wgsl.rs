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
        let compilation = compile(&Input::new(&std::fs::read_to_string(&path).unwrap()), &target());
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
          picture: texture_storage_2d<rgba8unorm,write> const=false
          photo: texture_2d_array<f32> const=false
          filtering: sampler const=false
    "#]]
    .assert_eq(&text);
}

#[test]
fn subgroups_may_be_enabled_anywhere_in_a_list() {
    let kernel = "@compute @workgroup_size(8) fn main(@builtin(subgroup_size) size: u32) { _ = subgroupElect(); }";
    for directive in [
        "enable subgroups;",
        "enable f16, subgroups;",
        "/* /* é */ */ enable subgroups , f16;",
        "enable f16;enable subgroups,;",
    ] {
        assert_eq!(messages(&build(&format!("{directive}\n{kernel}"), "")), "", "{directive}");
    }
    expect![[r#"
        1:46 Warning: browsers need `enable subgroups;` at the top of the file
    "#]]
    .assert_eq(&messages(&build(kernel, "")));
}

#[test]
fn points_at_mistakes() {
    let with_override = "override N: u32;\n@compute @workgroup_size(N) fn main() {}";
    let cases = [
        (with_body("out[0] = 1u"), ""),
        (with_body("out[0] = missing;"), ""),
        (with_body("var x = 1.5f; out[0] = out[1] * x;"), ""),
        (with_body("var x = 1.5f; out[0] = x;"), ""),
        (with_body("out[0] = out[1] > 0 ? 1 : 2;"), ""),
        (with_body("let x = 1; x = 2;"), ""),
        (with_body("var huge: array<f32, 100000000>;"), ""),
        (with_body(""), "-DN=1"),
        (with_override.to_owned(), ""),
        (with_override.to_owned(), "-DN=-1"),
        (with_override.to_owned(), "-DN=0"),
        ("fn helper() {}".to_owned(), ""),
        ("@fragment fn draw() {}".to_owned(), ""),
        ("kernel void k() {}".to_owned(), ""),
    ];
    expect![[r#"
        4:1 Error: expected `;`, found "}"
        3:10 Error: no definition in scope for identifier: `missing`
        3:15 Error: automatic conversions cannot convert elements of `f32` to `u32` [a value with elements of type u32 is required here]
        3:15 Error: automatic conversions cannot convert elements of `f32` to `u32` [a value with elements of type u32 is required here]
        3:21 Error: expected `;`, found "?" [WGSL has no `?:`: use `select(if_false, if_true, condition)`]
        3:12 Error: invalid left-hand side of assignment [consider declaring `x` with `var` instead of `let`]
        3:1 Error: this is too large: the limit is 16 MiB [put it in a storage buffer]
        1:1 Warning: the shader has no override named 'N', so that option does nothing
        1:1 Error: the override 'N' has no value [give it one with -D N=VALUE]
        1:1 Error: -D N=-1 is not a value of this override's type
        1:1 Error: the overrides' values make the shader invalid: workgroup_size override isn't strictly positive
        1:1 Error: no kernel found: no function is marked `@compute` [to make a function a kernel, write `@compute @workgroup_size(64)` before it]
        1:1 Error: no kernel found: this shader draws, and only `@compute` entry points are kernels
        1:1 Error: this looks like OpenCL C, not WGSL [choose that language, or name the file .cl]
        1:1 Error: expected global item (`struct`, `const`, `var`, `alias`, `fn`, `diagnostic`, `enable`, `requires`, `;`) or the end of the file, found "kernel"
    "#]].assert_eq(&cases.map(|(source, options)| messages(&build(&source, options))).concat());
}

#[test]
fn the_limits_see_what_follows_every_kind_of_line_break() {
    for line_break in ['\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'] {
        let body = format!("// A comment.{line_break}out[0] = out[1]{};", " + out[1]".repeat(300));
        assert!(messages(&build(&with_body(&body), "")).contains("the limit is 256"), "{line_break:?}");
    }
}

#[test]
fn refuses_nesting_that_would_overflow_the_stack() {
    let bodies = [
        format!("out[0] = 1u{};", " + out[1]".repeat(20_000)),
        format!("out[0] = {}1u{};", "(".repeat(20_000), ")".repeat(20_000)),
        format!("if out[0] == 0 {{}}{}", " else if out[0] == 1 {}".repeat(20_000)),
    ];
    for body in bodies {
        assert!(messages(&build(&with_body(&body), "")).contains("the limit is 256"));
    }
    assert_eq!(messages(&build(&with_body(&"if out[0] == 1 { out[1] += 1; } else {}".repeat(300)), "")), "");
}

#[test]
fn a_kernel_that_lacks_an_override_is_left_out() {
    let source = "override A: u32;\n@compute @workgroup_size(1) fn k() {}\n@compute @workgroup_size(A) fn j() {}";
    let compilation = build(source, "");
    expect![[r#"
        1:1 Warning: kernel 'j' is not built: the override 'A' has no value [give it one with -D A=VALUE]
    "#]]
    .assert_eq(&messages(&compilation));
    assert_eq!(compilation.module.unwrap().kernels.len(), 1);
}

#[test]
fn pointer_parameters_keep_their_rules() {
    let said = |parameter: &str, argument: &str| {
        let body = with_body(&format!("var own = 0u; f({argument});"));
        let source = format!("requires unrestricted_pointer_parameters;\nfn f(p: {parameter}) {{ *p = 1; }}\n{body}");
        messages(&build(&source, ""))
    };
    assert_eq!(said("ptr<storage, u32, read_write>", "&out[0]"), "");
    for (parameter, argument) in [
        ("ptr<workgroup, u32>", "&own"),
        ("ptr<workgroup, u32>", "&out[0]"),
        ("ptr<workgroup, u32>", "own"),
        ("ptr<storage, i32, read_write>", "&out[0]"),
    ] {
        let said = said(parameter, argument);
        assert!(said.starts_with("5:") && said.contains("`ptr<") && !said.contains("StorageAccess"), "{said}");
    }
    let writes_read_only = format!("fn f(p: ptr<storage, u32>) {{ *p = 1; }}\n{}", with_body(""));
    assert!(messages(&build(&writes_read_only, "")).contains("Error: "));
}
