//! Linking WGSL's dialects. What each construct means is taken from the tool that defines it: `cpp`, llama.cpp's
//! `pre_wgsl`, Vello, naga_oil, PlayCanvas, and WESL's specification and crate.

use clscope::compiler::diagnostic::{LocatedDiagnostic, Missing};
use clscope::compiler::options::BuildOptions;
use clscope::compiler::wgsl::link::link;
use clscope::compiler::{Compilation, Includes, Input, Language, compile};

use crate::target;

/// Paths and texts. The first is the shader.
pub struct Files<'a>(pub &'a [(&'a str, &'a str)]);

impl Includes for Files<'_> {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.0.iter().find(|(own, _)| *own == path).map(|(_, text)| text.as_bytes().to_vec())
    }

    fn list(&self, folder: &str) -> Vec<String> {
        self.0.iter().filter_map(|(path, _)| Some(path.strip_prefix(folder)?.to_owned())).collect()
    }
}

impl Files<'_> {
    fn input<'a>(&'a self, options: &'a str) -> Input<'a> {
        Input { source: self.0[0].1, file_name: self.0[0].0, language: None, options, includes: self }
    }

    pub fn compile(&self, options: &str) -> Compilation {
        compile(&self.input(options), &target())
    }

    /// The linked text with single spaces, or else the errors.
    pub fn link(&self, options: &str) -> String {
        let linked = link(&self.input(options), &BuildOptions::parse_for(Language::Wgsl, options).unwrap());
        match linked.flat {
            Some(flat) => linked.sources.files()[flat].text.split_whitespace().collect::<Vec<_>>().join(" "),
            None => errors(linked.diagnostics.iter().map(|it| it.locate(&linked.sources)).collect()),
        }
    }
}

pub fn errors(diagnostics: Vec<LocatedDiagnostic>) -> String {
    let line = |LocatedDiagnostic { file, line, column, message, missing, .. }| {
        let missing = missing
            .map(|(Missing::Header(name) | Missing::Macro(name) | Missing::Instance(name))| format!(" [{name}]"));
        format!("{file}:{line}:{column}: {message}{}", missing.unwrap_or_default())
    };
    diagnostics.into_iter().filter(LocatedDiagnostic::is_error).map(line).collect::<Vec<_>>().join("\n")
}

fn alone(source: &str, options: &str) -> String {
    Files(&[("a.wgsl", source)]).link(options)
}

#[test]
fn standard_wgsl_is_its_own_linked_text() {
    let source = "// #if {N} `x` @if\n/* /* #import */ */ override N = 1;\n@compute @workgroup_size(N) fn main() {{}}";
    for options in ["", "-DN=2"] {
        let compilation = Files(&[("a.wgsl", source)]).compile(options);
        assert!(compilation.module.is_some());
        assert_eq!((compilation.sources.files().len(), &*compilation.wgsl().text), (1, source));
    }
}

#[test]
fn directives_are_those_of_c() {
    let source = "#define TWICE(x) (2 * (x))\n#define GLUE(a, b) a##b\n#include \"b.tmpl\"\n#if defined(A) && N > 3\n\
        @id(0) override a: GLUE(vec, 4)<T> = TWICE(-NEG);\n#elif 1\nno\n#endif /* /* nested */ #else */ \nconst INT_MAX = 1;";
    let files = Files(&[("a.wgsl", source), ("inc/b.tmpl", "#pragma once\n#define NEG -1\nalias T2 = T;")]);
    assert_eq!(
        files.link("-I inc -DA -DN=4 -DT=array<f32,2>"),
        "alias T2 = array<f32,2>; @id(0) override a: vec4<array<f32,2>> = (2 * (- -1)); const INT_MAX = 1;"
    );
    assert_eq!(alone("#define ON\n#if ON\nyes\n#endif", ""), "yes");
    let modes = "#if MODE == FAST\nfast\n#else\nslow\n#endif";
    assert_eq!([alone(modes, "-DMODE=FAST"), alone(modes, "-DMODE=EXACT")], ["fast", "slow"]);
}

#[test]
fn an_option_sets_whichever_the_source_has() {
    let source = "#ifdef N\noverride N: u32;\n#endif\n@compute @workgroup_size(N, M) fn main() {}";
    let compilation = Files(&[("a.wgsl", source)]).compile("-DN=8 -DM=2 -DUNUSED");
    assert_eq!(compilation.module.unwrap().kernels[0].required_work_group_size, Some([8, 2, 1]));
    assert_eq!((compilation.overrides, compilation.diagnostics), (vec![("N".into(), 8.0)], vec![]));

    assert_eq!(alone("#ifndef N\nconst N = 1;\n#endif\nconst m = N;", "-DN=2"), "const m = 2;");
    let shadowed = "const a = N; fn f(p: S) -> u32 { let b = N + p.N; let N = N; return N; }";
    assert_eq!(alone(shadowed, "-DN=2"), "const a = 2; fn f(p: S) -> u32 { let b = 2 + p.N; let N = 2; return N; }");
    assert_eq!(alone("@if(f16) alias T = f16;", "-Df16"), "alias T = f16;");
}

#[test]
fn placeholders_are_filled_in() {
    let source = "#ifdef N\nconst N = {N}u + ${N} + #{N} + #N + {{ N }}; alias V = vec${N}f;\n#else\n{ABSENT}\n#endif";
    assert_eq!(alone(source, "-DN=3"), "const N = 3u + 3 + 3 + 3 + 3; alias V = vec3f;");
    assert_eq!(alone("#define {SIZE} 64\nconst a = {SIZE};", ""), "const a = 64;");
    assert_eq!(
        alone("const a = {A};\nconst b = ${B} + {A};", ""),
        "a.wgsl:1:11: 'A' has no value [A]\na.wgsl:2:11: 'B' has no value [B]"
    );
}

#[test]
fn vello_pastes_a_file() {
    let shader = "#import config\n#import tile\n#ifdef small\nconst small = N;\n#endif";
    let files = [
        ("shader/a.wgsl", shader),
        ("shader/shared/config.wgsl", "const N = 1; const unused = 2;"),
        ("shader/shared/tile.wgsl", "#import config\nstruct Tile { n: u32 }"),
    ];
    for options in ["-Dsmall -I shader/shared", "-Dsmall"] {
        assert_eq!(
            Files(&files).link(options),
            "const N = 1; const unused = 2; struct Tile { n: u32 } const small = N;"
        );
    }
    assert_eq!(
        Files(&files[..1]).link(""),
        "shader/a.wgsl:1:9: the module 'config' is not found [config.wgsl]\n\
         shader/a.wgsl:2:9: the module 'tile' is not found [tile.wgsl]"
    );
}

const MATHS: (&str, &str) = (
    "deep/down/x.wgsl",
    "#define_import_path lib::maths\n#import lib::absent::thing\nconst PI = 3.0; const TAU = 2 * PI;\nfn unused() { thing(); }\n\
     #if LEVEL >= 2\nconst Q = #{LEVEL};\n#else ifdef LOW\nconst Q = 0;\n#endif\nvirtual fn f() -> f32 { return PI; }",
);

#[test]
fn naga_oil_links_what_is_used() {
    let with = |shader, options| Files(&[("a.wgsl", shader), MATHS]).link(options);
    for shader in [
        "#import lib::maths::TAU\nconst a = TAU;",
        "#import lib::{\n  maths::{TAU as T, Q},\n}\nconst a = T;",
        "#import lib::maths as m\nconst a = m::TAU;",
        "#import lib::maths Q, TAU\nconst a = TAU;",
        "#import \"embedded://down/x.wgsl\"::TAU;\nconst a = TAU;",
        "const a = lib::maths::TAU;",
    ] {
        assert_eq!(with(shader, "-DLEVEL=1"), "const PI = 3.0; const TAU = 2 * PI; const a = TAU;", "{shader}");
    }
    let shader = "#import lib::maths::Q\nconst a = Q;";
    assert_eq!(with(shader, "-DLEVEL=1 -DLOW"), "const Q = 0; const a = Q;");
    assert_eq!(with("#define LEVEL 5\n#import lib::maths::Q\nconst LEVEL = Q;", ""), "const Q = 5; const LEVEL = Q;");
    assert_eq!(with(shader, ""), "deep/down/x.wgsl:5:5: 'LEVEL' has no value [LEVEL]");
    assert_eq!(with(shader, "-DLEVEL=1"), "a.wgsl:1:21: the module 'lib::maths' has no 'Q'");
    assert_eq!(
        with(
            "#import lib::maths\noverride fn maths::f() -> f32 { return -maths::f(); }\nfn g() { maths::f(); }",
            "-DLEVEL=1"
        ),
        "const PI = 3.0; fn f() -> f32 { return PI; } fn a_f() -> f32 { return -f(); } fn g() { a_f(); }"
    );
}

#[test]
fn an_import_must_close_its_braces() {
    for import in ["#import m::{a,", "#import m::{a", "#import m::a}", "import package::m::{a;"] {
        let shader = format!("const b = 1;\n{import}");
        let said = Files(&[("a.wgsl", &shader), ("m.wgsl", "#define_import_path m\nconst a = 1;")]).link("");
        assert!(said.contains("the braces of this import do not match"), "{import}: {said}");
    }
}

#[test]
fn two_files_for_one_module_are_an_error() {
    let module = |value| format!("#define_import_path m\nconst N = {value};");
    let files = [("a.wgsl", "#import m::N\nconst a = N;"), ("old/m.wgsl", &module(1)), ("new/m.wgsl", &module(2))];
    assert_eq!(Files(&files).link(""), "a.wgsl:1:12: this could be 'new/m.wgsl' or 'old/m.wgsl'");
    assert_eq!(Files(&files).link("-I old"), "const N = 1; const a = N;");
}

#[test]
fn wesl_finds_modules_by_path_and_package() {
    let shader = "import package::util::{one as uno};\nimport super::near;\nimport my_lib::deep::three;\n\
        const a = uno + near::two + three + super::super::util::four + constants::K;";
    let files = [
        ("app/src/pass/a.wesl", shader),
        ("app/Cargo.toml", "[package]\nname = \"app\""),
        ("app/src/util.wesl", "public import package::pass::near::one;\nconst four = 4;"),
        ("app/src/pass/util.wesl", "const one = -1;"),
        ("app/src/pass/near.wgsl", "enable f16; const one = 1; const two = 2; const_assert two > 1;"),
        ("vendor/x/Cargo.toml", "[package]\nname = \"my-lib\"\n[lib]\nname = \"other\""),
        ("vendor/x/src/deep.wesl", "const three = package::base::b;"),
        ("vendor/x/src/base.wesl", "const b = 3;"),
    ];
    for options in ["-DK=1+1 -I app/src -I vendor/x/src", "-DK=1+1"] {
        assert_eq!(
            Files(&files).link(options),
            "enable f16; const four = 4; const one = 1; const two = 2; const_assert two > 1; const three = b; const b = 3; \
             const a = one + two + three + four + (1+1);"
        );
    }
    let missing = Files(&files[..5]).link("");
    assert_eq!(
        missing,
        "app/src/pass/a.wesl:3:22: the module 'my_lib::deep' is not found [my_lib/deep.wesl]\n\
         app/src/pass/a.wesl:4:64: 'K' has no value [K]"
    );
}

#[test]
fn wesl_conditions_remove_each_kind_of_node() {
    let source = "@if(A) import package::absent::x;\n@if(A) enable f16;
        @if(A && !B) { const a = 1; const b = 1; } @elif(B || (A)) { const a = 2; } @else const a = 3;
        struct S { @if(A) m: array<u32, 1 << 2>, @else m: u32, @size(8) @if(B) last: u32 }
        @compute @if(false) fn gone() {}
        fn f(@if(A) p: ptr<function, u32>, q: u32) {
            @if(A) if q > 0 { } else if q < 1 { } else { } @else { let r = 1; }
            switch q { @if(A) case 1, 2: { } default: { @if(!A) (*p)++; } }
            loop { @if(A) continuing { break if true; } }
        }";
    assert_eq!(
        alone(source, "-DB -DA=0"),
        "const a = 2; struct S { m: u32, @size(8) last: u32 } \
         fn f( q: u32) { let r = 1; switch q { default: { (*p)++; } } loop { } }"
    );
    assert_eq!(alone("const a = 1;\n@else const b = 1;", ""), "a.wgsl:2:2: '@else' does not follow an '@if'");
    assert_eq!(
        alone("@if(N > 1) const a = 1;", ""),
        "a.wgsl:1:7: a condition has only names, '!', '&&', '||' and parentheses"
    );
}

#[test]
fn names_change_only_where_they_would_clash() {
    let shader = "fn hash() { let k = package::m::k; package::m::hash(); for (var i = 0; ; ) { i++; } _ = package::m::i; }\n\
        fn min() { _ = saturate(1.0); package::m::saturate(); }";
    let module = "const k = 1; const i = 1; fn hash() { _ = min(1, 2); } fn saturate() {}";
    assert_eq!(
        Files(&[("a.wesl", shader), ("m.wesl", module)]).link(""),
        "const m_k = 1; const m_i = 1; fn m_hash() { _ = min(1, 2); } fn m_saturate() {} \
         fn hash() { let k = m_k; m_hash(); for (var i = 0; ; ) { i++; } _ = m_i; } \
         fn a_min() { _ = saturate(1.0); m_saturate(); }"
    );
    let files = [("a.wesl", "override N = package::m::N;"), ("m.wesl", "override N = 1;")];
    assert_eq!(Files(&files).link(""), "m.wesl:1:10: two modules declare 'N', and the host knows each by that name");
}

#[test]
fn cycles_end() {
    let files = [
        ("a.wesl", "import package::b::{x, ring};\nconst one = 1; const c = x;\nconst d = ring;"),
        ("b.wesl", "public import package::b::ring;\nconst x = package::a::one;"),
    ];
    assert_eq!(Files(&files).link(""), "b.wesl:1:27: this import leads back to itself");
    let includes_itself = Files(&[("a.wgsl", "#include \"a.wgsl\"")]).link("");
    assert!(includes_itself.contains("nested too deeply"), "{includes_itself}");
    let large = alone(&"{A}".repeat(5000), &format!("-DA={}", "x".repeat(5000)));
    assert!(large.ends_with("too large once it is linked: the limit is 16 MiB"), "{large}");
}

#[test]
fn errors_are_in_the_users_files_with_the_users_names() {
    let shader = "#import m\n#define N 1\nfn f() {}\n@compute @workgroup_size(#{N}) fn main() { m::f(); }";
    let module = "\u{feff}#define_import_path m\n#ifdef N\nfn f() {\n  let é = #{N} + nothing;\n}\n#endif";
    for ending in ["\n", "\r\n"] {
        let (shader, module) = (shader.replace('\n', ending), module.replace('\n', ending));
        let diagnostics = Files(&[("a.wgsl", &shader), ("lib/m.wgsl", &module)]).compile("").located_diagnostics();
        let LocatedDiagnostic { file, line, column, end_column, .. } = &diagnostics[0];
        assert_eq!((file.as_str(), *line, *column, *end_column), ("lib/m.wgsl", 4, 18, 25));
    }
    let files = [("a.wesl", "fn f() { package::m::f(); }"), ("m.wesl", "fn f() { f(); }")];
    let message = errors(Files(&files).compile("").located_diagnostics());
    assert!(message.starts_with("m.wesl:1:") && message.contains("m::f") && !message.contains("m_f"), "{message}");

    let compilation = Files(&[("a.wgsl", "#define GET(i) data[i]\nfn f() { _ = GET(0); }")]).compile("");
    let error = &compilation.located_diagnostics()[0];
    assert_eq!((error.line, error.column, error.macros[0].place.as_ref().unwrap().column), (2, 14, 16));
}

#[test]
fn a_name_that_a_condition_leaves_out_is_not_asked_for() {
    let source = "#ifdef BIG\nconst N = 2;\n#endif\nfn f() { const M = 1; }\nconst a = N;\nconst b = M;";
    let diagnostics = Files(&[("a.wgsl", source)]).compile("").located_diagnostics();
    assert_eq!(diagnostics[0].notes[0].place.as_ref().unwrap().line, 2);
    assert_eq!(errors(diagnostics), "a.wgsl:5:11: 'N' is not declared\na.wgsl:6:11: 'M' is not declared [M]");
}
