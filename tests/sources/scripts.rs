//! Shaders in JavaScript, TypeScript and web pages. `tests/node/wgsl-dialects.test.mjs` compares strings with Node's.

use crate::dialects::{Files, errors};

fn shader(script: &str, options: &str) -> String {
    Files(&[("a.ts", script)]).link(options)
}

#[test]
fn comments_and_regular_expressions_hide_quotes() {
    let script = "// `@compute no\n/* \"@compute no */ const r = /[`/]\\/'/g, q = a / 2; x = b / 3;\n\
        const view = <p>don't</p>; const code: string = /* wgsl */ `@compute \\`yes\\``;";
    assert_eq!(shader(script, ""), "@compute `yes`");
}

#[test]
fn a_name_means_the_declaration_in_scope() {
    let with = |rest: &str| shader(&format!("const N = 4;\n{rest}"), "");
    assert_eq!(with("function f() { const N = 8; return `@compute ${N}`; }"), "@compute 8");
    assert_eq!(with("function f(N) {}\n{ const N = 8; }\nif (N) { run(`@compute ${N}`); }"), "@compute 4");
    for unknown in [
        "function f(a, N: number = 2): string { return `@compute ${N}`; }",
        "const f = ({ N }) => `@compute ${N}`;",
        "const f = N => `@compute ${N}`;",
        "for (const N of sizes) run(`@compute ${N}`);",
        "{ const [N] = sizes; run(`@compute ${N}`); }",
        "{ let N = 1; N *= 2; run(`@compute ${N}`); }",
        "{ const N = 2 * device.limits.x; run(`@compute ${N}`); }",
    ] {
        assert!(with(unknown).ends_with("'N' has no value [N]"), "{unknown}: {}", with(unknown));
    }
}

#[test]
fn options_supply_what_only_the_running_script_knows() {
    let script = "const make = (T, half) => `${half ? 'enable f16;' : ''} // ${note}\n@compute ${this.size * 2} ${T}`;";
    assert_eq!(
        shader(script, ""),
        "a.ts:1:30: 'half' has no value [half]\na.ts:2:12: 'this.size' has no value [this.size]\n\
         a.ts:2:29: 'T' has no value [T]"
    );
    assert_eq!(shader(script, "-Dhalf=true -Dthis.size=32 -DT=vec2<f16>"), "enable f16; // @compute 64 vec2<f16>");
}

/// The expected strings are what Node gives.
#[test]
fn arrow_functions_of_one_expression_are_worked_out() {
    let with = |rest: &str| shader(&format!("const k = {{ w: 16, h: 2 * 4 }}, size = [2, 3, 4];\n{rest}"), "");
    let value = |expression: &str| with(&format!("const a = {expression}; run(`@compute ${{a}}`);"));
    assert_eq!(
        value("Object.entries(k).map(([k, v]) => `const ${k} = ${v};`).join(' ')"),
        "@compute const w = 16; const h = 8;"
    );
    assert_eq!(value("Object.keys(k).length + Object.values(k)[1]"), "@compute 10");
    assert_eq!(value("size.map((x, i) => size.map(y => x * y + i).join('+'))"), "@compute 4+6+8,7+10+13,10+14+18");
    assert_eq!(value("size.map(n => [n, 1][0] + ({ n }).n)"), "@compute 4,6,8");
    let helpers = "const product = all => all.reduce((a, b) => a * b), twice = (x: number) => 2 * x;";
    let uses = "run(`@compute ${product(size)} ${size.map(twice)} ${size.reduce((a, b) => a - b, 1)}`);";
    assert_eq!(with(&format!("{helpers} {uses}")), "@compute 24 4,6,8 -8");
    for unknown in ["size.map(x => { return x; })", "size.map(x => x * limit)", "Object.keys({ 2: 0, 1: 0 })"] {
        assert!(value(unknown).ends_with("'a' has no value [a]"), "{unknown}: {}", value(unknown));
    }
    assert!(with("const f = n => f(n + 1); run(`@compute ${f(1)}`);").ends_with("'f' has no value [f]"));
}

#[test]
fn one_of_several_shaders_is_chosen() {
    let script = "const part = `@compute a`;\nexport const whole = 'x ' + part;\nconst all = { sum: `@compute b` };\n\
        function blur() { const n = 1; return `@compute c`.replace('x', y); }\n\
        const module = device.createShaderModule({ label: 'x', code: `@compute d` });\nrun({ code: whole });";
    let found = Files(&[("a.js", script)]).compile("").embedded_shaders;
    assert_eq!(found.iter().map(|it| it.name.as_str()).collect::<Vec<_>>(), ["part", "whole", "sum", "blur", "module"]);
    assert_eq!([shader(script, ""), shader(script, "-shader=blur")], ["x @compute a", "@compute c"]);
    assert_eq!(
        shader(script, "-shader=x"),
        "a.ts:1:1: no shader is named 'x'; there are: part, whole, sum, blur, module"
    );
}

#[test]
fn a_replacement_that_is_left_out_gets_a_warning() {
    let warnings = |rest: &str| -> Vec<bool> {
        let script = format!("const code = `@compute @workgroup_size(1) fn main() {{}}`{rest}");
        let diagnostics = Files(&[("a.js", &script)]).compile("").diagnostics;
        diagnostics.iter().map(|it| it.message.starts_with("the script changes the text")).collect()
    };
    assert_eq!(warnings(".replace('(1)', '(64)');"), [true]);
    assert_eq!(warnings(";\nrun(code.replaceAll('1', n));"), [true]);
    assert_eq!(warnings(";\nrun(code, label.replace('1', n));"), [false; 0]);
}

#[test]
fn a_page_has_shaders_in_its_scripts() {
    let page = "<p>it's `</p><script id=\"one\" type=\"text/wgsl\">@compute 1</script>\n\
        <script type=module>const two = `@compute ${1 + 1}`</script>";
    let link = |options| Files(&[("index.html", page)]).link(options);
    assert_eq!([link(""), link("-shader=two")], ["@compute 1", "@compute 2"]);
}

#[test]
fn positions_are_in_the_script_even_if_it_is_pasted() {
    let script = "const helper = \"fn f() {\\n\\tlet a = nothing;\\n}\";\nconst code = `${helper}\n@compute @workgroup_size(1) fn main() {}`;";
    for name in ["a.mjs", ""] {
        let error = errors(Files(&[(name, script)]).compile("").located_diagnostics());
        assert!(error.starts_with(&format!("{name}:1:37: ")), "{error}");
    }
}

#[test]
fn strings_that_double_without_end_are_refused() {
    let doubles = (1..64).map(|n| format!("const s{n} = s{} + s{};", n - 1, n - 1)).collect::<String>();
    let error = shader(&format!("const s0 = 'x';{doubles} run(`@compute ${{s63}}`)"), "");
    assert!(error.contains("take too long to put together"), "{error}");
}

#[test]
fn a_script_with_no_kernel_gets_one_error() {
    for (name, script, marker) in [
        ("a.js", "const canvas = document.querySelector('canvas');\nfunction f(x) { return x }", "`@compute`"),
        ("a.ts", "const code = `@vertex fn main() -> @builtin(position) vec4f { return vec4f(); }`;", "`@compute`"),
        ("a.py", "import numpy as np\nx = np.zeros(3)", "`__global__`"),
    ] {
        let said = errors(Files(&[(name, script)]).compile("").located_diagnostics());
        assert!(said.lines().count() == 1 && said.contains("no kernel found") && said.ends_with(marker), "{said}");
    }
}
