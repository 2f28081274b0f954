//! The size protocol of every query, and the answers that objects give from their own state.

use clscope::device::Profile;

use crate::support::*;

const SIZE_T: usize = size_of::<usize>();
const UNTOUCHED: u8 = 0xa5;

fn write(host: &mut Host, subject: Subject, code: u32, output: Option<&mut [u8]>) -> Result<usize> {
    host.cl.info(subject, code)?.write(output, &|handle| handle.to_bits() as usize)
}

#[test]
fn every_query_of_every_device_follows_the_size_protocol() {
    let mut answered = std::collections::BTreeSet::new();
    for id in Profile::model_ids() {
        let mut host = Host::on(&[id]);
        let subjects = host.subjects();
        for query in info::queries() {
            let (subject, name) = (subject_of(&subjects, query.call), query.name);
            let Ok(size) = write(&mut host, subject, query.code, None) else { continue };
            answered.insert(name);
            let (mut exact, mut long) = (vec![UNTOUCHED; size], vec![!UNTOUCHED; size + 5]);
            assert_eq!(write(&mut host, subject, query.code, Some(&mut exact)), Ok(size), "{name} on {id}");
            assert_eq!(write(&mut host, subject, query.code, Some(&mut long)), Ok(size), "{name} on {id}");
            assert_eq!(long[size..], [!UNTOUCHED; 5], "{name} on {id} wrote past its answer");
            // The output of this one holds the caller's pointers.
            if name != "CL_PROGRAM_BINARIES" && size > 0 {
                assert_eq!(exact, long[..size], "{name} on {id} left part of its answer unwritten");
                let mut short = vec![UNTOUCHED; size - 1];
                refused!(write(&mut host, subject, query.code, Some(&mut short)), INVALID_VALUE);
                assert!(short.iter().all(|byte| *byte == UNTOUCHED), "{name} on {id} wrote to a short output");
            }
        }
    }
    let is_of_a_device = |query: &info::Query| query.call == "clGetDeviceInfo";
    let refused: Vec<_> =
        info::queries().into_iter().filter(|query| !is_of_a_device(query) && !answered.contains(query.name)).collect();
    assert_eq!(
        refused.iter().map(|query| query.name).collect::<Vec<_>>(),
        ["CL_QUEUE_SIZE", "CL_KERNEL_GLOBAL_WORK_SIZE"]
    );
}

#[test]
fn answers_have_the_sizes_of_their_c_types() {
    let sizes: [(usize, &[&str]); 6] = [
        (
            4,
            &[
                "KERNEL_NUM_ARGS",
                "KERNEL_REFERENCE_COUNT",
                "KERNEL_ARG_ADDRESS_QUALIFIER",
                "KERNEL_ARG_ACCESS_QUALIFIER",
            ],
        ),
        (4, &["MEM_TYPE", "MEM_MAP_COUNT", "SAMPLER_NORMALIZED_COORDS", "PROGRAM_BUILD_STATUS", "EVENT_COMMAND_TYPE"]),
        (
            8,
            &[
                "KERNEL_LOCAL_MEM_SIZE",
                "KERNEL_PRIVATE_MEM_SIZE",
                "KERNEL_ARG_TYPE_QUALIFIER",
                "MEM_FLAGS",
                "IMAGE_FORMAT",
            ],
        ),
        (
            SIZE_T,
            &["KERNEL_WORK_GROUP_SIZE", "KERNEL_CONTEXT", "KERNELINFO_USED_VGPRS", "PROGRAM_NUM_KERNELS", "MEM_SIZE"],
        ),
        (3 * SIZE_T, &["KERNEL_COMPILE_WORK_GROUP_SIZE", "DEVICE_MAX_WORK_ITEM_SIZES"]),
        (0, &["CONTEXT_PROPERTIES", "PROGRAM_IL", "MEM_PROPERTIES", "QUEUE_PROPERTIES_ARRAY"]),
    ];
    let texts: [(usize, &[&str]); 2] = [(1, &["KERNEL_ATTRIBUTES"]), ("fill\0".len(), &["KERNEL_FUNCTION_NAME"])];
    let mut host = Host::new();
    let subjects = host.subjects();
    for (size, names) in sizes.into_iter().chain(texts) {
        for name in names {
            let query = info::queries().into_iter().find(|query| query.name == format!("CL_{name}")).unwrap();
            assert_eq!(write(&mut host, subject_of(&subjects, query.call), query.code, None), Ok(size), "{name}");
        }
    }
}

#[test]
fn each_call_refuses_the_queries_of_the_others() {
    let mut host = Host::new();
    for (call, subject) in host.subjects() {
        refused!(host.cl.info(subject, 0), INVALID_VALUE);
        for query in info::queries().into_iter().filter(|query| query.call != call) {
            refused!(host.cl.info(subject, query.code), INVALID_VALUE, call);
        }
    }
}

#[test]
fn a_query_of_another_call_names_that_call() {
    let mut host = Host::new();
    let kernel = host.kernel(FILL, "");
    refused!(host.info(Subject::Kernel(kernel), "KERNEL_LOCAL_MEM_SIZE"), INVALID_VALUE, "of clGetKernelWorkGroupInfo");
}

#[test]
fn a_vendor_query_needs_the_vendor_extension() {
    let mut host = Host::on(&["nvidia-sm86", "amd-gfx906"]);
    let amd = host.model("amd-gfx906");
    assert_eq!(host.number(Subject::Device(host.device), "DEVICE_WARP_SIZE_NV"), 32);
    refused!(host.info(Subject::Device(amd), "DEVICE_WARP_SIZE_NV"), INVALID_VALUE, "amd-gfx906");
}

#[test]
fn property_lists_come_back_as_given() {
    let mut host = Host::new();
    let properties = [(code("QUEUE_PROPERTIES").into(), QUEUE_PROFILING_ENABLE)];
    let queue = host.cl.create_queue_with_properties(host.context, None, Some(&properties)).unwrap();
    assert_eq!(host.info(Subject::Queue(queue), "QUEUE_PROPERTIES_ARRAY"), Ok(Value::Ulongs(vec![0x1093, 2, 0])));
    assert_eq!(host.number(Subject::Queue(queue), "QUEUE_PROPERTIES"), QUEUE_PROFILING_ENABLE);
    refused!(
        host.cl.create_queue_with_properties(host.context, None, Some(&[properties[0]; 2])),
        INVALID_VALUE,
        "twice"
    );
    refused!(host.cl.create_queue(host.context, None, 1 << 20), INVALID_VALUE);
    refused!(host.cl.create_queue(host.context, None, QUEUE_ON_DEVICE), INVALID_VALUE);
    let mut with_size = |bits| {
        let list = [(code("QUEUE_PROPERTIES").into(), bits), (code("QUEUE_SIZE").into(), 1024)];
        host.cl.create_queue_with_properties(host.context, None, Some(&list))
    };
    refused!(with_size(0), INVALID_VALUE);
    refused!(with_size(QUEUE_ON_DEVICE | 1), INVALID_QUEUE_PROPERTIES, "no queues on the device");

    let options = |properties| ContextOptions { properties: Some(properties), ..Default::default() };
    let context = host.cl.create_context(&[host.device], options(vec![(CONTEXT_PLATFORM, 7)])).unwrap();
    assert_eq!(host.answer(Subject::Context(context), "CONTEXT_PROPERTIES"), Answer::Sizes(vec![0x1084, 7, 0]));
    refused!(host.cl.create_context(&[host.device], options(vec![(0x1234, 0)])), INVALID_PROPERTY);
}

#[test]
fn devices_are_chosen_by_type() {
    let mut host = Host::on(&["simulator", "amd-gfx906"]);
    let (platform, gpu) = (host.cl.platform(), host.model("amd-gfx906"));
    assert_eq!(host.cl.devices(platform, DEVICE_TYPE_ALL), Ok(vec![host.device, gpu]));
    assert_eq!(host.cl.devices(platform, DEVICE_TYPE_GPU), Ok(vec![gpu]));
    assert_eq!(host.cl.devices(platform, DEVICE_TYPE_DEFAULT), Ok(vec![host.device]));
    host.cl.make_default(gpu);
    assert_eq!(host.cl.devices(platform, DEVICE_TYPE_DEFAULT), Ok(vec![gpu]));
    refused!(host.cl.devices(platform, DEVICE_TYPE_ACCELERATOR), DEVICE_NOT_FOUND);
    refused!(host.cl.devices(platform, 0), INVALID_DEVICE_TYPE);
}

// The codes are those of the OpenCL 3.0 API specification's appendix on optional features.
#[test]
fn what_no_device_has_gives_the_specified_error() {
    let mut host = Host::new();
    let buffer = host.buffer(&[0; 64]);
    refused!(host.cl.info(Subject::Pipe(buffer), 0x1120), INVALID_MEM_OBJECT);
    let format = ImageFormat { order: RGBA, data_type: UNORM_INT8 };
    let shape =
        ImageShape { image_type: MEM_OBJECT_IMAGE2D, width: 4, height: 4, buffer: Some(buffer), ..Default::default() };
    refused!(host.cl.create_image(host.context, 0, format, &shape, None), INVALID_OPERATION);
}

#[test]
fn doubles_have_the_capabilities_that_opencl_1_2_requires() {
    let mut host = Host::new();
    assert_eq!(host.number(Subject::Device(host.device), "DEVICE_DOUBLE_FP_CONFIG"), 0b11_1111);
}
