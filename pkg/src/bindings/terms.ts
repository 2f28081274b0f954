// Generated from the Rust types. To refresh: UPDATE_EXPECT=1 cargo test --features typescript --test typescript

/** By language, OpenCL's phrases, each with that language's. */
export const TERMS: Record<string, [string, string][] | undefined> = {
  wgsl: [
    ["a work-group of ", "a `@workgroup_size` of "],
    ["bytes of local memory", "bytes of `var<workgroup>` memory"],
    ["this barrier is under", "this `workgroupBarrier` or other barrier is under"],
    ["(CL_KERNEL_WORK_GROUP_SIZE)", "(maxComputeInvocationsPerWorkgroup)"],
    ["(CL_DEVICE_MAX_WORK_ITEM_SIZES)", "(maxComputeWorkgroupSizeX, Y and Z)"],
    ["(CL_DEVICE_LOCAL_MEM_SIZE)", "(maxComputeWorkgroupStorageSize)"],
    ["a work-item", "an invocation"],
    ["work-item", "invocation"],
    ["work-group", "workgroup"],
    ["sub-group", "subgroup"],
    ["global nor local memory", "storage nor workgroup memory"],
    ["local memory", "workgroup memory"],
    ["local bytes", "workgroup bytes"],
    ["local size", "workgroup size"],
    ["global memory", "storage memory"],
    ["global size", "grid size"],
    ["the NDRange", "the grid"],
    ["OpenCL ", "WGSL "],
  ],
};
