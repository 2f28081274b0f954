//! The rules of the five kernel calls: devices, inputs, availability and the order of errors.

use crate::support::*;

const REDUCE: &str = "
    kernel void reduce(global const float *restrict in, local float *a, local float4 *b) {
        local char tile[10];
        tile[get_local_id(0)] = in[0];
        a[0] = tile[1];
    }";

fn sub_group(kernel: Kernel, sizes: &[u64]) -> Subject<'_> {
    Subject::SubGroup(kernel, None, SubGroupInput { sizes, dimensions: 3 })
}

fn with_device(kernel: Kernel, device: Option<Device>) -> [(Subject<'static>, &'static str); 3] {
    [
        (Subject::WorkGroup(kernel, device), "KERNEL_WORK_GROUP_SIZE"),
        (Subject::SubGroup(kernel, device, SubGroupInput { sizes: &[], dimensions: 3 }), "KERNEL_MAX_NUM_SUB_GROUPS"),
        (Subject::Amd(kernel, device), "KERNELINFO_WAVEFRONT_SIZE"),
    ]
}

#[test]
fn local_mem_size_follows_each_set_arg() {
    let mut host = Host::on(&["amd-gfx1030"]);
    let kernel = host.kernel(REDUCE, "");
    assert_eq!(host.number(Subject::WorkGroup(kernel, None), "KERNEL_LOCAL_MEM_SIZE"), 10);
    // Each argument starts at its type's alignment: 4 for `a`, 16 for `b`.
    for (index, bytes, total) in [(1, 100, 112), (1, 1024, 1036), (2, 64, 1104), (1, 4, 80), (2, 16, 32)] {
        host.cl.set_argument(kernel, index, ArgumentInput::Local(bytes)).unwrap();
        assert_eq!(host.number(Subject::WorkGroup(kernel, None), "KERNEL_LOCAL_MEM_SIZE"), total);
    }
    refused!(host.cl.set_argument(kernel, 1, ArgumentInput::Local(0)), INVALID_ARG_SIZE);
    assert_eq!(host.number(Subject::WorkGroup(kernel, None), "KERNEL_LOCAL_MEM_SIZE"), 32);
}

#[test]
fn each_kernel_object_has_its_own_local_arguments() {
    let mut host = Host::on(&["amd-gfx1030"]);
    let program = host.built(REDUCE, "");
    let [first, second] = [(); 2].map(|()| host.cl.create_kernel(program, "reduce").unwrap());
    host.cl.set_argument(first, 1, ArgumentInput::Local(100)).unwrap();
    let copy = host.cl.clone_kernel(first).unwrap();
    host.cl.set_argument(first, 1, ArgumentInput::Local(200)).unwrap();
    let sizes =
        [first, second, copy].map(|kernel| host.number(Subject::WorkGroup(kernel, None), "KERNEL_LOCAL_MEM_SIZE"));
    assert_eq!(sizes, [212, 10, 112]);
}

#[test]
fn a_null_device_needs_a_context_of_one_device() {
    let mut host = Host::on(&["amd-gfx906"]);
    let kernel = host.kernel(FILL, "");
    assert_eq!(with_device(kernel, None).map(|(subject, name)| host.number(subject, name)), [256, 4, 64]);

    let mut host = Host::on(&["amd-gfx906", "nvidia-sm86"]);
    let (kernel, nvidia) = (host.kernel(FILL, ""), host.model("nvidia-sm86"));
    for (subject, name) in with_device(kernel, None) {
        refused!(host.info(subject, name), INVALID_DEVICE, "amd-gfx906, nvidia-sm86");
    }
    assert_eq!(with_device(kernel, Some(nvidia)).map(|(subject, name)| host.number(subject, name)), [1024, 32, 32]);
}

#[test]
fn foreign_unbuilt_and_false_devices_are_refused() {
    let mut host = Host::on(&["amd-gfx906", "nvidia-sm86"]);
    let program = host.program(FILL);
    host.cl.build_program(program, &[host.device], "").unwrap();
    let kernel = host.cl.create_kernel(program, "fill").unwrap();
    for device in
        [host.model("apple-m1"), host.model("nvidia-sm86"), Device(host.queue.0), Device(Handle::from_bits(12345))]
    {
        for (subject, name) in with_device(kernel, Some(device)) {
            refused!(host.info(subject, name), INVALID_DEVICE);
        }
    }
}

#[test]
fn errors_come_in_the_documented_order() {
    let mut host = Host::new();
    let (kernel, foreign) = (host.kernel(FILL, ""), Some(host.model("apple-m1")));
    refused!(host.cl.info(Subject::WorkGroup(Kernel(host.context.0), foreign), 0), INVALID_KERNEL);
    refused!(host.cl.info(Subject::WorkGroup(kernel, foreign), 0), INVALID_DEVICE);
    refused!(host.cl.info(Subject::Argument(kernel, 2), 0), INVALID_ARG_INDEX);
    refused!(host.cl.info(Subject::Argument(kernel, 1), 0), KERNEL_ARG_INFO_NOT_AVAILABLE, "-cl-kernel-arg-info");
    refused!(host.info(Subject::WorkGroup(kernel, None), "KERNEL_GLOBAL_WORK_SIZE"), INVALID_VALUE, "built-in");
    refused!(host.cl.info(Subject::Amd(kernel, None), 0xe), INVALID_VALUE);
}

#[test]
fn argument_info_is_there_with_the_option() {
    let mut host = Host::new();
    let kernel = host.kernel(REDUCE, "-cl-kernel-arg-info");
    assert_eq!(host.text(Subject::Argument(kernel, 0), "KERNEL_ARG_NAME"), "in");
    assert_eq!(host.text(Subject::Argument(kernel, 2), "KERNEL_ARG_TYPE_NAME"), "float4*");
    assert_eq!(host.number(Subject::Argument(kernel, 0), "KERNEL_ARG_TYPE_QUALIFIER"), 3);
    assert_eq!(host.number(Subject::Argument(kernel, 1), "KERNEL_ARG_ADDRESS_QUALIFIER"), 0x119c);
}

#[test]
fn a_local_size_has_one_to_three_numbers() {
    let mut host = Host::on(&["amd-gfx906"]);
    let kernel = host.kernel(FILL, "");
    for (sizes, count) in [(&[64][..], 1), (&[65], 2), (&[16, 9], 3), (&[5, 5, 9], 4)] {
        assert_eq!(host.number(sub_group(kernel, sizes), "KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE"), count);
        assert_eq!(host.number(sub_group(kernel, sizes), "KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE_KHR"), 64);
    }
    for sizes in [&[][..], &[1; 4], &[u64::MAX, 2]] {
        refused!(host.info(sub_group(kernel, sizes), "KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE"), INVALID_VALUE);
    }
    assert_eq!(host.number(sub_group(kernel, &[1; 4]), "KERNEL_COMPILE_NUM_SUB_GROUPS"), 0);
}

#[test]
fn the_output_gives_the_dimensions_of_a_local_size_for_a_count() {
    let mut host = Host::on(&["amd-gfx906"]);
    let kernel = host.kernel(FILL, "");
    let mut ask = |sizes: &[u64], dimensions: usize| {
        let mut output = vec![0xff; dimensions * size_of::<usize>()];
        let name = code("KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT");
        let input = SubGroupInput::for_output(sizes, Some(output.len()));
        host.cl.info(Subject::SubGroup(kernel, None, input), name)?.write(Some(&mut output), &|_| 0)?;
        Ok::<Vec<_>, Error>(output.as_chunks().0.iter().copied().map(usize::from_ne_bytes).collect())
    };
    assert_eq!(ask(&[3], 1), Ok(vec![192]));
    assert_eq!(ask(&[3], 3), Ok(vec![192, 1, 1]));
    assert_eq!(ask(&[5], 2), Ok(vec![0, 0]));
    refused!(ask(&[3], 0), INVALID_VALUE);
    refused!(ask(&[3, 1], 3), INVALID_VALUE);
}

#[test]
fn sub_group_queries_agree_with_the_kernel_that_runs() {
    let source = "kernel void k(global int *out) { out[0] = get_max_sub_group_size(); out[1] = get_num_sub_groups(); }";
    for (id, local) in
        [("simulator", 100), ("amd-gfx906", 65), ("amd-gfx1030", 6), ("intel-gen9", 40), ("webgpu-baseline", 64)]
    {
        let mut host = Host::on(&[id]);
        let (kernel, out) = (
            host.kernel(source, if id.starts_with("amd") { "-cl-std=CL2.0" } else { "-cl-std=CL3.0" }),
            host.buffer(&[0; 8]),
        );
        host.set(kernel, &[ArgumentInput::Memory(out)]);
        host.cl
            .enqueue_kernel(host.queue, kernel, WorkSize { local: Some(&[local]), ..linear(&[local]) }, &[])
            .unwrap();
        let names = ["KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE", "KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE"];
        let answers = names.map(|name| host.number(sub_group(kernel, &[local]), name) as i32);
        assert_eq!(host.read(out), ints(&answers), "{id}");
    }
}

#[test]
fn a_launch_changes_no_answer() {
    // On this model a small work-group has a small sub-group.
    let mut host = Host::on(&["intel-gen7"]);
    let kernel = host.kernel("kernel void k() {}", "");
    let launch = host.cl.enqueue_kernel(host.queue, kernel, WorkSize { local: Some(&[6]), ..linear(&[6]) }, &[]);
    host.wait(&[launch.unwrap()]).unwrap();
    assert_eq!(host.number(sub_group(kernel, &[64]), "KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE"), 16);
    assert_eq!(host.number(Subject::WorkGroup(kernel, None), "KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE"), 16);
}
