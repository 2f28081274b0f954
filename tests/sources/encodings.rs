use clscope::compiler::{Input, compile};
use clscope::text::{BinaryFile, decode};

use crate::{messages, target, tokens};

const CLEAN: &str = "#define N \\\n  4 // note\nint a[N];\n";

#[test]
fn every_way_of_saving_gives_the_same_tokens() {
    let marked = format!("\u{feff}{CLEAN}");
    let with_note = |note: &[u8]| CLEAN.split("note").map(str::as_bytes).collect::<Vec<_>>().join(note);
    let files: [(&str, Vec<u8>); 10] = [
        ("UTF-8 with a mark", marked.clone().into()),
        ("UTF-16LE", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("UTF-16BE", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("Latin-1", with_note(b"caf\xe9")),
        ("a NUL at the end", format!("{CLEAN}\0").into()),
        ("Ctrl-Z at the end", format!("{CLEAN}\x1a").into()),
        ("CRLF", CLEAN.replace('\n', "\r\n").into()),
        ("CR", CLEAN.replace('\n', "\r").into()),
        ("no final newline", CLEAN.trim_end().into()),
        ("a non-breaking space", CLEAN.replace("int a", "int\u{a0}a").into()),
    ];
    for (name, bytes) in files {
        assert_eq!(tokens(&Input::new(&decode(&bytes).unwrap())), "int a [ 4 ] ;", "{name}");
    }
}

#[test]
fn a_binary_file_or_another_wide_encoding_gets_one_error() {
    let files: [(&str, Vec<u8>); 5] = [
        ("SPIR-V", b"\x03\x02\x23\x07\0\0\x01\0".into()),
        ("PNG", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR".into()),
        ("zeros", vec![0; 4096]),
        ("UTF-16 with no mark", CLEAN.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("UTF-32", format!("\u{feff}{CLEAN}").chars().flat_map(|c| u32::from(c).to_le_bytes()).collect()),
    ];
    for (name, bytes) in files {
        assert_eq!(decode(&bytes), Err(BinaryFile), "{name}");
        let compilation = compile(&Input::new(&String::from_utf8_lossy(&bytes)), &target());
        let said: Vec<&str> = compilation.diagnostics.iter().map(|diagnostic| &*diagnostic.message).collect();
        assert_eq!(said, ["this is a binary file, or text that is not saved as UTF-8"], "{name}");
    }
}

#[test]
fn a_string_may_start_with_a_byte_order_mark() {
    for source in ["\u{feff}#define N 4\nkernel void k() {}", "\u{feff}@compute @workgroup_size(1) fn k() {}"] {
        assert_eq!(messages(&compile(&Input::new(source), &target())), "");
    }
}

#[test]
fn names_other_languages_and_what_came_with_a_paste() {
    let sources = [
        ("__device__ void f(float *a) { a[threadIdx.x] = 0; }", "CUDA"),
        ("#include <hip/hip_runtime.h>\n__device__ void f() {}", "HIP"),
        ("#version 450\nlayout(local_size_x = 64) in;\nvoid main() {}", "GLSL"),
        ("#include <metal_stdlib>\nkernel void k(device float *a [[buffer(0)]]) {}", "Metal"),
        ("OpCapability Kernel\nOpEntryPoint Kernel %1", "SPIR-V"),
        ("#include <CL/cl.h>\nint main() { clGetPlatformIDs(0, 0, 0); }", "host code"),
        ("1 kernel void k() {\n2   int a;\n3 }", "line numbers"),
        ("```c\nkernel void k() {}\n```", "Markdown"),
        ("{\\rtf1\\ansi\n\\f0 kernel void k() \\{\\}\\\n}", "Rich Text"),
    ];
    for (source, name) in sources {
        let said = messages(&compile(&Input::new(source), &target()));
        assert!(said.lines().next().unwrap().contains(name), "{said}");
    }
}

#[test]
fn a_kernel_far_into_a_file_speaks_against_another_language() {
    let start = format!("#define __device__\n// {}\nint a = ;\n", "é".repeat(1 << 20));
    let names_cuda = |source: &str| messages(&compile(&Input::new(source), &target())).contains("looks like CUDA");
    assert!(names_cuda(&start));
    assert!(!names_cuda(&format!("{start}kernel void k() {{}}")));
}
