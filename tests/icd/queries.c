// Drives every kernel query through the size protocol and its error codes. The platform must have two devices.

#include "check.h"

enum call { INFO, ARGUMENT, WORK_GROUP, SUB_GROUP, AMD };

struct query {
  const char *name;
  enum call call;
  cl_uint code;
  size_t size;
};

#define QUERY(call, name, type) {#name, call, name, sizeof(type)}
#define AMD_QUERY(code) {"AMD " #code, AMD, code, sizeof(size_t)}

static const char *SOURCE =
    "__attribute__((vec_type_hint(int))) kernel void sum(global const int *in, local int *part) {"
    "  local int own[4]; own[get_local_id(0)] = *in; barrier(CLK_LOCAL_MEM_FENCE); *part = own[1]; }";

static const struct query QUERIES[] = {
    QUERY(INFO, CL_KERNEL_FUNCTION_NAME, "sum"),
    QUERY(INFO, CL_KERNEL_NUM_ARGS, cl_uint),
    QUERY(INFO, CL_KERNEL_REFERENCE_COUNT, cl_uint),
    QUERY(INFO, CL_KERNEL_CONTEXT, cl_context),
    QUERY(INFO, CL_KERNEL_PROGRAM, cl_program),
    QUERY(INFO, CL_KERNEL_ATTRIBUTES, "vec_type_hint(int)"),
    QUERY(ARGUMENT, CL_KERNEL_ARG_ADDRESS_QUALIFIER, cl_kernel_arg_address_qualifier),
    QUERY(ARGUMENT, CL_KERNEL_ARG_ACCESS_QUALIFIER, cl_kernel_arg_access_qualifier),
    QUERY(ARGUMENT, CL_KERNEL_ARG_TYPE_NAME, "int*"),
    QUERY(ARGUMENT, CL_KERNEL_ARG_TYPE_QUALIFIER, cl_kernel_arg_type_qualifier),
    QUERY(ARGUMENT, CL_KERNEL_ARG_NAME, "in"),
    QUERY(WORK_GROUP, CL_KERNEL_WORK_GROUP_SIZE, size_t),
    QUERY(WORK_GROUP, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, size_t[3]),
    QUERY(WORK_GROUP, CL_KERNEL_LOCAL_MEM_SIZE, cl_ulong),
    QUERY(WORK_GROUP, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, size_t),
    QUERY(WORK_GROUP, CL_KERNEL_PRIVATE_MEM_SIZE, cl_ulong),
    QUERY(WORK_GROUP, CL_KERNEL_SPILL_MEM_SIZE_INTEL, cl_ulong),
    QUERY(SUB_GROUP, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, size_t),
    QUERY(SUB_GROUP, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, size_t),
    QUERY(SUB_GROUP, CL_KERNEL_MAX_NUM_SUB_GROUPS, size_t),
    QUERY(SUB_GROUP, CL_KERNEL_COMPILE_NUM_SUB_GROUPS, size_t),
    QUERY(SUB_GROUP, CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, size_t),
    AMD_QUERY(0x1), AMD_QUERY(0x2), AMD_QUERY(0x3), AMD_QUERY(0x4), AMD_QUERY(0x5), AMD_QUERY(0x6), AMD_QUERY(0x7),
    AMD_QUERY(0x8), AMD_QUERY(0x9), AMD_QUERY(0xA), AMD_QUERY(0xB), AMD_QUERY(0xC), AMD_QUERY(0xD),
};

static cl_int (*get_amd_info)(cl_kernel, cl_device_id, cl_uint, size_t, void *, size_t *);
static cl_device_id devices[2];
static cl_kernel kernel, shared_kernel;

static cl_int ask(const struct query *query, cl_kernel of, cl_device_id on, size_t room, void *value, size_t *size) {
  size_t local[] = {8, 8};
  switch (query->call) {
    case INFO: return clGetKernelInfo(of, query->code, room, value, size);
    case ARGUMENT: return clGetKernelArgInfo(of, 0, query->code, room, value, size);
    case WORK_GROUP: return clGetKernelWorkGroupInfo(of, on, query->code, room, value, size);
    case SUB_GROUP: return clGetKernelSubGroupInfo(of, on, query->code, sizeof local, local, room, value, size);
    default: return get_amd_info ? get_amd_info(of, on, query->code, room, value, size) : CL_INVALID_OPERATION;
  }
}

static void size_protocol(const struct query *query) {
  const char *name = query->name;
  unsigned char exact[64], long_output[64];
  size_t size = 0;
  memset(exact, 0x11, sizeof exact);
  memset(long_output, 0x22, sizeof long_output);
  check(name, "null value", ask(query, kernel, device, 1, NULL, &size), CL_SUCCESS);
  check(name, "size", size, query->size);
  check(name, "short output", ask(query, kernel, device, query->size - 1, exact, NULL), CL_INVALID_VALUE);
  check(name, "short output untouched", exact[0], 0x11);
  check(name, "exact output", ask(query, kernel, device, query->size, exact, NULL), CL_SUCCESS);
  check(name, "long output", ask(query, kernel, device, sizeof long_output, long_output, &size), CL_SUCCESS);
  check(name, "long output's size", size, query->size);
  check(name, "same answer", memcmp(exact, long_output, query->size), 0);
  check(name, "tail untouched", long_output[query->size], 0x22);
  check(name, "null kernel", ask(query, NULL, device, 0, NULL, &size), CL_INVALID_KERNEL);
  if (query->call == INFO || query->call == ARGUMENT) return;
  check(name, "null device", ask(query, kernel, NULL, 0, NULL, &size), CL_SUCCESS);
  check(name, "null device of two", ask(query, shared_kernel, NULL, 0, NULL, &size), CL_INVALID_DEVICE);
  check(name, "foreign device", ask(query, kernel, devices[1], 0, NULL, &size), CL_INVALID_DEVICE);
}

static void errors(void) {
  cl_kernel plain = kernel_of(context, SOURCE, "");
  size_t size, sizes[3];
  CHECK(clGetKernelInfo(kernel, 0, 0, NULL, &size), CL_INVALID_VALUE);
  CHECK(clGetKernelArgInfo(kernel, 2, CL_KERNEL_ARG_NAME, 0, NULL, &size), CL_INVALID_ARG_INDEX);
  CHECK(clGetKernelArgInfo(kernel, 0, CL_KERNEL_NUM_ARGS, 0, NULL, &size), CL_INVALID_VALUE);
  CHECK(clGetKernelArgInfo(plain, 0, CL_KERNEL_ARG_NAME, 0, NULL, &size), CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
  CHECK(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_GLOBAL_WORK_SIZE, sizeof sizes, sizes, NULL), CL_INVALID_VALUE);
}

static void sub_group_inputs(void) {
  const cl_uint size_for = CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, local_for = CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT;
  size_t size = 0, width = 0, input[] = {2, 1, 1, 1}, local[] = {7, 7, 7};
  CHECK(clGetKernelSubGroupInfo(kernel, device, size_for, 8, NULL, 0, NULL, &size), CL_INVALID_VALUE);
  CHECK(clGetKernelSubGroupInfo(kernel, device, size_for, 12, input, 0, NULL, &size), CL_INVALID_VALUE);
  CHECK(clGetKernelSubGroupInfo(kernel, device, size_for, 32, input, 0, NULL, &size), CL_INVALID_VALUE);
  CHECK(clGetKernelSubGroupInfo(kernel, device, size_for, 24, input, sizeof width, &width, NULL), CL_SUCCESS);
  CHECK(clGetKernelSubGroupInfo(kernel, device, local_for, 8, input, 16, local, &size), CL_SUCCESS);
  CHECK(size == 16 && local[0] == 2 * width && local[1] == 1 && local[2] == 7, 1);
}

static cl_ulong local_bytes(size_t argument) {
  cl_ulong bytes = 0;
  REQUIRE(!clSetKernelArg(kernel, 1, argument, NULL));
  REQUIRE(!clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes, NULL));
  return bytes;
}

static void local_memory(void) {
  CHECK(local_bytes(1024), 1040);
  CHECK(local_bytes(16), 32);
}

int main(void) {
  open_first_device();
  REQUIRE(!clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, NULL));
  get_amd_info = clGetExtensionFunctionAddressForPlatform(platform, "clGetKernelInfoAMD");
  kernel = kernel_of(context, SOURCE, "-cl-kernel-arg-info");
  shared_kernel = kernel_of(clCreateContext(NULL, 2, devices, NULL, NULL, NULL), SOURCE, "");
  for (size_t index = 0; index < sizeof QUERIES / sizeof *QUERIES; index++) size_protocol(&QUERIES[index]);
  errors();
  sub_group_inputs();
  local_memory();
  puts("done");
}
