"""A client that knows nothing of us: pyopencl generates, builds and launches its own kernels."""

import numpy
import pyopencl
import pyopencl.array

queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
numbers = pyopencl.array.to_device(queue, numpy.arange(1000, dtype=numpy.int32))
print(queue.device.platform.name, pyopencl.array.sum(numbers * 2 + 1).get(), pyopencl.array.cumsum(numbers).get()[-1])
