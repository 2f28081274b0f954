// What only a C client can get wrong or rely on: raw arguments, pointers, blocking, callbacks and threads.

#include <pthread.h>
#include <stdatomic.h>

#include "check.h"

static const char *ADD = "kernel void add(global int *data, int amount) { data[get_global_id(0)] += amount; }";
static cl_command_queue queue;
static int is_ours;

static cl_mem buffer_of(cl_mem_flags flags, size_t size, void *data) {
  return clCreateBuffer(context, flags, size, data, NULL);
}

static cl_int add(cl_command_queue on, cl_kernel kernel, cl_mem buffer, cl_int amount, size_t count) {
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  clSetKernelArg(kernel, 1, sizeof amount, &amount);
  return clEnqueueNDRangeKernel(on, kernel, 1, NULL, &count, NULL, 0, NULL, NULL);
}

static void arguments(void) {
  cl_kernel kernel = kernel_of(context, "kernel void k(global int *p, local int *l, float3 v) {}", "");
  cl_mem none = NULL;
  cl_float3 vector = {{0}};
  CHECK(clSetKernelArg(kernel, 0, sizeof none, &none), CL_SUCCESS);
  CHECK(clSetKernelArg(kernel, 0, sizeof none, NULL), CL_SUCCESS);
  CHECK(clSetKernelArg(kernel, 0, 4, &none), CL_INVALID_ARG_SIZE);
  CHECK(clSetKernelArg(kernel, 1, 0, NULL), CL_INVALID_ARG_SIZE);
  CHECK(clSetKernelArg(kernel, 1, sizeof none, &none), CL_INVALID_ARG_VALUE);
  CHECK(clSetKernelArg(kernel, 2, 8, &vector), CL_INVALID_ARG_SIZE);
  // PoCL 3.1 takes the first, and crashes on the second.
  if (is_ours) CHECK(clSetKernelArg(kernel, 2, 12, &vector), CL_INVALID_ARG_SIZE);
  if (is_ours) CHECK(clSetKernelArg(kernel, 2, sizeof vector, NULL), CL_INVALID_ARG_VALUE);
  CHECK(clSetKernelArg(kernel, 3, sizeof vector, &vector), CL_INVALID_ARG_INDEX);
  CHECK(clEnqueueTask(queue, kernel, 0, NULL, NULL), CL_INVALID_KERNEL_ARGS);
}

static void null_pointers(void) {
  cl_mem buffer = buffer_of(0, 4, NULL);
  cl_int code, value;
  CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, NULL, 0, NULL, NULL), CL_INVALID_VALUE);
  CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, &value, 1, NULL, NULL), CL_INVALID_EVENT_WAIT_LIST);
  CHECK(clEnqueueReadBuffer(queue, NULL, CL_TRUE, 0, 4, &value, 0, NULL, NULL), CL_INVALID_MEM_OBJECT);
  CHECK((clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4, NULL, &code), code), CL_INVALID_HOST_PTR);
  // PoCL 3.1 crashes.
  if (is_ours) CHECK((clCreateProgramWithSource(context, 1, NULL, NULL, &code), code), CL_INVALID_VALUE);
}

static void mapping(void) {
  cl_int host[] = {1, 2, 3}, read[3];
  cl_kernel kernel = kernel_of(context, ADD, "");
  cl_mem buffers[] = {buffer_of(CL_MEM_COPY_HOST_PTR, sizeof host, host), buffer_of(CL_MEM_USE_HOST_PTR, sizeof host, host)};
  for (int uses_host = 0; uses_host < 2; uses_host++) {
    cl_mem buffer = buffers[uses_host];
    REQUIRE(!add(queue, kernel, buffer, 10, 3));
    cl_int *mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 4, 8, 0, NULL, NULL, NULL);
    CHECK(mapped == host + 1, uses_host);
    CHECK(mapped[0], 12);
    mapped[1] = 7;
    CHECK(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL), CL_SUCCESS);
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof read, read, 0, NULL, NULL), CL_SUCCESS);
    CHECK(read[0] == 11 && read[2] == 7, 1);
  }
}

static void images(void) {
  cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 2, .image_height = 2};
  cl_mem image = clCreateImage(context, 0, &format, &shape, NULL, NULL);
  size_t origin[] = {0, 0, 0}, region[] = {2, 2, 1}, pitch = 0;
  cl_uint color[] = {1, 2, 3, 4};
  CHECK(clEnqueueFillImage(queue, image, color, origin, region, 0, NULL, NULL), CL_SUCCESS);
  char *pixels = clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ, origin, region, &pitch, NULL, 0, NULL, NULL, NULL);
  CHECK(memcmp(pixels + pitch + 4, "\1\2\3\4", 4), 0);
}

static void binaries(void) {
  cl_program program;
  size_t size;
  cl_int status = 1, value = 1;
  clGetKernelInfo(kernel_of(context, ADD, ""), CL_KERNEL_PROGRAM, sizeof program, &program, NULL);
  REQUIRE(!clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
  const unsigned char *binary = malloc(size);
  CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL), CL_SUCCESS);
  cl_program copy = clCreateProgramWithBinary(context, 1, &device, &size, &binary, &status, NULL);
  CHECK(status || clBuildProgram(copy, 0, NULL, NULL, NULL, NULL), 0);
  cl_mem buffer = buffer_of(CL_MEM_COPY_HOST_PTR, 4, &value);
  add(queue, clCreateKernel(copy, "add", NULL), buffer, 4, 1);
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, &value, 0, NULL, NULL);
  CHECK(value, 5);
}

static atomic_int calls;

static void open_gate(cl_event event, cl_int status, void *gate) {
  calls += status == CL_COMPLETE && clReleaseEvent(event) == CL_SUCCESS;
  clSetUserEventStatus(gate, CL_COMPLETE);
}

static void callbacks_may_call_back_in(void) {
  cl_event filled, gate = clCreateUserEvent(context, NULL);
  REQUIRE(!clEnqueueFillBuffer(queue, buffer_of(0, 1, NULL), "", 1, 0, 1, 0, NULL, &filled));
  CHECK(clSetEventCallback(filled, CL_COMPLETE, open_gate, gate), CL_SUCCESS);
  CHECK(clEnqueueMarkerWithWaitList(queue, 1, &gate, NULL) || clFinish(queue), 0);
  CHECK(calls, 1);
}

static void ask_status(cl_event event, cl_int status, void *gate) {
  calls += clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL) == CL_SUCCESS;
  clSetUserEventStatus(gate, CL_COMPLETE);
}

static void a_released_event_lasts_for_its_callback(void) {
  cl_event marker, start = clCreateUserEvent(context, NULL), gate = clCreateUserEvent(context, NULL);
  calls = 0;
  REQUIRE(!clEnqueueMarkerWithWaitList(queue, 1, &start, &marker));
  CHECK(clSetEventCallback(marker, CL_COMPLETE, ask_status, gate) || clReleaseEvent(marker), 0);
  CHECK(clSetUserEventStatus(start, CL_COMPLETE) || clWaitForEvents(1, &gate), 0);
  CHECK(calls, 1);
}

static void *count_up(void *total) {
  cl_command_queue own = clCreateCommandQueue(context, device, 0, NULL);
  cl_kernel kernel = kernel_of(context, ADD, "");
  cl_mem buffer = buffer_of(CL_MEM_COPY_HOST_PTR, 4, total);
  for (int step = 1; step <= 20; step++) {
    add(own, kernel, buffer, step, 1);
    clEnqueueReadBuffer(own, buffer, CL_TRUE, 0, 4, total, 0, NULL, NULL);
  }
  return NULL;
}

static void threads(void) {
  pthread_t all[4];
  cl_int totals[4] = {0, 1000, 2000, 3000};
  for (int index = 0; index < 4; index++) pthread_create(&all[index], NULL, count_up, &totals[index]);
  for (int index = 0; index < 4; index++) CHECK((pthread_join(all[index], NULL), totals[index]), 1000 * index + 210);
}

// The specification leaves these undefined, or lets a driver have the feature.
static void ours_only(void) {
  cl_mem stale = buffer_of(0, 4, NULL);
  cl_int code;
  clReleaseMemObject(stale);
  buffer_of(0, 4, NULL);
  CHECK(clRetainMemObject(stale), CL_INVALID_MEM_OBJECT);
  CHECK(clFinish((cl_command_queue)context), CL_INVALID_COMMAND_QUEUE);
  CHECK((clCreatePipe(context, 0, 4, 4, NULL, &code), code), CL_INVALID_OPERATION);
  CHECK(clEnqueueSVMUnmap(queue, &code, 0, NULL, NULL), CL_INVALID_OPERATION);
  CHECK(clEnqueueSVMUnmap((cl_command_queue)context, &code, 0, NULL, NULL), CL_INVALID_COMMAND_QUEUE);
  CHECK((clCreatePipe((cl_context)queue, 0, 4, 4, NULL, &code), code), CL_INVALID_CONTEXT);
  CHECK(clSVMAlloc(context, 0, 4, 0), NULL);
  CHECK(clSetKernelArg(kernel_of(context, "kernel void k(sampler_t s) {}", ""), 0, sizeof(cl_sampler), NULL), CL_INVALID_SAMPLER);
}

// These follow the text of OpenCL 3.1.1, which is newer than PoCL 3.1.
static void codes_of_the_specification(void) {
  cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  cl_int code, pixels[4];
  CHECK(clSetKernelArg(kernel_of(context, "kernel void k(image2d_t i) {}", ""), 0, sizeof(cl_mem), NULL), CL_INVALID_MEM_OBJECT);
  CHECK((clCreateImage2D(context, CL_MEM_COPY_HOST_PTR, &format, 2, 2, 4, pixels, &code), code), CL_INVALID_IMAGE_SIZE);
  CHECK((clCreateImage3D(context, 0, &format, 2, 2, 1, 0, 0, NULL, &code), code), CL_INVALID_IMAGE_SIZE);
  CHECK((clCreateImage3D(context, 0, &format, 2, 2, 2, 0, 0, NULL, &code), code), CL_SUCCESS);
  CHECK(clEnqueueReadBuffer(queue, buffer_of(0, 4, NULL), CL_TRUE, 0, 0, pixels, 0, NULL, NULL), CL_SUCCESS);
  CHECK(clEnqueueReadBuffer(queue, buffer_of(0, 4, NULL), CL_TRUE, 0, 0, NULL, 0, NULL, NULL), CL_INVALID_VALUE);
}

static void report(const char *message, const void *details, size_t size, void *place) {
  snprintf(place, 200, "%s", message);
}

static void error_callback(void) {
  char message[200] = "";
  cl_context own = clCreateContext(NULL, 1, &device, report, message, NULL);
  cl_command_queue on = clCreateCommandQueue(own, device, 0, NULL);
  CHECK(clEnqueueTask(on, kernel_of(own, "kernel void k() { __asm__ volatile(\"s_nop 0\"); }", ""), 0, NULL, NULL), 0);
  CHECK(clFinish(on), CL_INVALID_PROGRAM_EXECUTABLE);
  CHECK(strstr(message, "inline assembly") != NULL, 1);
}

static void printing(void) {
  cl_kernel kernel = kernel_of(context, "kernel void k(global int *p, int n) { printf(\"ok printed %d\\n\", n); p[1] = 0; }", "");
  CHECK(add(queue, kernel, buffer_of(0, getenv("CLSCOPE_CHECK") ? 4 : 8, NULL), 42, 1) || clFinish(queue), 0);
}

int main(int count, char **words) {
  is_ours = count < 2 || strcmp(words[1], "--portable");
  open_first_device();
  REQUIRE(queue = clCreateCommandQueue(context, device, 0, NULL));
  arguments();
  null_pointers();
  mapping();
  images();
  binaries();
  callbacks_may_call_back_in();
  a_released_event_lasts_for_its_callback();
  threads();
  printing();
  if (is_ours) ours_only();
  if (is_ours) codes_of_the_specification();
  if (is_ours) error_callback();
  puts("done");
}
