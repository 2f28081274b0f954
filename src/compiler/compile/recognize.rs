//! Tells what a text is: OpenCL C, WGSL or CUDA, or something else that people bring by mistake.
//!
//! A guess that it is something else is only made once compilation has failed, so it never refuses a valid program.

use std::cell::LazyCell;

use super::Language;
use crate::diagnostic::Diagnostic;
use crate::source::{SourceFile, Span};
use crate::wgsl::link::split;

/// How much of a file is searched for signs of something else. All of a large one would take longer than compiling it.
const HEAD_BYTES: usize = 1 << 20;

const WGSL_MARKERS: [&str; 7] =
    ["@compute", "@workgroup_size", "@group", "@binding", "@vertex", "@fragment", "@builtin"];
const SCRIPT_EXTENSIONS: [&str; 8] = ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"];
const OPENCL_KERNEL_MARKERS: [&str; 3] = ["__kernel", "kernel void", "kernel __attribute__"];

struct Foreign {
    name: &'static str,
    /// Any one of these, outside comments and strings, gives it away.
    markers: &'static [&'static str],
    /// If true, the guess is dropped when the file also has an OpenCL kernel. Such a file is more likely portable or
    /// half-ported OpenCL C.
    yields_to_kernel: bool,
    hint: &'static str,
}

const HOST_HINT: &str = "give only the kernel's source: the text that this program builds";

/// The first that matches is named.
const FOREIGN: [Foreign; 12] = [
    Foreign {
        name: "a web page",
        markers: &["<!DOCTYPE html", "<!doctype html", "<html"],
        yields_to_kernel: false,
        hint: "save the raw file rather than the page that shows it",
    },
    Foreign {
        name: "Python host code",
        markers: &[
            "import pyopencl",
            "from pyopencl",
            "import numpy",
            "import wgpu",
            "import pycuda",
            "import cupy",
            "import torch",
        ],
        yields_to_kernel: false,
        hint: HOST_HINT,
    },
    Foreign {
        name: "JavaScript host code",
        markers: &["navigator.gpu", "createShaderModule"],
        yields_to_kernel: false,
        hint: HOST_HINT,
    },
    Foreign {
        name: "C or C++ host code",
        markers: &[
            "<CL/",
            "<OpenCL/",
            "clGetPlatformIDs",
            "clCreateKernel",
            "clBuildProgram",
            "clSetKernelArg",
            "cl::",
        ],
        yields_to_kernel: false,
        hint: HOST_HINT,
    },
    Foreign {
        name: "Metal Shading Language",
        markers: &["metal_stdlib", "namespace metal", "thread_position_in_grid", "[[buffer", "[[ buffer"],
        yields_to_kernel: false,
        hint: "in OpenCL C, `device` is `global`, `threadgroup` is `local`, and the position is `get_global_id(0)`",
    },
    Foreign {
        name: "HIP",
        markers: &["hip_runtime", "hipThreadIdx_x", "hipLaunchKernelGGL", "hipMalloc"],
        yields_to_kernel: true,
        hint: CUDA_HINT,
    },
    Foreign {
        name: "CUDA",
        markers: &["__global__", "__device__", "cuda_runtime", "cudaMalloc", "<<<"],
        yields_to_kernel: true,
        hint: CUDA_HINT,
    },
    Foreign {
        name: "GLSL",
        markers: &["#version", "local_size_x", "gl_GlobalInvocationID", "gl_FragColor", "gl_Position", "mainImage"],
        yields_to_kernel: true,
        hint: "`naga` (from the naga-cli crate) translates a GLSL compute shader to WGSL",
    },
    Foreign {
        name: "HLSL",
        markers: &["[numthreads", "SV_DispatchThreadID", "RWStructuredBuffer", "RWTexture2D", "cbuffer"],
        yields_to_kernel: true,
        hint: "the Slang compiler translates an HLSL compute shader to WGSL",
    },
    Foreign {
        name: "SPIR-V assembly",
        markers: &["OpCapability", "OpEntryPoint"],
        yields_to_kernel: true,
        hint: "give the source that it was compiled from",
    },
    Foreign {
        name: "PTX assembly",
        markers: &[".visible .entry", ".address_size"],
        yields_to_kernel: true,
        hint: "give the source that it was compiled from",
    },
    Foreign {
        name: "a C or C++ program",
        markers: &["int main", "<iostream>", "std::", "using namespace"],
        yields_to_kernel: true,
        hint: "a kernel is a function declared `kernel void`, with no `main` and no standard library",
    },
];

const CUDA_HINT: &str = "choose that language, or name the file .cu; in OpenCL C, `__global__` is `kernel`, `__shared__` is `local`, pointer arguments are \
    `global`, `threadIdx.x` is `get_local_id(0)` and `__syncthreads()` is `barrier(CLK_LOCAL_MEM_FENCE)`";

/// Detects the language from the file's extension, and failing that from its text, since a pasted source has no name.
pub fn language(file_name: &str, source: &str) -> Language {
    let is_wgsl = || {
        let code = Code::new(source, 1);
        let has_function = || code.text.lines().any(|line| line.trim_start().starts_with("fn "));
        (code.find_any(&WGSL_MARKERS).is_some() || has_function()) && code.opencl_kernel().is_none()
    };
    let is_named_wgsl = has_extension(file_name, &["wgsl", "wesl"]);
    let is_shader = is_named_wgsl || (source.contains("fn ") && is_wgsl()) || is_script(file_name, source);
    // A file that also has an OpenCL kernel is portable code, or is being ported.
    let is_cuda = || {
        let code = Code::new(source, 1);
        code.find_any(&["__global__"]).is_some() && code.opencl_kernel().is_none()
    };
    if has_extension(file_name, &["cu", "cuh", "hip"]) || is_python(file_name, source) {
        Language::Cuda
    } else if is_shader {
        Language::Wgsl
    } else if source.contains("__global__") && is_cuda() {
        Language::Cuda
    } else {
        Language::OpenCl
    }
}

pub fn has_extension(file_name: &str, extensions: &[&str]) -> bool {
    file_name.rsplit_once('.').is_some_and(|(_, own)| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

/// Whether this is JavaScript, TypeScript or a web page, with a compute shader in it.
pub fn is_script(file_name: &str, source: &str) -> bool {
    // A script that is pasted has no name, but WGSL has backticks only in its comments.
    let is_pasted = || {
        let mut words = split(source).map(|word| &source[word]);
        words.find(|word| matches!(*word, "`" | "@" | "fn" | "#")) == Some("`") && !source.contains("```")
    };
    let is_named = has_extension(file_name, &SCRIPT_EXTENSIONS);
    // A search for one character is much quicker, and few sources have this one.
    source.contains('@') && source.contains("@compute") && (is_named || is_page(file_name, source) || is_pasted())
}

/// Whether this is a Python script or a notebook, with CUDA in it.
pub fn is_python(file_name: &str, source: &str) -> bool {
    // No file of C begins like this. A comment of Python's is passed over as a directive would be.
    let is_pasted = || {
        let first = source.lines().find(|line| line.starts_with(|c: char| c != '#' && c != ' ' && c != '\t'));
        let (word, rest) = first.map(|line| line.split_once(' ').unwrap_or((line, ""))).unwrap_or_default();
        let is_statement =
            matches!(word, "import" | "from" | "def") || rest.starts_with("= ") || word.starts_with("\"\"\"");
        is_statement && !rest.ends_with([';', '\\'])
    };
    (has_extension(file_name, &["py", "ipynb"]) || is_pasted()) && source.contains("__global__")
}

pub fn is_page(file_name: &str, source: &str) -> bool {
    has_extension(file_name, &["html", "htm", "vue", "svelte"]) || source.trim_start().starts_with('<')
}

/// The one error for a file that is named as a script, and holds nothing that could be taken out of it.
pub fn script_without_kernel(file: &SourceFile) -> Option<Diagnostic> {
    let is_named = |extensions: &[&str]| has_extension(&file.name, extensions);
    let (marker, message) = if is_named(&["py", "ipynb"]) {
        ("__global__", "no kernel found: this is Python, and none of its strings has `__global__`")
    } else if is_named(&SCRIPT_EXTENSIONS) || is_named(&["vue", "svelte"]) {
        ("@compute", "no kernel found: this is a script, and none of its strings has `@compute`")
    } else {
        return None;
    };
    (!file.text.contains(marker)).then(|| Diagnostic::error(Span::NONE, message).with_hint(HOST_HINT))
}

/// The error that names what `file` is, if it is not plain source in `language`.
pub fn foreign(file: &SourceFile, language: Language) -> Option<Diagnostic> {
    if language == Language::Cuda && is_python(&file.name, &file.text) {
        return None;
    }
    let head = &file.text[..file.text.floor_char_boundary(HEAD_BYTES)];
    let code = Code::new(head, file.base);
    // This searches the whole file, since a kernel may follow large tables.
    let has_kernel = LazyCell::new(|| Code::of(file).opencl_kernel().is_some());
    let looks_like = |span, name: &str, hint: &str| {
        let expected = match language {
            Language::OpenCl => "OpenCL C",
            Language::Wgsl => "WGSL",
            Language::Cuda => "CUDA",
        };
        Diagnostic::error(span, format!("this looks like {name}, not {expected}")).with_hint(hint)
    };
    // A CUDA file may hold any host code.
    let is_cuda =
        language == Language::Cuda && code.find_any(&["__global__", "__device__", "#include", "int main"]).is_some();
    let named = FOREIGN.iter().filter(|_| !is_cuda).find_map(|foreign| {
        let marker = code.find_any(foreign.markers).filter(|_| !(foreign.yields_to_kernel && *has_kernel))?;
        Some(looks_like(marker, foreign.name, foreign.hint))
    });
    named.or_else(|| copied_wrapping(head, &code, is_cuda, || *has_kernel)).or_else(|| match language {
        Language::Cuda if is_cuda => None,
        Language::Wgsl | Language::Cuda => {
            Some(looks_like(code.opencl_kernel()?, "OpenCL C", "choose that language, or name the file .cl"))
        }
        Language::OpenCl => {
            let marker = code.find_any(&WGSL_MARKERS).filter(|_| !*has_kernel)?;
            Some(looks_like(marker, "WGSL", "choose that language"))
        }
    })
}

/// The error for source that was copied together with its surroundings: line numbers, a Markdown fence or a string
/// literal's quotes. A Git LFS pointer counts too.
fn copied_wrapping(text: &str, code: &Code, has_host_code: bool, has_kernel: impl Fn() -> bool) -> Option<Diagnostic> {
    let error = |span, message: &str, hint: &str| Some(Diagnostic::error(span, message).with_hint(hint));
    let lines = || text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    let start = code.base + (text.len() - text.trim_start().len()) as u32;
    let first_line = Span { start, end: start + lines().next()?.len() as u32, expansion: 0 };
    let is_most = |count: usize| count >= 2 && count * 2 >= lines().count();

    let number = |line: &str| line.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u32>().ok();
    let numbers: Vec<u32> = lines().filter_map(number).collect();
    let counts_up = numbers.windows(2).filter(|pair| matches!(pair[1].wrapping_sub(pair[0]), 1 | 2)).count();
    if number(lines().next()?).is_some() && is_most(counts_up + 1) {
        return error(first_line, "the lines begin with line numbers", "remove them: they were copied with the code");
    }
    if let Some(fence) = code.find_any(&["```"]) {
        return error(fence, "this is a Markdown code fence", "give only the code between the fences");
    }
    let raw_string = code.find_any(&["R\""]).filter(|_| !has_host_code);
    if raw_string.is_some() || (is_most(lines().filter(|line| line.starts_with('"')).count()) && !has_kernel()) {
        let hint = "give the text that the string holds, without its quotes and escapes";
        return error(raw_string.unwrap_or(first_line), "the source is inside a C or C++ string literal", hint);
    }
    if text.starts_with("{\\rtf") {
        return error(first_line, "this is a Rich Text document", "save it as plain text");
    }
    if text.starts_with("version https://git-lfs") {
        return error(first_line, "this is a Git LFS pointer, not the file itself", "fetch it with `git lfs pull`");
    }
    None
}

/// A text with its comments and the insides of its strings blanked out.
pub struct Code {
    text: String,
    base: u32,
}

impl Code {
    pub fn of(file: &SourceFile) -> Self {
        Self::new(&file.text, file.base)
    }

    fn new(source: &str, base: u32) -> Self {
        let mut text = String::with_capacity(source.len());
        let mut rest = source;
        while let Some(at) = rest.bytes().position(|byte| matches!(byte, b'/' | b'"')) {
            let (kept, tail) = rest.split_at(at + 1);
            let hidden = match rest.as_bytes()[at..] {
                [b'"', ..] => tail.find(['"', '\n', '\r']).map(|end| end + usize::from(tail[end..].starts_with('"'))),
                [b'/', b'/', ..] => tail.find(['\n', '\r']),
                [b'/', b'*', ..] => tail.find("*/").map(|end| end + 2),
                _ => Some(0),
            };
            let hidden = hidden.unwrap_or(tail.len());
            text.push_str(kept);
            text.extend(std::iter::repeat_n(' ', hidden));
            rest = &tail[hidden..];
        }
        Self { text: text + rest, base }
    }

    pub fn opencl_kernel(&self) -> Option<Span> {
        self.find_any(&OPENCL_KERNEL_MARKERS)
    }

    /// The first of `markers` that occurs other than as part of a longer word.
    pub fn find_any(&self, markers: &[&str]) -> Option<Span> {
        let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let splits_word = |at: usize| self.text[..at].ends_with(is_word) && self.text[at..].starts_with(is_word);
        markers.iter().find_map(|marker| {
            let mut places = self.text.match_indices(marker).map(|(at, _)| at);
            let start = self.base + places.find(|&at| !splits_word(at) && !splits_word(at + marker.len()))? as u32;
            Some(Span { start, end: start + marker.len() as u32, expansion: 0 })
        })
    }
}
