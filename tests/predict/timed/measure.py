"""Times launches on an NVIDIA GPU, under its own OpenCL driver and NVRTC, and prints a line of JSON for each.

    python3 measure.py > h100.jsonl             the launches of launches.py
    python3 measure.py CASES.jsonl FOLDER       others, whose files are in FOLDER

It needs CuPy. A time is the median of runs that follow one another, each between two of the driver's timestamps.
"""

import ctypes as c
import json
import os
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cupy
import numpy

RUNS = 9
WARM_UP_SECONDS = 0.1
TYPES = dict(char="i1", uchar="u1", short="i2", ushort="u2", int="i4", uint="u4", long="i8", ulong="u8", float="f4", double="f8")
CL_DEVICE_TYPE_GPU, CL_PLATFORM_NAME, CL_QUEUE_PROFILING_ENABLE = 4, 0x902, 2
CL_MEM_READ_WRITE, CL_MEM_COPY_HOST_PTR, CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END = 1, 32, 0x1282, 0x1283
CL_CHANNELS = dict(R=0x10B0, RGBA=0x10B5, UNORM_INT8=0x10D2, FLOAT=0x10DE)


def contents(argument):
    """A buffer on the GPU. Its random numbers have the launch's distribution, but are not the same numbers."""
    kind, fill = numpy.dtype(TYPES[argument["buffer"]]), argument.get("fill", 0)
    if "data" in argument:
        return cupy.array(argument["data"], kind)
    if fill == "iota":
        return cupy.arange(argument["length"], dtype=kind)
    if fill != "random":
        return cupy.full(argument["length"], fill, kind)
    low, high = argument["range"]
    numbers = cupy.random.uniform(low, high, argument["length"])
    return (numbers if kind.kind == "f" else cupy.floor(numbers)).astype(kind)


def value(argument):
    return numpy.array(argument["value"], TYPES[argument["scalar"].rstrip("0123456789")])


def median_time(run):
    """`run` enqueues a number of launches and gives their times."""
    started = time.time()
    while time.time() - started < WARM_UP_SECONDS:
        run(2)
    return statistics.median(run(RUNS))


class Cuda:
    # Keeps the GPU busy while the launches are enqueued, so that no time includes the host's.
    delay = cupy.RawKernel('extern "C" __global__ void delay() { for (long t = clock64(); clock64() - t < 2000000;); }', "delay")

    def build(self, source, launch):
        cupy.cuda.Device(0).use()
        module = cupy.RawModule(code=source, options=tuple(launch["options"].replace("-I", f"-I{os.getcwd()}/").split()), name_expressions=[launch["kernel"]])
        return module.get_function(launch["kernel"])

    def time(self, kernel, launch):
        arguments = tuple(contents(it) if "buffer" in it else value(it)[()] for it in launch["args"])
        grid = tuple(size // local for size, local in zip(launch["global"], launch["local"]))

        def run(count):
            events = [cupy.cuda.Event() for _ in range(count + 1)]
            self.delay((1,), (1,), ())
            events[0].record()
            for event in events[1:]:
                kernel(grid, tuple(launch["local"]), arguments, shared_mem=launch.get("shared", 0))
                event.record()
            events[-1].synchronize()
            return list(map(cupy.cuda.get_elapsed_time, events, events[1:]))

        return median_time(run)


class OpenCl:
    def __init__(self):
        self.library = c.CDLL("libOpenCL.so.1")
        platforms, count, name, self.device = (c.c_void_p * 8)(), c.c_uint(), c.create_string_buffer(256), c.c_void_p()
        self.call("GetPlatformIDs", 8, platforms, c.byref(count))
        for platform in map(c.c_void_p, platforms[: count.value]):
            self.call("GetPlatformInfo", platform, CL_PLATFORM_NAME, 256, name, None)
            if b"NVIDIA" in name.value:
                self.call("GetDeviceIDs", platform, CL_DEVICE_TYPE_GPU, 1, c.byref(self.device), None)
        self.context = self.create("Context", None, 1, c.byref(self.device), None, None)
        self.queue = self.create("CommandQueue", self.context, self.device, CL_QUEUE_PROFILING_ENABLE)

    def invoke(self, name, result, arguments):
        function = getattr(self.library, "cl" + name)
        function.restype = result
        return function(*[c.c_size_t(it) if isinstance(it, int) else it for it in arguments])

    def call(self, name, *arguments):
        if error := self.invoke(name, c.c_int, arguments):
            raise RuntimeError(f"cl{name} gave {error}")

    def create(self, name, *arguments):
        error = c.c_int()
        handle = self.invoke("Create" + name, c.c_void_p, [*arguments, c.byref(error)])
        if error.value:
            raise RuntimeError(f"clCreate{name} gave {error.value}")
        return c.c_void_p(handle)

    def build(self, source, launch):
        program = self.create("ProgramWithSource", self.context, 1, c.byref(c.c_char_p(source.encode())), None)
        self.call("BuildProgram", program, 1, c.byref(self.device), launch["options"].replace("-I", f"-I{os.getcwd()}/").encode(), None, None)
        return self.create("Kernel", program, launch["kernel"].encode())

    def memory(self, argument):
        if "image" in argument:
            channels = (c.c_uint * 2)(CL_CHANNELS[argument["order"]], CL_CHANNELS[argument["type"]])
            return self.create("Image2D", self.context, CL_MEM_READ_WRITE, channels, *argument["size"], 0, None)
        data = contents(argument).get()
        return self.create("Buffer", self.context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, data.nbytes, c.c_void_p(data.ctypes.data))

    def time(self, kernel, launch):
        memories = []
        for index, argument in enumerate(launch["args"]):
            if "local" in argument:
                self.call("SetKernelArg", kernel, index, argument["local"], None)
            elif "scalar" in argument:
                self.call("SetKernelArg", kernel, index, value(argument).nbytes, value(argument).tobytes())
            else:
                memories.append(self.memory(argument))
                self.call("SetKernelArg", kernel, index, 8, c.byref(memories[-1]))
        sizes = [(c.c_size_t * 3)(*launch[key]) for key in ["global", "local"]]

        def stamp(event, which):
            nanoseconds = c.c_uint64()
            self.call("GetEventProfilingInfo", event, which, 8, c.byref(nanoseconds), None)
            return nanoseconds.value / 1e6

        def run(count):
            events = [c.c_void_p() for _ in range(count)]
            for event in events:
                self.call("EnqueueNDRangeKernel", self.queue, kernel, len(launch["global"]), None, *sizes, 0, None, c.byref(event))
            self.call("Finish", self.queue)
            return [stamp(it, CL_PROFILING_COMMAND_END) - stamp(it, CL_PROFILING_COMMAND_START) for it in events]

        milliseconds = median_time(run)
        for memory in memories:
            self.call("ReleaseMemObject", memory)
        return milliseconds


def main():
    if len(sys.argv) == 3:
        cases = [json.loads(line) for line in open(sys.argv[1])]
        os.chdir(sys.argv[2])
    else:
        from launches import CASES as cases
        os.chdir(Path(__file__).parent)
    drivers = {".cu": Cuda(), ".cl": OpenCl()}
    driver_of = lambda case: drivers[Path(case["launch"].get("file") or case["launch"]["fileName"]).suffix]
    source_of = lambda launch: launch.get("source") or Path(launch["file"]).read_text()
    build = lambda case: driver_of(case).build(source_of(case["launch"]), case["launch"])
    with ThreadPoolExecutor() as pool:
        builds = [pool.submit(build, case) for case in cases]
    for case, built in zip(cases, builds):
        try:
            milliseconds = driver_of(case).time(built.result(), case["launch"])
            print(json.dumps({**case, "ms": float(f"{milliseconds:.4g}")}, separators=(",", ":")), flush=True)
        except Exception as error:
            print(f"{case['name']}: {error}", file=sys.stderr)


if __name__ == "__main__":
    main()
