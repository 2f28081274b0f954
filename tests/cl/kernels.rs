//! Setting arguments, and the sizes of a launch.

use ArgumentInput::{Bytes, Local, Null, Numbers};

use crate::support::*;

#[test]
fn each_kind_of_argument_refuses_the_others() {
    let mut host = Host::new();
    let source = "kernel void k(global int *p, local int *l, float3 v, uchar c, read_only image2d_t i, sampler_t s) {}";
    let (kernel, buffer) = (host.kernel(source, ""), ArgumentInput::Memory(host.buffer(&[0; 4])));
    let other = host.other_context();
    let foreign = ArgumentInput::Memory(host.cl.create_buffer(other, 0, 4, None).unwrap());
    let foreign_sampler = host.cl.create_sampler(other, true, ADDRESS_NONE, FILTER_NEAREST).unwrap();
    let mut set = |index, input| host.cl.set_argument(kernel, index, input);
    refused!(set(6, Null), INVALID_ARG_INDEX, "its last is 5");
    refused!(set(0, Local(4)), INVALID_MEM_OBJECT, "argument 0 (int* p)");
    refused!(set(0, foreign), INVALID_CONTEXT, "another context");
    refused!(set(5, ArgumentInput::Sampler(foreign_sampler)), INVALID_CONTEXT);
    refused!(set(1, buffer), INVALID_ARG_VALUE, "local");
    refused!(set(2, Bytes(&[0; 12])), INVALID_ARG_SIZE, "16 bytes", "3-vector");
    refused!(set(2, Numbers(&[Number::Float(1.0); 2])), INVALID_ARG_VALUE);
    refused!(set(2, buffer), INVALID_ARG_VALUE);
    refused!(set(3, Numbers(&[Number::Integer(256)])), INVALID_ARG_VALUE, "0 to 255");
    refused!(set(3, Numbers(&[Number::Float(1.5)])), INVALID_ARG_VALUE);
    refused!(set(4, buffer), INVALID_MEM_OBJECT, "image");
    refused!(set(5, Null), INVALID_SAMPLER);
}

#[test]
fn numbers_become_the_declared_type() {
    let mut host = Host::new();
    let source = "kernel void k(global int *out, float3 v, long l, short2 s, global int *none) {
        vstore4((int4)(v.z * 2, l >> 40, s.y, none == 0), 0, out);
    }";
    let (kernel, out) = (host.kernel(source, ""), host.buffer(&[0; 16]));
    let (vector, long, both) = ([1.0, 2.0, 3.5].map(Number::Float), [Number::Integer(-3 << 40)], [Number::Float(-9.0)]);
    host.set(kernel, &[ArgumentInput::Memory(out), Numbers(&vector), Numbers(&long), Numbers(&both), Null]);
    host.cl.enqueue_task(host.queue, kernel, &[]).unwrap();
    assert_eq!(host.read(out), ints(&[7, -3, -9, 1]));
}

#[test]
fn a_launch_takes_the_arguments_as_they_are_then() {
    let mut host = Host::new();
    let (kernel, out) = (host.kernel(FILL, ""), host.buffer(&[0; 8]));
    host.set(kernel, &[ArgumentInput::Memory(out)]);
    refused!(host.cl.enqueue_task(host.queue, kernel, &[]), INVALID_KERNEL_ARGS, "argument 1 (int value)");
    let gate = host.cl.create_user_event(host.context).unwrap();
    for (offset, value) in [(0, 5), (1, 6)] {
        host.cl.set_argument(kernel, 1, Bytes(&ints(&[value]))).unwrap();
        host.cl
            .enqueue_kernel(host.queue, kernel, WorkSize { offset: Some(&[offset]), ..linear(&[1]) }, &[gate])
            .unwrap();
    }
    host.cl.set_user_event_status(gate, COMPLETE).unwrap();
    assert_eq!(host.read(out), ints(&[5, 6]));
    host.cl.release(Kind::Memory, out.0).unwrap();
    refused!(host.cl.enqueue_task(host.queue, kernel, &[]), INVALID_MEM_OBJECT, "argument 0", "released");
}

#[test]
fn ids_must_fit_a_32_bit_size_t() {
    let mut host = Host::on(&["intel-gen7"]);
    let kernel = host.kernel("kernel void k() {}", "");
    let mut launch =
        |offset, global| host.cl.enqueue_kernel(host.queue, kernel, WorkSize { offset, global, local: None }, &[]);
    refused!(launch(None, &[1 << 32]), INVALID_GLOBAL_WORK_SIZE, "32-bit");
    refused!(launch(Some(&[u32::MAX as u64]), &[2]), INVALID_GLOBAL_OFFSET);
}

#[test]
fn impossible_ranges_get_their_codes() {
    let mut host = Host::on(&["webgpu-baseline"]);
    let kernel = host.kernel("kernel void k(local int *l) {}", "");
    host.set(kernel, &[Local(4)]);
    let mut launch =
        |offset, global, local| host.cl.enqueue_kernel(host.queue, kernel, WorkSize { offset, global, local }, &[]);
    refused!(launch(None, &[], None), INVALID_WORK_DIMENSION);
    refused!(launch(None, &[1; 4], None), INVALID_WORK_DIMENSION);
    refused!(launch(None, &[100], Some(&[64])), INVALID_WORK_GROUP_SIZE, "round it up to 128");
    refused!(launch(None, &[512], Some(&[512])), INVALID_WORK_GROUP_SIZE, "256");
    refused!(launch(None, &[8], Some(&[0])), INVALID_WORK_GROUP_SIZE);
    refused!(launch(None, &[8, 8], Some(&[8])), INVALID_WORK_GROUP_SIZE, "dimensions");
    refused!(launch(None, &[1, 1, 128], Some(&[1, 1, 128])), INVALID_WORK_ITEM_SIZE);
    refused!(launch(None, &[1 << 32, 1 << 32], None), INVALID_GLOBAL_WORK_SIZE, "2^64");
    refused!(launch(Some(&[u64::MAX]), &[2], None), INVALID_GLOBAL_OFFSET);
    host.set(kernel, &[Local(16385)]);
    refused!(host.cl.enqueue_task(host.queue, kernel, &[]), OUT_OF_RESOURCES, "16384");
}

#[test]
fn an_empty_range_does_nothing_from_opencl_2_1() {
    let mut host = Host::new();
    let kernel = host.kernel("kernel void k() {}", "");
    let event = host.cl.enqueue_kernel(host.queue, kernel, linear(&[0]), &[]).unwrap();
    assert_eq!(host.wait(&[event]), Ok(()));

    let mut host = Host::on(&["intel-gen7"]);
    let kernel = host.kernel("kernel void k() {}", "");
    refused!(host.cl.enqueue_kernel(host.queue, kernel, linear(&[0]), &[]), INVALID_GLOBAL_WORK_SIZE);
}

#[test]
fn a_missing_local_size_is_chosen_to_divide_the_range() {
    let chosen = |attribute: &str, global: &[u64]| {
        let mut host = Host::new();
        let source = format!(
            "{attribute} kernel void k(global int *out) {{ for (int i = 0; i < 3; i++) out[i] = get_local_size(i); }}"
        );
        let (kernel, out) = (host.kernel(&source, ""), host.buffer(&[0; 12]));
        host.set(kernel, &[ArgumentInput::Memory(out)]);
        host.cl.enqueue_kernel(host.queue, kernel, linear(global), &[]).map(|_| host.read(out))
    };
    assert_eq!(chosen("", &[128]), Ok(ints(&[64, 1, 1])));
    assert_eq!(chosen("", &[67]), Ok(ints(&[1, 1, 1])));
    assert_eq!(chosen("", &[10, 9, 4]), Ok(ints(&[10, 3, 2])));
    let (hint, required) =
        ("__attribute__((work_group_size_hint(2, 3, 1)))", "__attribute__((reqd_work_group_size(2, 3, 1)))");
    assert_eq!(chosen(hint, &[4, 6]), Ok(ints(&[2, 3, 1])));
    assert_eq!(chosen(hint, &[5, 6]), Ok(ints(&[5, 6, 1])));
    assert_eq!(chosen(required, &[4, 6]), Ok(ints(&[2, 3, 1])));
    refused!(chosen(required, &[5, 6]), INVALID_WORK_GROUP_SIZE);
}

#[test]
fn the_observer_gets_printed_text_and_findings() {
    let (mut host, log) = (Host::new(), Log::default());
    let seen = log.clone();
    let observe =
        move |output: &KernelOutput, _: &[_]| seen.push(format!("{}{:?}", output.printf, output.findings[0].kind));
    let options = ContextOptions { check: true, observer: Some(std::sync::Arc::new(observe)), ..Default::default() };
    host.context = host.cl.create_context(&[host.device], options).unwrap();
    host.queue = host.cl.create_queue(host.context, None, 0).unwrap();
    let (kernel, out) =
        (host.kernel(r#"kernel void k(global int *p) { printf("%d ", 4); p[1] = 0; }"#, ""), host.buffer(&[0; 4]));
    host.set(kernel, &[ArgumentInput::Memory(out)]);
    host.cl.enqueue_task(host.queue, kernel, &[]).unwrap();
    host.settle();
    assert_eq!(log.take(), ["4 OutOfBounds"]);
}

#[test]
fn global_variables_last_until_the_program_is_built_again() {
    let source =
        "constant int table[] = {10, 20}; global char pad; global int a = 1, b; global int *global chosen = &a;
        constant int *global entry = table;
        kernel void step(global int *out) { out[0] = ++*chosen; out[1] = *entry; }
        kernel void choose(global int *out) { b = 100 + (int)sin((float)out[1]); chosen = &b; entry++; }";
    let mut host = Host::new();
    let (out, programs) = (host.buffer(&[0; 8]), [0, 1].map(|_| host.built(source, "-cl-std=CL3.0")));
    let run = |host: &mut Host, program, name| {
        let kernel = host.cl.create_kernel(program, name).unwrap();
        host.set(kernel, &[ArgumentInput::Memory(out)]);
        host.cl.enqueue_task(host.queue, kernel, &[]).unwrap();
        host.cl.release(Kind::Kernel, kernel.0).unwrap();
        host.read(out)
    };
    assert_eq!(run(&mut host, programs[0], "step"), ints(&[2, 10]));
    assert_eq!(run(&mut host, programs[0], "step"), ints(&[3, 10]));
    run(&mut host, programs[0], "choose");
    assert_eq!(run(&mut host, programs[0], "step"), ints(&[101, 20]));
    assert_eq!(run(&mut host, programs[1], "step"), ints(&[2, 10]));
    host.cl.build_program(programs[0], &[], "-cl-std=CL3.0").unwrap();
    assert_eq!(run(&mut host, programs[0], "step"), ints(&[2, 10]));
}
