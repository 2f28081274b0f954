//! The constants that calls take and return, without their `CL_` prefix. Users reach them through `constants`.

#![expect(non_upper_case_globals, reason = "channel orders such as sRGBA keep the spelling of the specification")]

/// How to write, in a message, an enumerant whose value is unique, such as a channel order or a command type.
pub fn spell(value: u32) -> String {
    let is_unique = |(_, known): &&(&str, i64)| *known == i64::from(value) && value > 0x1000;
    NAMED.iter().find(is_unique).map_or_else(|| format!("{value:#x}"), |(name, _)| (*name).to_owned())
}

macro_rules! constants {
    ($($ty:ident { $($name:ident = $value:expr,)* })*) => {
        $($(pub const $name: $ty = $value;)*)*

        /// The constants of this module by their names in C.
        pub const NAMED: &[(&str, i64)] = &[$($((concat!("CL_", stringify!($name)), $name as i64),)*)*];
    };
}

constants! {
    // cl_bool
    u32 {
        FALSE = 0,
        TRUE = 1,
    }
    // cl_device_type
    u64 {
        DEVICE_TYPE_DEFAULT = 1 << 0,
        DEVICE_TYPE_CPU = 1 << 1,
        DEVICE_TYPE_GPU = 1 << 2,
        DEVICE_TYPE_ACCELERATOR = 1 << 3,
        DEVICE_TYPE_CUSTOM = 1 << 4,
        DEVICE_TYPE_ALL = 0xFFFF_FFFF,
    }
    // cl_context_properties
    u64 {
        CONTEXT_PLATFORM = 0x1084,
        CONTEXT_INTEROP_USER_SYNC = 0x1085,
    }
    // cl_command_queue_properties
    u64 {
        QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE = 1 << 0,
        QUEUE_PROFILING_ENABLE = 1 << 1,
        QUEUE_ON_DEVICE = 1 << 2,
        QUEUE_ON_DEVICE_DEFAULT = 1 << 3,
    }
    // cl_mem_flags
    u64 {
        MEM_READ_WRITE = 1 << 0,
        MEM_WRITE_ONLY = 1 << 1,
        MEM_READ_ONLY = 1 << 2,
        MEM_USE_HOST_PTR = 1 << 3,
        MEM_ALLOC_HOST_PTR = 1 << 4,
        MEM_COPY_HOST_PTR = 1 << 5,
        MEM_HOST_WRITE_ONLY = 1 << 7,
        MEM_HOST_READ_ONLY = 1 << 8,
        MEM_HOST_NO_ACCESS = 1 << 9,
        MEM_KERNEL_READ_AND_WRITE = 1 << 12,
    }
    // cl_mem_migration_flags
    u64 {
        MIGRATE_MEM_OBJECT_HOST = 1 << 0,
        MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED = 1 << 1,
    }
    // cl_map_flags
    u64 {
        MAP_READ = 1 << 0,
        MAP_WRITE = 1 << 1,
        MAP_WRITE_INVALIDATE_REGION = 1 << 2,
    }
    // cl_mem_object_type
    u32 {
        MEM_OBJECT_BUFFER = 0x10F0,
        MEM_OBJECT_IMAGE2D = 0x10F1,
        MEM_OBJECT_IMAGE3D = 0x10F2,
        MEM_OBJECT_IMAGE2D_ARRAY = 0x10F3,
        MEM_OBJECT_IMAGE1D = 0x10F4,
        MEM_OBJECT_IMAGE1D_ARRAY = 0x10F5,
        MEM_OBJECT_IMAGE1D_BUFFER = 0x10F6,
    }
    // cl_channel_order
    u32 {
        R = 0x10B0,
        A = 0x10B1,
        RG = 0x10B2,
        RA = 0x10B3,
        RGB = 0x10B4,
        RGBA = 0x10B5,
        BGRA = 0x10B6,
        ARGB = 0x10B7,
        INTENSITY = 0x10B8,
        LUMINANCE = 0x10B9,
        Rx = 0x10BA,
        RGx = 0x10BB,
        RGBx = 0x10BC,
        DEPTH = 0x10BD,
        sRGB = 0x10BF,
        sRGBx = 0x10C0,
        sRGBA = 0x10C1,
        sBGRA = 0x10C2,
        ABGR = 0x10C3,
    }
    // cl_channel_type
    u32 {
        SNORM_INT8 = 0x10D0,
        SNORM_INT16 = 0x10D1,
        UNORM_INT8 = 0x10D2,
        UNORM_INT16 = 0x10D3,
        UNORM_SHORT_565 = 0x10D4,
        UNORM_SHORT_555 = 0x10D5,
        UNORM_INT_101010 = 0x10D6,
        SIGNED_INT8 = 0x10D7,
        SIGNED_INT16 = 0x10D8,
        SIGNED_INT32 = 0x10D9,
        UNSIGNED_INT8 = 0x10DA,
        UNSIGNED_INT16 = 0x10DB,
        UNSIGNED_INT32 = 0x10DC,
        HALF_FLOAT = 0x10DD,
        FLOAT = 0x10DE,
        UNORM_INT_101010_2 = 0x10E0,
    }
    // cl_addressing_mode
    u32 {
        ADDRESS_NONE = 0x1130,
        ADDRESS_CLAMP_TO_EDGE = 0x1131,
        ADDRESS_CLAMP = 0x1132,
        ADDRESS_REPEAT = 0x1133,
        ADDRESS_MIRRORED_REPEAT = 0x1134,
    }
    // cl_filter_mode
    u32 {
        FILTER_NEAREST = 0x1140,
        FILTER_LINEAR = 0x1141,
    }
    // cl_buffer_create_type
    u32 {
        BUFFER_CREATE_TYPE_REGION = 0x1220,
    }
    // cl_kernel_sub_group_info, as cl_khr_subgroups names it
    u32 {
        KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE_KHR = 0x2033,
        KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE_KHR = 0x2034,
    }
    // cl_program_binary_type
    u32 {
        PROGRAM_BINARY_TYPE_NONE = 0x0,
        PROGRAM_BINARY_TYPE_COMPILED_OBJECT = 0x1,
        PROGRAM_BINARY_TYPE_LIBRARY = 0x2,
        PROGRAM_BINARY_TYPE_EXECUTABLE = 0x4,
    }
    // cl_build_status
    i32 {
        BUILD_SUCCESS = 0,
        BUILD_NONE = -1,
        BUILD_ERROR = -2,
        BUILD_IN_PROGRESS = -3,
    }
    // cl_command_type
    u32 {
        COMMAND_NDRANGE_KERNEL = 0x11F0,
        COMMAND_TASK = 0x11F1,
        COMMAND_READ_BUFFER = 0x11F3,
        COMMAND_WRITE_BUFFER = 0x11F4,
        COMMAND_COPY_BUFFER = 0x11F5,
        COMMAND_READ_IMAGE = 0x11F6,
        COMMAND_WRITE_IMAGE = 0x11F7,
        COMMAND_COPY_IMAGE = 0x11F8,
        COMMAND_COPY_IMAGE_TO_BUFFER = 0x11F9,
        COMMAND_COPY_BUFFER_TO_IMAGE = 0x11FA,
        COMMAND_MAP_BUFFER = 0x11FB,
        COMMAND_MAP_IMAGE = 0x11FC,
        COMMAND_UNMAP_MEM_OBJECT = 0x11FD,
        COMMAND_MARKER = 0x11FE,
        COMMAND_READ_BUFFER_RECT = 0x1201,
        COMMAND_WRITE_BUFFER_RECT = 0x1202,
        COMMAND_COPY_BUFFER_RECT = 0x1203,
        COMMAND_USER = 0x1204,
        COMMAND_BARRIER = 0x1205,
        COMMAND_MIGRATE_MEM_OBJECTS = 0x1206,
        COMMAND_FILL_BUFFER = 0x1207,
        COMMAND_FILL_IMAGE = 0x1208,
    }
    // The execution status of a command
    i32 {
        COMPLETE = 0x0,
        RUNNING = 0x1,
        SUBMITTED = 0x2,
        QUEUED = 0x3,
    }
}
