//! Building, compiling, linking and binaries.

use std::sync::Arc;

use crate::support::*;

fn binary_of(host: &mut Host, program: Program) -> Vec<u8> {
    let Ok(Value::Binaries(mut binaries)) = host.info(Subject::Program(program), "PROGRAM_BINARIES") else { panic!() };
    assert_eq!(
        host.answer(Subject::Program(program), "PROGRAM_BINARY_SIZES"),
        Answer::Sizes(vec![binaries[0].len() as u64])
    );
    binaries.remove(0)
}

/// What a program's kernel `k` writes.
fn result_of(host: &mut Host, program: Program) -> Vec<u8> {
    let (kernel, out) = (host.cl.create_kernel(program, "k").unwrap(), host.buffer(&[0; 4]));
    host.set(kernel, &[ArgumentInput::Memory(out)]);
    host.cl.enqueue_task(host.queue, kernel, &[]).unwrap();
    host.read(out)
}

fn compiled(host: &mut Host, source: &str, options: &str) -> Program {
    let program = host.program(source);
    host.cl.compile_program(program, &[], options, &[]).unwrap();
    program
}

#[test]
fn a_failed_build_has_a_log_and_can_be_repeated() {
    let mut host = Host::new();
    let program = host.program("kernel void k(global int *out) {\n  *out = N;\n}");
    let build = Subject::Build(program, None);
    assert_eq!(host.info(build, "PROGRAM_BUILD_STATUS"), Ok(Value::Int(BUILD_NONE)));
    refused!(host.cl.create_kernel(program, "k"), INVALID_PROGRAM_EXECUTABLE, "build");
    refused!(host.info(Subject::Program(program), "PROGRAM_NUM_KERNELS"), INVALID_PROGRAM_EXECUTABLE);

    refused!(host.cl.build_program(program, &[], ""), BUILD_PROGRAM_FAILURE, "kernel.cl:2:10");
    assert_eq!(host.info(build, "PROGRAM_BUILD_STATUS"), Ok(Value::Int(BUILD_ERROR)));
    assert!(host.text(build, "PROGRAM_BUILD_LOG").contains("*out = N;"));
    refused!(host.cl.build_program(program, &[], "-cl-fast-math-please"), INVALID_BUILD_OPTIONS);

    host.cl.build_program(program, &[], "-DN=3").unwrap();
    assert_eq!(
        (host.text(build, "PROGRAM_BUILD_OPTIONS"), host.text(build, "PROGRAM_BUILD_LOG")),
        ("-DN=3".into(), "".into())
    );
    assert_eq!(result_of(&mut host, program), ints(&[3]));
}

#[test]
fn a_program_with_kernels_cannot_be_rebuilt() {
    let mut host = Host::new();
    let program = host.built(FILL, "");
    let kernel = host.cl.create_kernel(program, "fill").unwrap();
    refused!(host.cl.build_program(program, &[], ""), INVALID_OPERATION);
    host.cl.release(Kind::Kernel, kernel.0).unwrap();
    assert_eq!(host.cl.build_program(program, &[], ""), Ok(()));
}

#[test]
fn a_wrong_name_lists_the_kernels() {
    let mut host = Host::new();
    let program = host.built("kernel void a() {} kernel void b() {}", "");
    assert_eq!(host.text(Subject::Program(program), "PROGRAM_KERNEL_NAMES"), "a;b");
    refused!(host.cl.create_kernel(program, "c"), INVALID_KERNEL_NAME, "a, b");

    let empty = host.built("void a() {}", "");
    assert_eq!(host.cl.create_kernels(empty), Ok(vec![]));
    refused!(host.cl.create_kernel(empty, "a"), INVALID_KERNEL_NAME, "kernel");
}

#[test]
fn each_device_has_its_own_build() {
    let mut host = Host::on(&["intel-gen7", "amd-gfx906"]);
    let (amd, foreign) = (host.model("amd-gfx906"), host.model("apple-m1"));
    let program = host.program("kernel void k(global int *out) { *out = sizeof(size_t); } kernel void v(T x) {}");
    refused!(host.cl.build_program(program, &[foreign], ""), INVALID_DEVICE);
    host.cl.build_program(program, &[host.device], "-DT=int").unwrap();
    host.cl.build_program(program, &[amd], "-DT=long").unwrap();
    refused!(host.cl.create_kernel(program, "v"), INVALID_KERNEL_DEFINITION);
    assert_eq!(host.cl.create_kernels(program).map(|kernels| kernels.len()), Ok(1));
    assert_eq!(result_of(&mut host, program), ints(&[4]));
    host.queue = host.cl.create_queue(host.context, Some(amd), 0).unwrap();
    assert_eq!(result_of(&mut host, program), ints(&[8]));
}

#[test]
fn a_sub_group_size_that_the_device_lacks_fails_the_build() {
    let mut host = Host::on(&["intel-gen9"]);
    let program = host.program("__attribute__((intel_reqd_sub_group_size(64))) kernel void k() {}");
    refused!(host.cl.build_program(program, &[], ""), BUILD_PROGRAM_FAILURE, "8, 16, 32");
}

#[test]
fn a_binary_keeps_its_options_and_headers_but_not_its_attributes() {
    let mut host = Host::new();
    let text = "#include \"n.h\"\n__attribute__((vec_type_hint(int))) kernel void k(global int *out) { *out = N + M; }";
    let files: Files = Arc::new(|path: &str| (path == "n.h").then(|| b"#define N 40".to_vec()));
    let original = host.cl.create_program(host.context, Source { files: Some(files), ..Source::new(text) }).unwrap();
    assert_eq!(binary_of(&mut host, original), b"");
    host.cl.build_program(original, &[], "-DM=2 -cl-kernel-arg-info").unwrap();

    let binary = binary_of(&mut host, original);
    let copy = host.cl.create_program_with_binaries(host.context, &[(host.device, &binary)]).unwrap();
    refused!(host.cl.create_kernel(copy, "k"), INVALID_PROGRAM_EXECUTABLE);
    refused!(host.cl.compile_program(copy, &[], "", &[]), INVALID_OPERATION);
    host.cl.build_program(copy, &[], "").unwrap();
    assert_eq!((result_of(&mut host, copy), binary_of(&mut host, copy)), (ints(&[42]), binary));
    assert_eq!(host.text(Subject::Program(copy), "PROGRAM_SOURCE"), "");

    let [from_source, from_binary] = [original, copy].map(|program| host.cl.create_kernel(program, "k").unwrap());
    assert_eq!(host.text(Subject::Kernel(from_source), "KERNEL_ATTRIBUTES"), "vec_type_hint(int)");
    assert_eq!(host.text(Subject::Kernel(from_binary), "KERNEL_ATTRIBUTES"), "");
    refused!(host.info(Subject::Argument(from_binary, 0), "KERNEL_ARG_NAME"), KERNEL_ARG_INFO_NOT_AVAILABLE);
}

#[test]
fn a_stored_binary_of_version_1_still_loads_and_a_damaged_one_does_not() {
    let unit = r#"{"source":"kernel void k(global int *p) { *p = N; }","fileName":"k.cl","language":"opencl","options":"-DN=5","headers":{}}"#;
    let stored = format!("CLSCOPE\0\x01\0\0\0{{\"kind\":\"executable\",\"units\":[{unit}]}}").into_bytes();
    let mut host = Host::new();
    let program = host.cl.create_program_with_binaries(host.context, &[(host.device, &stored)]).unwrap();
    host.cl.build_program(program, &[], "").unwrap();
    assert_eq!(result_of(&mut host, program), ints(&[5]));

    for length in 1..stored.len() {
        refused!(Runtime::check_binary(&stored[..length]), INVALID_BINARY);
    }
    refused!(Runtime::check_binary(&[]), INVALID_VALUE);
    refused!(Runtime::check_binary(&[&stored[..8], &[2], &stored[9..]].concat()), INVALID_BINARY, "version 2");
}

#[test]
fn units_link_through_a_library_with_their_own_macros_and_statics() {
    let mut host = Host::new();
    let main = host.program("#include <dir/twice.h>\nstatic int own() { return N; } kernel void k(global int *out) { *out = twice(own()); }");
    let header = host.program("int twice(int);");
    host.cl.compile_program(main, &[], "-DN=20", &[("dir/twice.h".into(), header)]).unwrap();
    refused!(host.cl.create_kernel(main, "k"), INVALID_PROGRAM_EXECUTABLE);
    let helper = compiled(&mut host, "static int own() { return N; } int twice(int x) { return own() * x; }", "-DN=2");
    let (library, outcome) = host.cl.link_program(host.context, &[], "-create-library", &[helper]).unwrap();
    let (linked, final_outcome) = host.cl.link_program(host.context, &[], "", &[main, library]).unwrap();
    assert_eq!((outcome, final_outcome), (Ok(()), Ok(())));
    let types =
        [main, library, linked].map(|program| host.number(Subject::Build(program, None), "PROGRAM_BINARY_TYPE"));
    assert_eq!(types, [1, 2, 4]);
    assert_eq!(result_of(&mut host, linked), ints(&[40]));

    let binary = binary_of(&mut host, linked);
    let copy = host.cl.create_program_with_binaries(host.context, &[(host.device, &binary)]).unwrap();
    host.cl.build_program(copy, &[], "").unwrap();
    assert_eq!(result_of(&mut host, copy), ints(&[40]));
}

#[test]
fn link_errors() {
    let mut host = Host::new();
    let main = compiled(&mut host, "int absent(void); kernel void k(global int *out) { *out = absent(); }", "");
    let (failed, outcome) = host.cl.link_program(host.context, &[], "", &[main]).unwrap();
    refused!(outcome, LINK_PROGRAM_FAILURE, "absent");
    assert!(host.text(Subject::Build(failed, None), "PROGRAM_BUILD_LOG").contains("absent"));
    refused!(host.cl.build_program(failed, &[], ""), INVALID_OPERATION);

    let (unbuilt, broken) = (host.program(FILL), host.program("kernel void k( {"));
    refused!(host.cl.link_program(host.context, &[], "", &[]), INVALID_VALUE);
    refused!(host.cl.link_program(host.context, &[], "-DX", &[main]), INVALID_LINKER_OPTIONS);
    refused!(host.cl.link_program(host.context, &[], "-enable-link-options", &[main]), INVALID_LINKER_OPTIONS);
    refused!(host.cl.link_program(host.context, &[], "", &[main, unbuilt]), INVALID_OPERATION);
    refused!(host.cl.compile_program(broken, &[], "", &[]), COMPILE_PROGRAM_FAILURE);
    refused!(host.cl.compile_program(unbuilt, &[], "--what", &[]), INVALID_COMPILER_OPTIONS);
}

#[test]
fn linking_needs_one_context_and_some_queries_an_executable() {
    let mut host = Host::new();
    let (program, other) = (host.program(FILL), host.other_context());
    host.cl.compile_program(program, &[], "", &[]).unwrap();
    refused!(host.cl.link_program(other, &[], "", &[program]), INVALID_CONTEXT);
    for name in ["PROGRAM_NUM_KERNELS", "PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT", "PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT"] {
        refused!(host.info(Subject::Program(program), name), INVALID_PROGRAM_EXECUTABLE);
    }
}
