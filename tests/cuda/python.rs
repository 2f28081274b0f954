//! CUDA in the strings of Python. The sizes that are expected are what Python's own formatting gives.

use serde_json::{Value, json};

use super::{assert_has, launch, report};

fn read(script: &str, options: &str) -> Value {
    report(script, "nvidia-sm90", json!({ "fileName": "script.py", "options": options }))
}

/// `KERNEL(size)END` stands for the text of a kernel with that many bytes of shared memory.
fn spelt(script: &str) -> String {
    script.replace("KERNEL(", "__global__ void k() { __shared__ char s[").replace(")END", "]; s[threadIdx.x] = 0; }")
}

#[track_caller]
fn shared_bytes(script: &str, options: &str) -> Value {
    let found = read(&spelt(script), options);
    assert_eq!(found["diagnostics"], json!([]), "{script}");
    found["kernels"][0]["localMemory"]["static"].clone()
}

#[test]
fn strings_are_put_together_as_python_would() {
    let doubled = "__global__ void k() {{ __shared__ char s[SIZE]; s[threadIdx.x] = 0; }}";
    let cases = [
        (r#"a = "// \x41\nKERNEL(\063)END""#.to_owned(), 3),
        (r"a = r'''KERNEL(sizeof '\n' + 4)END'''".to_owned(), 5),
        ("a = ('#define N 3\\n'  # one\n  'KERNEL(N)END')".to_owned(), 3),
        ("head = '#define N 4\\n'\nhead += 'KERNEL(N * '\na = head + str(2 ** 3) + ')END'".to_owned(), 32),
        ("w, h = 4, 0x10\na = 'KERNEL(%d * %s %% 50)END' % (w, h // 2 << 1)".to_owned(), 14),
        ("t = 'KERNEL(%(n)d)END'\nn = 7\ncode = t % {'n': n + 1}".to_owned(), 8),
        ("n = 9\na = 'KERNEL(%(n)d)END' % locals()".to_owned(), 9),
        ("a = string.Template('KERNEL($n + ${n})END').substitute(n=5)".to_owned(), 10),
        ("a = Template('KERNEL({{ n }})END').render(**dict(n=6))".to_owned(), 6),
        ("a = 'KERNEL(WIDTH)END'.replace('WIDTH', str(11))".to_owned(), 11),
        ("a = '\\n'.join(['#define N 12', textwrap.dedent('KERNEL(N)END').strip()])".to_owned(), 12),
        (format!("a = '{}'.format(3, n=4)", doubled.replace("SIZE", "{0} * {n}")), 12),
        (
            format!("n = 3\ndef f():\n  x = 2.56\n  return f'{}'", doubled.replace("SIZE", "int({x:.1f} * {n * 10})")),
            78,
        ),
        ("cp.RawKernel('KERNEL(N)END', 'k', options=('-DN=%d' % 13, '--use_fast_math'))".to_owned(), 13),
        ("'''A docstring: __global__ void no() {}'''\na = 'KERNEL(2)END'".to_owned(), 2),
    ];
    for (script, bytes) in cases {
        assert_eq!(shared_bytes(&script, ""), bytes, "{script}");
        assert_eq!(shared_bytes(&format!("\u{feff}{}", script.replace('\n', "\r\n")), ""), bytes, "{script}");
    }
}

#[test]
fn a_value_that_only_a_run_would_give_is_asked_for() {
    let scripts = [
        "n = 4\ndef make(n=2):\n    return 'KERNEL(%d)END' % n",
        "n = 4\nif big:\n    n = 8\na = 'KERNEL(%d)END' % n",
        "n = 4\nfor n in sizes: a = 'KERNEL(%d)END' % n",
        "n = 4 if small else 8\na = 'KERNEL(%d)END' % n",
        "a = 'KERNEL(%(n)s)END' % {'n': image.shape[0]}",
        "a = 'const int n = %(n)d; KERNEL(n)END' % settings",
    ];
    for script in scripts {
        let error = &read(&spelt(script), "")["diagnostics"][0];
        assert_eq!(error["missing"], json!({ "kind": "macro", "name": "n" }), "{script}");
        assert_eq!(error["line"], script.lines().count(), "{script}");
    }
    scripts.into_iter().for_each(|script| assert_eq!(shared_bytes(script, "-D n=24"), 24, "{script}"));
    let grown = read(&spelt("a = 'KERNEL(1'\nfor i in range(3):\n  a += '+1'\na += ')END'"), "");
    assert_eq!(grown["diagnostics"][0]["message"], "only running the script would give this value");
}

#[test]
fn each_library_compiles_its_string_in_its_own_way() {
    let symbols = |script: &str| {
        read(script, "")["kernels"].as_array().unwrap().iter().map(|it| it["symbol"].clone()).collect::<Value>()
    };
    assert_eq!(symbols("mod = SourceModule('__global__ void k(int) {}')"), json!(["k"]));
    assert_eq!(symbols("mod = SourceModule('__global__ void k(int) {}', no_extern_c=True)"), json!(["_Z1ki"]));
    let cupy = "code = 'template <class T> __global__ void k(T) {}'
names = ['k<float>', f'k<{\"int\"}>']
module = cp.RawModule(code=code, name_expressions=names)";
    assert_eq!(symbols(cupy), json!(["_Z1kIfEvT_", "_Z1kIiEvT_"]));
    let torch = "load_inline('name', '', cuda_sources=['using T = at::Half;', '__global__ void k(T *) {}'])";
    assert_eq!(symbols(torch), json!(["_Z1kPN3c104HalfE"]));
}

#[test]
fn positions_are_those_of_the_script() {
    let script =
        "import cupy\nn = 3\nk = cupy.RawKernel(f'''\n__global__ void k() {{\n  int a = {n} + oops;\n}}''', 'k')";
    // It has no name, as when it is pasted.
    let error = &report(script, "simulator", json!({}))["diagnostics"][0];
    assert_eq!((&error["line"], &error["column"]), (&json!(5), &json!(17)));
    let faulty = "import cupy\n\nk = cupy.RawKernel('''__global__ void k(int *x) {\n x[1] = 1; }''', 'k')";
    let result = launch(&json!({ "source": faulty, "grid": [1], "block": [1], "args": { "x": [0] } }), true).unwrap();
    assert_eq!((&result["findings"][0]["kind"], &result["findings"][0]["line"]), (&json!("out-of-bounds"), &json!(4)));
}

#[test]
fn a_notebook_has_a_source_for_each_string_and_each_cell_of_cuda() {
    let cell = |kind: &str, text: &str| json!({ "cell_type": kind, "source": spelt(text).split_inclusive('\n').collect::<Vec<_>>() });
    let cells = [
        cell("markdown", "a = 'KERNEL(1)END'"),
        cell("code", "!pip install cupy (it's quick\nn = 2"),
        cell("code", "first = \"KERNEL(%d)END\" % n"),
        cell("code", "%%writefile second.cu\n\nKERNEL(3)END"),
    ];
    let notebook = serde_json::to_string_pretty(&json!({ "cells": cells })).unwrap();
    let read = |options| report(&notebook, "nvidia-sm90", json!({ "fileName": "a.ipynb", "options": options }));
    assert_has(
        read("")["diagnostics"][0]["message"].as_str().unwrap(),
        &["one of 2 sources in the file: first, second.cu"],
    );
    assert_eq!(read("")["kernels"][0]["localMemory"]["static"], 2);
    assert_eq!(read("-shader=second.cu")["kernels"][0]["localMemory"]["static"], 3);
}

#[test]
fn a_script_that_is_too_much_work_is_refused() {
    let doubling = format!("a = '__global__ void k() {{}}'\n{}", "a = a + a\n".repeat(100));
    assert_has(read(&doubling, "")["diagnostics"][0]["message"].as_str().unwrap(), &["the limit is"]);
    for opener in ["(", "[", "f(", "-", "- ", "not ", "f'{"] {
        let deep = format!("b = {}1\n", opener.repeat(20_000));
        assert_eq!(
            read(&format!("a = '__global__ void k() {{}}'\n{deep}"), "")["kernelNames"],
            json!(["k"]),
            "{opener}"
        );
    }
}
