//! The constants that answers are made of: enumerants, and the bits of masks.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name {
    pub value: u64,
    pub c_name: &'static str,
    /// What clinfo shows to people.
    pub label: &'static str,
}

/// The values of one C type.
#[derive(Debug, PartialEq, Eq)]
pub struct Names {
    pub c_type: &'static str,
    /// What clinfo's JSON calls the list of a mask's bits.
    pub json_key: &'static str,
    pub names: &'static [Name],
}

impl Names {
    pub fn of(&self, value: u64) -> Option<&'static Name> {
        self.names.iter().find(|name| name.value == value)
    }

    pub fn bits_of(&self, mask: u64) -> impl Iterator<Item = &'static Name> + use<> {
        self.names.iter().filter(move |name| name.value & mask != 0)
    }

    pub fn value_of(&self, c_name: &str) -> Option<u64> {
        self.names.iter().find(|name| name.c_name == c_name).map(|name| name.value)
    }
}

/// Every constant that an answer can hold, by its name in C. Some come more than once.
pub fn enumerants() -> impl Iterator<Item = (&'static str, u64)> {
    ALL.iter().flat_map(|names| names.names).map(|name| (name.c_name, name.value))
}

macro_rules! names {
    ($($table:ident: $c_type:ident $(as $key:literal)? { $($name:ident = $value:literal $($label:literal)?,)* })*) => {
        $(pub(super) const $table: &Names = &Names {
            c_type: stringify!($c_type),
            json_key: concat!($($key)?),
            names: &[$(Name { value: $value, c_name: stringify!($name), label: concat!($($label)?) }),*],
        };)*
        const ALL: &[&Names] = &[$($table),*];
    };
}

names! {
    DEVICE_TYPE: cl_device_type as "type" {
        CL_DEVICE_TYPE_DEFAULT = 1 "Default",
        CL_DEVICE_TYPE_CPU = 2 "CPU",
        CL_DEVICE_TYPE_GPU = 4 "GPU",
        CL_DEVICE_TYPE_ACCELERATOR = 8 "Accelerator",
        CL_DEVICE_TYPE_CUSTOM = 16 "Custom",
    }
    PARTITION: cl_device_partition_property {
        CL_NONE = 0 "None",
        CL_DEVICE_PARTITION_EQUALLY = 0x1086 "equally",
        CL_DEVICE_PARTITION_BY_COUNTS = 0x1087 "by counts",
        CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN = 0x1088 "by affinity domain",
    }
    AFFINITY: cl_device_affinity_domain as "domain" {
        CL_DEVICE_AFFINITY_DOMAIN_NUMA = 1 "NUMA",
        CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE = 2 "L4 cache",
        CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE = 4 "L3 cache",
        CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE = 8 "L2 cache",
        CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE = 16 "L1 cache",
        CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE = 32 "next partitionable",
    }
    FP_CONFIG: cl_device_fp_config as "config" {
        CL_FP_DENORM = 1 "Denormals",
        CL_FP_INF_NAN = 2 "Infinity and NANs",
        CL_FP_ROUND_TO_NEAREST = 4 "Round to nearest",
        CL_FP_ROUND_TO_ZERO = 8 "Round to zero",
        CL_FP_ROUND_TO_INF = 16 "Round to infinity",
        CL_FP_FMA = 32 "IEEE754-2008 fused multiply-add",
        CL_FP_SOFT_FLOAT = 64 "Support is emulated in software",
        CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT = 128 "Correctly-rounded divide and sqrt operations",
    }
    SVM: cl_device_svm_capabilities as "capabilities" {
        CL_DEVICE_SVM_COARSE_GRAIN_BUFFER = 1 "Coarse-grained buffer sharing",
        CL_DEVICE_SVM_FINE_GRAIN_BUFFER = 2 "Fine-grained buffer sharing",
        CL_DEVICE_SVM_FINE_GRAIN_SYSTEM = 4 "Fine-grained system sharing",
        CL_DEVICE_SVM_ATOMICS = 8 "Atomics",
    }
    ATOMICS: cl_device_atomic_capabilities as "capabilities" {
        CL_DEVICE_ATOMIC_ORDER_RELAXED = 1 "relaxed",
        CL_DEVICE_ATOMIC_ORDER_ACQ_REL = 2 "acquire/release",
        CL_DEVICE_ATOMIC_ORDER_SEQ_CST = 4 "sequentially-consistent",
        CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM = 8 "work-item scope",
        CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP = 16 "work-group scope",
        CL_DEVICE_ATOMIC_SCOPE_DEVICE = 32 "device scope",
        CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES = 64 "all-devices scope",
    }
    CACHE_TYPE: cl_device_mem_cache_type {
        CL_NONE = 0 "None",
        CL_READ_ONLY_CACHE = 1 "Read-Only",
        CL_READ_WRITE_CACHE = 2 "Read/Write",
    }
    LOCAL_TYPE: cl_device_local_mem_type {
        CL_NONE = 0 "None",
        CL_LOCAL = 1 "Local",
        CL_GLOBAL = 2 "Global",
    }
    QUEUE: cl_command_queue_properties as "queue_prop" {
        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE = 1 "Out-of-order execution",
        CL_QUEUE_PROFILING_ENABLE = 2 "Profiling",
    }
    ENQUEUE: cl_device_device_enqueue_capabilities as "capabilities" {
        CL_DEVICE_QUEUE_SUPPORTED = 1 "supported",
        CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT = 2 "replaceable default queue",
    }
    EXECUTION: cl_device_exec_capabilities as "type" {
        CL_EXEC_KERNEL = 1 "Run OpenCL kernels",
        CL_EXEC_NATIVE_KERNEL = 2 "Run native kernels",
    }
    INTEL_FEATURES: cl_device_feature_capabilities_intel as "features_intel" {
        CL_DEVICE_FEATURE_FLAG_DP4A_INTEL = 1 "DP4A",
        CL_DEVICE_FEATURE_FLAG_DPAS_INTEL = 2 "DPAS",
    }
    ADDRESS_QUALIFIER: cl_kernel_arg_address_qualifier {
        CL_KERNEL_ARG_ADDRESS_GLOBAL = 0x119B,
        CL_KERNEL_ARG_ADDRESS_LOCAL = 0x119C,
        CL_KERNEL_ARG_ADDRESS_CONSTANT = 0x119D,
        CL_KERNEL_ARG_ADDRESS_PRIVATE = 0x119E,
    }
    ACCESS_QUALIFIER: cl_kernel_arg_access_qualifier {
        CL_KERNEL_ARG_ACCESS_READ_ONLY = 0x11A0,
        CL_KERNEL_ARG_ACCESS_WRITE_ONLY = 0x11A1,
        CL_KERNEL_ARG_ACCESS_READ_WRITE = 0x11A2,
        CL_KERNEL_ARG_ACCESS_NONE = 0x11A3,
    }
    TYPE_QUALIFIER: cl_kernel_arg_type_qualifier {
        CL_KERNEL_ARG_TYPE_NONE = 0,
        CL_KERNEL_ARG_TYPE_CONST = 1,
        CL_KERNEL_ARG_TYPE_RESTRICT = 2,
        CL_KERNEL_ARG_TYPE_VOLATILE = 4,
        CL_KERNEL_ARG_TYPE_PIPE = 8,
    }
}
