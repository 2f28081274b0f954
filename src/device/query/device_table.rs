//! `clGetDeviceInfo`, in the order of clinfo's report and with its labels.
//!
//! A default is the least that OpenCL allows, or 0 where it allows anything.

use super::Style::*;
use super::Type::*;
use super::answer::version;
use super::device::row;
use super::device_rules::*;
use super::names::*;
use super::{Answer, DeviceQuery};

const BYTES: super::Style = Suffix(" bytes");
const PIXELS: super::Style = Suffix(" pixels");
/// `CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST`.
const BASIC_FLOAT: u64 = 6;
/// The same, with denormals, fused multiply-add and every rounding mode: the least that OpenCL 1.2 allows.
const BASIC_DOUBLE: u64 = 63;

#[rustfmt::skip]
pub static DEVICE_QUERIES: &[DeviceQuery] = &[
    row("CL_DEVICE_NAME", 0x102B, Text, "Device Name").from("name", |p| text(&p.name)),
    row("CL_DEVICE_VENDOR", 0x102C, Text, "Device Vendor").from("vendor", |p| text(&p.vendor)),
    row("CL_DEVICE_VENDOR_ID", 0x1001, Uint, "Device Vendor ID").shown(Hex).or_unknown(),
    row("CL_DEVICE_VERSION", 0x102F, Text, "Device Version").or_else(device_version),
    row("CL_DEVICE_NUMERIC_VERSION", 0x105E, Version, "Device Numeric Version").when(since::<300>)
        .number_from("language.openclVersion", |p| version(p.language.opencl_version).into()),
    row("CL_DRIVER_VERSION", 0x102D, Text, "Driver Version").or_else(|_| text(env!("CARGO_PKG_VERSION"))),
    row("CL_DEVICE_OPENCL_C_VERSION", 0x103D, Text, "Device OpenCL C Version").or_else(language_version),
    row("CL_DEVICE_OPENCL_C_ALL_VERSIONS", 0x1066, NameVersions, "Device OpenCL C all versions").when(since::<300>)
        .or_else(language_versions),
    row("CL_DEVICE_OPENCL_C_FEATURES", 0x106F, NameVersions, "Device OpenCL C features").when(since::<300>)
        .from("language.features", |p| versioned(&p.language.features, 300)),
    row("CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED", 0x1072, Text, "Latest conformance test passed")
        .when(since::<300>).or_else(|_| text("v0000-01-01-00")),
    row("CL_DEVICE_TYPE", 0x1000, Mask(DEVICE_TYPE), "Device Type").or(GPU),
    row("CL_DEVICE_BOARD_NAME_AMD", 0x4038, Text, "Device Board Name (AMD)").when(amd).or_else(|p| text(&p.name)),
    row("CL_DEVICE_PCIE_ID_AMD", 0x4034, Uint, "Device PCI-e ID (AMD)").when(amd_gpu).shown(Hex).or_unknown(),
    row("CL_DEVICE_TOPOLOGY_AMD", 0x4037, Topology, "Device Topology (AMD)").when(amd).or_unknown(),
    row("CL_DEVICE_PCI_BUS_ID_NV", 0x4008, Uint, "Device Topology (NV)").when(nvidia).shown(Joined(nvidia_topology))
        .or_unknown(),
    row("CL_DEVICE_PCI_SLOT_ID_NV", 0x4009, Uint, "").when(nvidia),
    row("CL_DEVICE_PCI_DOMAIN_ID_NV", 0x400A, Uint, "").when(nvidia),
    row("CL_DEVICE_PROFILE", 0x102E, Text, "Device Profile").or_else(|_| text("FULL_PROFILE")),
    row("CL_DEVICE_AVAILABLE", 0x1027, Bool, "Device Available").or(1),
    row("CL_DEVICE_COMPILER_AVAILABLE", 0x1028, Bool, "Compiler Available").or(1),
    row("CL_DEVICE_LINKER_AVAILABLE", 0x103E, Bool, "Linker Available").when(since::<120>).or(1),
    row("CL_DEVICE_REFERENCE_COUNT", 0x1047, Uint, "").listed(never).or(1),

    row("CL_DEVICE_MAX_COMPUTE_UNITS", 0x1002, Uint, "Max compute units").or_number(compute_units),
    row("CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD", 0x4040, Uint, "SIMD per compute unit (AMD)").when(amd_gpu)
        .or_number(|p| p.unit.as_ref().map_or(0, |unit| unit.simds)),
    row("CL_DEVICE_SIMD_WIDTH_AMD", 0x4041, Uint, "SIMD width (AMD)").when(amd_gpu).or_unknown(),
    row("CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD", 0x4042, Uint, "SIMD instruction width (AMD)").when(amd_gpu).or(1),
    row("CL_DEVICE_MAX_CLOCK_FREQUENCY", 0x100C, Uint, "Max clock frequency").shown(Suffix("MHz")).or_unknown(),
    row("CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV", 0x4000, Uint, "Compute Capability (NV)").when(nvidia)
        .number_from("architecture", |p| generation(p)[0])
        .shown(Joined(|p| generation(p).map(|number| number.to_string()).join("."))),
    row("CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV", 0x4001, Uint, "").when(nvidia)
        .number_from("architecture", |p| generation(p)[1]),
    row("CL_DEVICE_GFXIP_MAJOR_AMD", 0x404A, Uint, "Graphics IP (AMD)").when(amd_gpu).or_number(|p| generation(p)[0])
        .shown(Joined(graphics_ip)),
    row("CL_DEVICE_GFXIP_MINOR_AMD", 0x404B, Uint, "").when(amd_gpu).or_number(|p| generation(p)[1]),
    row("CL_DEVICE_IP_VERSION_INTEL", 0x4250, Version, "Device IP (Intel)").when(intel_gpu).or_unknown(),
    row("CL_DEVICE_ID_INTEL", 0x4251, Uint, "Device ID (Intel)").when(intel_gpu).or_unknown(),
    row("CL_DEVICE_NUM_SLICES_INTEL", 0x4252, Uint, "Slices (Intel)").when(intel_gpu).or(1),
    row("CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL", 0x4253, Uint, "Sub-slices per slice (Intel)").when(intel_gpu)
        .or_number(|p| p.unit.as_ref().map_or(0, |unit| unit.count)),
    row("CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL", 0x4254, Uint, "EUs per sub-slice (Intel)").when(intel_gpu)
        .or_number(|p| p.unit.as_ref().map_or(0, |unit| unit.simds)),
    row("CL_DEVICE_NUM_THREADS_PER_EU_INTEL", 0x4255, Uint, "Threads per EU (Intel)").when(intel_gpu)
        .or_number(|p| p.unit.as_ref().map_or(0, |unit| unit.waves_per_simd)),
    row("CL_DEVICE_FEATURE_CAPABILITIES_INTEL", 0x4256, Mask(INTEL_FEATURES), "Feature capabilities (Intel)")
        .when(intel_gpu),
    row("CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR", 0x1073, Ulong, "")
        .when(|p| p.has_extension("cl_khr_integer_dot_product")).listed(never)
        .number_from("language.features", dot_product_inputs),

    row("CL_DEVICE_PARTITION_MAX_SUB_DEVICES", 0x1043, Uint, "  Max number of sub-devices").when(since::<120>)
        .under("Device Partition", "(core)"),
    row("CL_DEVICE_PARTITION_PROPERTIES", 0x1044, Properties(PARTITION), "  Supported partition types")
        .when(since::<120>).or_else(|_| Answer::Sizes(vec![0])),
    row("CL_DEVICE_PARTITION_AFFINITY_DOMAIN", 0x1045, Mask(AFFINITY), "  Supported affinity domains")
        .when(since::<120>),
    row("CL_DEVICE_PARTITION_TYPE", 0x1046, Properties(PARTITION), "").when(since::<120>).listed(never),

    row("CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS", 0x1003, Uint, "Max work item dimensions")
        .number_from("limits.workItemSizes", |p| p.limits.work_item_sizes.len() as u64),
    row("CL_DEVICE_MAX_WORK_ITEM_SIZES", 0x1005, Sizes, "Max work item sizes").shown(Extent)
        .from("limits.workItemSizes", |p| Answer::Sizes(p.limits.work_item_sizes.into())),
    row("CL_DEVICE_MAX_WORK_GROUP_SIZE", 0x1004, Size, "Max work group size")
        .number_from("limits.workGroupSize", |p| p.limits.reported_work_group_size()),
    row("CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD", 0x4030, Size, "Preferred work group size (AMD)").when(amd_gpu)
        .number_from("limits.usualLocalSize", |p| p.limits.usual_local_size),
    row("CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD", 0x4031, Size, "Max work group size (AMD)").when(amd_gpu)
        .number_from("limits.workGroupSize", |p| p.limits.work_group_size),
    row("CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE", 0x1067, Size, "Preferred work group size multiple (device)")
        .when(since::<300>).number_from("subGroups", preferred_multiple),
    // Not a device query: clinfo builds a small kernel, and asks that.
    row("CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE", 0x11B3, Size, "Preferred work group size multiple (kernel)")
        .when(never).listed(since::<110>).number_from("subGroups", preferred_multiple),
    row("CL_DEVICE_WARP_SIZE_NV", 0x4003, Uint, "Warp size (NV)").when(nvidia)
        .number_from("subGroups.size", |p| p.sub_groups.size),
    row("CL_DEVICE_WAVEFRONT_WIDTH_AMD", 0x4043, Uint, "Wavefront width (AMD)").when(amd_gpu)
        .number_from("subGroups.size", |p| p.sub_groups.size),
    row("CL_DEVICE_MAX_NUM_SUB_GROUPS", 0x105C, Uint, "Max sub-groups per work group").when(since::<210>)
        .or_number(max_sub_groups),
    row("CL_DEVICE_SUB_GROUP_SIZES_INTEL", 0x4108, Sizes, "Sub-group sizes (Intel)")
        .when(|p| p.has_extension("cl_intel_required_subgroup_size"))
        .from("subGroups.sizes", |p| Answer::Sizes(p.sub_groups.sizes.clone())),

    row("CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR", 0x1006, Uint, "  char").or(1)
        .shown(Joined(|p| vector_widths(p, "CHAR", None)))
        .under("Preferred / native vector sizes", ""),
    row("CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR", 0x1036, Uint, "").or(1),
    row("CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT", 0x1007, Uint, "  short").or(1)
        .shown(Joined(|p| vector_widths(p, "SHORT", None))),
    row("CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT", 0x1037, Uint, "").or(1),
    row("CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT", 0x1008, Uint, "  int").or(1)
        .shown(Joined(|p| vector_widths(p, "INT", None))),
    row("CL_DEVICE_NATIVE_VECTOR_WIDTH_INT", 0x1038, Uint, "").or(1),
    row("CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG", 0x1009, Uint, "  long").or(1)
        .shown(Joined(|p| vector_widths(p, "LONG", None))),
    row("CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG", 0x1039, Uint, "").or(1),
    row("CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF", 0x1034, Uint, "  half").or_number(|p| has_half(p).into())
        .shown(Joined(|p| vector_widths(p, "HALF", Some("cl_khr_fp16")))),
    row("CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF", 0x103C, Uint, "").or_number(|p| has_half(p).into()),
    row("CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT", 0x100A, Uint, "  float").or(1)
        .shown(Joined(|p| vector_widths(p, "FLOAT", None))),
    row("CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT", 0x103A, Uint, "").or(1),
    row("CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE", 0x100B, Uint, "  double").or_number(|p| has_double(p).into())
        .shown(Joined(|p| vector_widths(p, "DOUBLE", Some("cl_khr_fp64")))),
    row("CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE", 0x103B, Uint, "").or_number(|p| has_double(p).into()),

    row("CL_DEVICE_HALF_FP_CONFIG", 0x1033, Mask(FP_CONFIG), "Half-precision Floating-point support").when(has_half)
        .or(BASIC_FLOAT).shown(Precision("cl_khr_fp16")),
    row("CL_DEVICE_SINGLE_FP_CONFIG", 0x101B, Mask(FP_CONFIG), "Single-precision Floating-point support")
        .or(BASIC_FLOAT).shown(Flags("(core)")),
    row("CL_DEVICE_DOUBLE_FP_CONFIG", 0x1032, Mask(FP_CONFIG), "Double-precision Floating-point support")
        .listed(has_double).or_number(|p| if has_double(p) { BASIC_DOUBLE } else { 0 }).shown(Precision("cl_khr_fp64")),
    row("CL_DEVICE_ADDRESS_BITS", 0x100D, Uint, "Address bits").shown(Joined(addressing))
        .number_from("language.pointerBytes", |p| u64::from(p.language.pointer_bytes) * 8),
    row("CL_DEVICE_ENDIAN_LITTLE", 0x1026, Bool, "").or(1),

    row("CL_DEVICE_GLOBAL_MEM_SIZE", 0x101F, Ulong, "Global memory size").shown(Memory)
        .number_from("limits.globalMemory", |p| p.limits.global_memory),
    row("CL_DEVICE_GLOBAL_FREE_MEMORY_AMD", 0x4039, Sizes, "Global free memory (AMD)").when(amd_gpu).shown(Kibibytes)
        .or_else(|p| Answer::Sizes(vec![p.limits.global_memory / 1024; 2])),
    row("CL_DEVICE_GLOBAL_MEM_CHANNELS_AMD", 0x4044, Uint, "Global memory channels (AMD)").when(amd_gpu).or_unknown(),
    row("CL_DEVICE_GLOBAL_MEM_CHANNEL_BANKS_AMD", 0x4045, Uint, "Global memory banks per channel (AMD)").when(amd_gpu),
    row("CL_DEVICE_GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD", 0x4046, Uint, "Global memory bank width (AMD)").when(amd_gpu)
        .shown(BYTES),
    row("CL_DEVICE_ERROR_CORRECTION_SUPPORT", 0x1024, Bool, "Error Correction support"),
    row("CL_DEVICE_MAX_MEM_ALLOC_SIZE", 0x1010, Ulong, "Max memory allocation").shown(Memory)
        .number_from("limits.maxAllocation", |p| p.limits.max_allocation),
    row("CL_DEVICE_HOST_UNIFIED_MEMORY", 0x1035, Bool, "Unified memory for Host and Device").when(since::<110>),
    row("CL_DEVICE_INTEGRATED_MEMORY_NV", 0x4006, Bool, "Integrated memory (NV)").when(nvidia),
    row("CL_DEVICE_SVM_CAPABILITIES", 0x1053, Mask(SVM), "Shared Virtual Memory (SVM) capabilities").when(since::<200>)
        .shown(Flags("(core)")),
    row("CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE", 0x101A, Uint, "Minimum alignment for any data type").or(128).shown(BYTES),
    row("CL_DEVICE_MEM_BASE_ADDR_ALIGN", 0x1019, Uint, "Alignment of base address").or(1024).shown(Bits),
    row("CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT", 0x1058, Uint, "  SVM").when(since::<200>).shown(BYTES)
        .under("Preferred alignment for atomics", ""),
    row("CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT", 0x1059, Uint, "  Global").when(since::<200>).shown(BYTES),
    row("CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT", 0x105A, Uint, "  Local").when(since::<200>).shown(BYTES),
    row("CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES", 0x1063, Mask(ATOMICS), "Atomic memory capabilities").when(since::<300>)
        .or(0b1_0001),
    row("CL_DEVICE_ATOMIC_FENCE_CAPABILITIES", 0x1064, Mask(ATOMICS), "Atomic fence capabilities").when(since::<300>)
        .or(0b1_0011),
    row("CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE", 0x104D, Size, "Max size for global variable").when(since::<200>)
        .or_number(|p| if p.has_feature("__opencl_c_program_scope_global_variables") { 1 << 16 } else { 0 })
        .shown(Memory),
    row("CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE", 0x1054, Size, "Preferred total size of global vars")
        .when(since::<200>).shown(Memory),
    row("CL_DEVICE_GLOBAL_MEM_CACHE_TYPE", 0x101C, Enum(CACHE_TYPE), "Global Memory cache type"),
    row("CL_DEVICE_GLOBAL_MEM_CACHE_SIZE", 0x101E, Ulong, "Global Memory cache size").listed(has_cache).shown(Memory)
        .or_unknown(),
    row("CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE", 0x101D, Uint, "Global Memory cache line size").listed(has_cache)
        .shown(BYTES),

    row("CL_DEVICE_IMAGE_SUPPORT", 0x1016, Bool, "Image support")
        .number_from("language.images", |p| p.language.images.into()),
    row("CL_DEVICE_MAX_SAMPLERS", 0x1018, Uint, "  Max number of samplers per kernel").listed(images_since::<100>)
        .or_number(image_limit::<16>),
    row("CL_DEVICE_IMAGE_MAX_BUFFER_SIZE", 0x1040, Size, "  Max size for 1D images from buffer")
        .listed(images_since::<120>).or_number(image_limit::<65536>).shown(PIXELS),
    row("CL_DEVICE_IMAGE_MAX_ARRAY_SIZE", 0x1041, Size, "  Max 1D or 2D image array size").listed(images_since::<120>)
        .or_number(image_limit::<2048>).shown(Suffix(" images")),
    row("CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT", 0x104B, Uint, "  Base address alignment for 2D image buffers")
        .listed(images_from_buffers).shown(BYTES),
    row("CL_DEVICE_IMAGE_PITCH_ALIGNMENT", 0x104A, Uint, "  Pitch alignment for 2D image buffers")
        .listed(images_from_buffers).shown(PIXELS),
    row("CL_DEVICE_IMAGE2D_MAX_HEIGHT", 0x1012, Size, "  Max 2D image size").listed(images_since::<100>)
        .or_number(image_limit::<16384>).shown(Joined(|p| image_size(p, 2))),
    row("CL_DEVICE_IMAGE2D_MAX_WIDTH", 0x1011, Size, "").listed(images_since::<100>).or_number(image_limit::<16384>),
    row("CL_DEVICE_IMAGE3D_MAX_HEIGHT", 0x1014, Size, "  Max 3D image size").listed(images_since::<100>)
        .or_number(image_limit::<2048>).shown(Joined(|p| image_size(p, 3))),
    row("CL_DEVICE_IMAGE3D_MAX_WIDTH", 0x1013, Size, "").listed(images_since::<100>).or_number(image_limit::<2048>),
    row("CL_DEVICE_IMAGE3D_MAX_DEPTH", 0x1015, Size, "").listed(images_since::<100>).or_number(image_limit::<2048>),
    row("CL_DEVICE_MAX_READ_IMAGE_ARGS", 0x100E, Uint, "  Max number of read image args").listed(images_since::<100>)
        .or_number(image_limit::<128>),
    row("CL_DEVICE_MAX_WRITE_IMAGE_ARGS", 0x100F, Uint, "  Max number of write image args").listed(images_since::<100>)
        .or_number(image_limit::<64>),
    row("CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS", 0x104C, Uint, "  Max number of read/write image args")
        .when(since::<200>).listed(images_since::<200>)
        .or_number(|p| if p.has_feature("__opencl_c_read_write_images") { 64 } else { 0 }),

    row("CL_DEVICE_PIPE_SUPPORT", 0x1071, Bool, "Pipe support").when(since::<300>),
    row("CL_DEVICE_MAX_PIPE_ARGS", 0x1055, Uint, "Max number of pipe args").when(since::<200>),
    row("CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS", 0x1056, Uint, "Max active pipe reservations").when(since::<200>),
    row("CL_DEVICE_PIPE_MAX_PACKET_SIZE", 0x1057, Uint, "Max pipe packet size").when(since::<200>).shown(Memory),

    row("CL_DEVICE_LOCAL_MEM_TYPE", 0x1022, Enum(LOCAL_TYPE), "Local memory type").or(1),
    row("CL_DEVICE_LOCAL_MEM_SIZE", 0x1023, Ulong, "Local memory size").shown(Memory)
        .number_from("limits.localMemory", |p| p.limits.local_memory),
    row("CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD", 0x4047, Uint, "Local memory size per CU (AMD)").when(amd_gpu)
        .or_number(|p| p.limits.local_memory).shown(Memory),
    row("CL_DEVICE_LOCAL_MEM_BANKS_AMD", 0x4048, Uint, "Local memory banks (AMD)").when(amd_gpu)
        .or_number(|p| p.banks()),
    row("CL_DEVICE_REGISTERS_PER_BLOCK_NV", 0x4002, Uint, "Registers per block (NV)").when(nvidia)
        .or_number(registers_per_unit),
    row("CL_DEVICE_MAX_CONSTANT_ARGS", 0x1021, Uint, "Max number of constant args")
        .number_from("limits.constantArguments", |p| p.limits.constant_arguments),
    row("CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE", 0x1020, Ulong, "Max constant buffer size").shown(Memory)
        .number_from("limits.constantBuffer", |p| p.limits.constant_buffer),
    row("CL_DEVICE_PREFERRED_CONSTANT_BUFFER_SIZE_AMD", 0x4033, Size, "Preferred constant buffer size (AMD)")
        .when(amd_gpu).shown(Memory),
    row("CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT", 0x1069, Bool, "Generic address space support").when(since::<300>)
        .number_from("language.features", |p| p.has_feature("__opencl_c_generic_address_space").into()),
    row("CL_DEVICE_MAX_PARAMETER_SIZE", 0x1017, Size, "Max size of kernel argument").shown(Memory)
        .number_from("limits.parameterBytes", |p| p.limits.parameter_bytes),

    row("CL_DEVICE_QUEUE_PROPERTIES", 0x102A, Mask(QUEUE), "Queue properties").listed(|p| !since::<200>(p)).or(2)
        .shown(Flags("")),
    row("CL_DEVICE_QUEUE_ON_HOST_PROPERTIES", 0x102A, Mask(QUEUE), "Queue properties (on host)").listed(since::<200>)
        .number_from("info.CL_DEVICE_QUEUE_PROPERTIES", |p| get(p, "CL_DEVICE_QUEUE_PROPERTIES")).shown(Flags("")),
    row("CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES", 0x1070, Mask(ENQUEUE), "Device enqueue capabilities")
        .when(since::<300>),
    row("CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES", 0x104E, Mask(QUEUE), "Queue properties (on device)").when(since::<200>)
        .shown(Flags("")),
    row("CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE", 0x104F, Uint, "  Preferred size").when(since::<200>).shown(Memory),
    row("CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE", 0x1050, Uint, "  Max size").when(since::<200>).shown(Memory),
    row("CL_DEVICE_MAX_ON_DEVICE_QUEUES", 0x1051, Uint, "Max queues on device").when(since::<200>),
    row("CL_DEVICE_MAX_ON_DEVICE_EVENTS", 0x1052, Uint, "Max events on device").when(since::<200>),
    row("CL_DEVICE_PREFERRED_INTEROP_USER_SYNC", 0x1048, Bool, "Prefer user sync for interop").when(since::<120>).or(1),
    row("CL_DEVICE_PROFILING_TIMER_RESOLUTION", 0x1025, Size, "Profiling timer resolution").or(1).shown(Suffix("ns")),
    row("CL_DEVICE_PROFILING_TIMER_OFFSET_AMD", 0x4036, Ulong, "Profiling timer offset since Epoch (AMD)").when(amd)
        .shown(Time),

    row("CL_DEVICE_EXECUTION_CAPABILITIES", 0x1029, Mask(EXECUTION), "Execution capabilities").or(1).shown(Flags("")),
    row("CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT", 0x1065, Bool, "  Non-uniform work-groups").when(since::<300>),
    row("CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT", 0x1068, Bool, "  Work-group collective functions")
        .when(since::<300>)
        .number_from("language.features", |p| p.has_feature("__opencl_c_work_group_collective_functions").into()),
    row("CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS", 0x105D, Bool, "  Sub-group independent forward progress")
        .when(since::<210>),
    row("CL_DEVICE_THREAD_TRACE_SUPPORTED_AMD", 0x4049, Bool, "  Thread trace supported (AMD)").when(amd_gpu),
    row("CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV", 0x4005, Bool, "  Kernel execution timeout (NV)").when(nvidia),
    row("CL_DEVICE_GPU_OVERLAP_NV", 0x4004, Bool, "  Concurrent copy and kernel execution (NV)").when(nvidia),
    row("CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV", 0x4007, Uint, "    Number of async copy engines").when(nvidia)
        .or_unknown(),
    row("CL_DEVICE_AVAILABLE_ASYNC_QUEUES_AMD", 0x404C, Uint, "  Number of async queues (AMD)").when(amd_gpu),
    row("CL_DEVICE_MAX_REAL_TIME_COMPUTE_QUEUES_AMD", 0x404D, Uint, "  Max real-time compute queues (AMD)")
        .when(amd_gpu),
    row("CL_DEVICE_MAX_REAL_TIME_COMPUTE_UNITS_AMD", 0x404E, Uint, "  Max real-time compute units (AMD)").when(amd_gpu)
        .or_number(compute_units),
    row("CL_DEVICE_IL_VERSION", 0x105B, Text, "  IL version").when(since::<210>),
    row("CL_DEVICE_ILS_WITH_VERSION", 0x1061, NameVersions, "  ILs with version").when(since::<300>),
    row("CL_DEVICE_PRINTF_BUFFER_SIZE", 0x1049, Size, "printf() buffer size").when(since::<120>).or(1 << 20)
        .shown(Memory),
    row("CL_DEVICE_BUILT_IN_KERNELS", 0x103F, Text, "Built-in kernels").when(since::<120>),
    row("CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION", 0x1062, NameVersions, "Built-in kernels with version")
        .when(since::<300>),
    row("CL_DEVICE_EXTENSIONS", 0x1030, Text, "Device Extensions")
        .from("language.extensions", |p| Answer::Text(p.language.extensions.join(" "))),
    row("CL_DEVICE_EXTENSIONS_WITH_VERSION", 0x1060, NameVersions, "Device Extensions with Version").when(since::<300>)
        .or_else(|p| versioned(&p.language.extensions, 100)),
];
