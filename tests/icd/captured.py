"""A pyopencl program that knows nothing of clscope. It prints, as JSON, what each of its kernels left in `out`."""

import json
import sys

import numpy
import pyopencl as cl
import pyopencl.array

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
COPY = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
results = {}


def buffer(values, dtype=numpy.float32):
    return cl.Buffer(context, COPY, hostbuf=numpy.array(values, dtype))


def keep(name, out, dtype=numpy.float32):
    values = numpy.empty(out.size // numpy.dtype(dtype).itemsize, dtype)
    cl.enqueue_copy(queue, values, out)
    results[name] = values[-512:].tolist()


SOURCE = """
#include "factor.h"
typedef struct { char tag; float weight; } Step;

kernel void reverse(global float *out, local float *tile, Step step, float2 pair, global int *nothing) {
  size_t own = get_local_id(0);
  tile[own] = out[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = tile[get_local_size(0) - 1 - own] * FACTOR + step.weight + pair.y + SHIFT + !nothing;
}
kernel void shift(global float *whole, global float *out) { whole[256] = 5; out[1] += out[0]; }
global float three = 3;
kernel void alias(global float *out, global void *same) { *(global float *)same = three; out[1] = out[0]; }
kernel void sample(read_only image2d_t picture, sampler_t sampler, global float4 *out) {
  out[get_global_id(0)] = read_imagef(picture, sampler, (float2)(0.375f * get_global_id(0), 0.25f));
}
kernel void large(global float *out, ulong last) { out[last] += out[last - 1]; }
"""
built = cl.Program(context, SOURCE).build(["-cl-std=CL2.0", "-DSHIFT=100", "-I", sys.argv[1]])
program = cl.Program(context, context.devices, built.binaries).build()

# The kernel waits for a write that is enqueued after it, on another queue.
out, gate = buffer([0] * 16), cl.UserEvent(context)
step = numpy.array((1, 0.5), numpy.dtype([("tag", "i1"), ("weight", "f4")], align=True))[()]
arguments = out, cl.LocalMemory(16), step, numpy.array([0, 0.25], numpy.float32), None
program.reverse(queue, (8,), (4,), *arguments, global_offset=(4,), wait_for=[gate])
cl.enqueue_copy(cl.CommandQueue(context), out, numpy.arange(16, dtype=numpy.float32))
gate.set_status(cl.command_execution_status.COMPLETE)
keep("reverse", out)

whole = buffer(range(300))
program.shift(queue, (1,), None, whole, whole.get_sub_region(1024, 8))
keep("shift", whole)

out = buffer([1, 2])
program.alias(queue, (1,), None, out, out)
keep("alias", out)

pixels = numpy.arange(0, 256, 8, dtype=numpy.uint8)
form = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNORM_INT8)
picture, out = cl.Image(context, COPY, form, shape=(4, 2), hostbuf=pixels), buffer([0] * 16)
program.sample(queue, (4,), None, picture, cl.Sampler(context, True, cl.addressing_mode.REPEAT, cl.filter_mode.LINEAR), out)
keep("sample", out)

out = buffer(numpy.arange(5 << 20))
program.large(queue, (1,), None, out, numpy.uint64((5 << 20) - 1))
keep("large", out)

helper = cl.Program(context, "static int own() { return 4; } int four() { return own(); }").compile()
user = "static int own() { return K; } int four(); kernel void linked(global int *out) { *out = own() * four(); }"
out = buffer([0], numpy.int32)
cl.link_program(context, [helper, cl.Program(context, user).compile(["-DK=3"])]).linked(queue, (1,), None, out)
keep("linked", out, numpy.int32)

numbers = cl.array.to_device(queue, numpy.arange(1000, dtype=numpy.float32))
results["sum"] = [float(cl.array.sum(numbers * 2 + 1).get())]
print(json.dumps(results))
