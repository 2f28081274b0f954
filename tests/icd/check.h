// What the C programs share. Each check prints one line, so that two drivers' runs can be compared.

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(const char *subject, const char *aspect, long long actual, long long expected) {
  if (actual == expected) printf("ok %s: %s\n", subject, aspect);
  else printf("FAILED %s: %s: %lld, not %lld\n", subject, aspect, actual, expected);
  fflush(stdout);
}

#define CHECK(actual, expected) check(__func__, #actual, (long long)(actual), (long long)(expected))

#define REQUIRE(condition)                                      \
  if (!(condition)) {                                           \
    printf("FAILED line %d: %s\n", __LINE__, #condition);       \
    exit(1);                                                    \
  }

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;

static void open_first_device(void) {
  REQUIRE(!clGetPlatformIDs(1, &platform, NULL));
  REQUIRE(!clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  REQUIRE(context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL));
}

static cl_kernel kernel_of(cl_context owner, const char *source, const char *options) {
  cl_program program = clCreateProgramWithSource(owner, 1, &source, NULL, NULL);
  cl_kernel kernel;
  REQUIRE(!clBuildProgram(program, 0, NULL, options, NULL, NULL));
  REQUIRE(!clCreateKernelsInProgram(program, 1, &kernel, NULL));
  clReleaseProgram(program);
  return kernel;
}
