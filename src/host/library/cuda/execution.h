// Launches, what the runtime says of a kernel, streams and events.

// `<<<…>>>` calls this.
cudaError_t __clscope_launch(const void *kernel, void **arguments, dim3 grid, dim3 block, size_t shared = 0,
  cudaStream_t stream = 0, bool is_told = false) {
  __clscope_configuration configuration = {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared};
  return __clscope_cuda_launch(kernel, arguments, configuration, stream, is_told);
}

@for F = Kernel CooperativeKernel
template <class Kernel> cudaError_t cudaLaunch$F(Kernel kernel, dim3 grid, dim3 block, void **arguments,
  size_t shared = 0, cudaStream_t stream = 0) {
  return __clscope_launch((const void *)kernel, arguments, grid, block, shared, stream, true);
}

struct cudaFuncAttributes {
  size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA, maxDynamicSharedSizeBytes,
    preferredShmemCarveout;
};

template <class Kernel> cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, Kernel kernel) {
  __clscope_kernel_facts facts;
  if (cudaError_t error = __clscope_cuda_kernel_facts(&facts, (const void *)kernel, true)) return error;
  *attributes = {};
  attributes->sharedSizeBytes = facts.static_shared;
  attributes->localSizeBytes = facts.local;
  attributes->maxThreadsPerBlock = facts.most_threads;
  attributes->numRegs = facts.registers;
  attributes->ptxVersion = attributes->binaryVersion = 10 * __clscope_attribute(cudaDevAttrComputeCapabilityMajor)
    + __clscope_attribute(cudaDevAttrComputeCapabilityMinor);
  attributes->maxDynamicSharedSizeBytes = facts.most_dynamic_shared;
  attributes->preferredShmemCarveout = cudaSharedmemCarveoutDefault;
  return cudaSuccess;
}

template <class Kernel> cudaError_t cudaFuncSetAttribute(Kernel kernel, cudaFuncAttribute attribute, int value) {
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
  return __clscope_cuda_allow_shared((const void *)kernel, value);
}
template <class Kernel> cudaError_t cudaFuncSetCacheConfig(Kernel, cudaFuncCache) { return cudaSuccess; }
template <class Kernel> cudaError_t cudaFuncSetSharedMemConfig(Kernel, cudaSharedMemConfig) { return cudaSuccess; }

@for F,P = , | WithFlags,\, unsigned
template <class Kernel> cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor$F(int *blocks, Kernel kernel,
  int threads, size_t shared$P) {
  return __clscope_cuda_active_blocks(blocks, (const void *)kernel, threads, shared, true);
}

// The largest block of those that keep the most threads resident, and the blocks of that size that fill the device.
template <class Kernel, class Size> cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *grid, int *block,
  Kernel kernel, Size shared_for, int limit = 0) {
  __clscope_kernel_facts facts;
  if (cudaError_t error = __clscope_cuda_kernel_facts(&facts, (const void *)kernel, false)) return error;
  int warp = __clscope_attribute(cudaDevAttrWarpSize), best_blocks = 0, best_size = 0;
  if (limit <= 0 || limit > (int)facts.most_threads) limit = facts.most_threads;
  for (int warps = (limit + warp - 1) / warp; warps > 0; warps--) {
    int size = warps * warp < limit ? warps * warp : limit, blocks = 0;
    __clscope_cuda_active_blocks(&blocks, (const void *)kernel, size, shared_for(size), false);
    if (blocks * size > best_blocks * best_size) best_blocks = blocks, best_size = size;
  }
  *block = best_size;
  *grid = best_blocks * __clscope_attribute(cudaDevAttrMultiProcessorCount);
  if (!best_size) return cudaSuccess;
  return __clscope_cuda_active_blocks(&best_blocks, (const void *)kernel, best_size, shared_for(best_size), true);
}
template <class Kernel> cudaError_t cudaOccupancyMaxPotentialBlockSize(int *grid, int *block, Kernel kernel,
  size_t shared = 0, int limit = 0) {
  return cudaOccupancyMaxPotentialBlockSizeVariableSMem(grid, block, kernel, [=](int) { return shared; }, limit);
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) { return __clscope_cuda_create_stream(stream, true); }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
  return __clscope_cuda_create_stream(stream, !(flags & cudaStreamNonBlocking));
}
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int) {
  return cudaStreamCreateWithFlags(stream, flags);
}
cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
  if (least) *least = 0;
  if (greatest) *greatest = -5;
  return cudaSuccess;
}
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned = 0) {
  return __clscope_cuda_wait_for_event(stream, event);
}

@for N,K = Stream,stream | Event,event
cudaError_t cuda$NDestroy(cuda$N_t handle) { return __clscope_cuda_destroy_$K(handle); }
cudaError_t cuda$NQuery(cuda$N_t handle) { return __clscope_cuda_query(__clscope_$K, handle); }
cudaError_t cuda$NSynchronize(cuda$N_t handle) { return __clscope_cuda_synchronize(__func__, __clscope_$K, handle); }

// There are no threads, so the host waits and then makes the call itself.
cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
  cudaError_t error = __clscope_cuda_synchronize(__func__, __clscope_stream, stream);
  if (!error) function(data);
  return error;
}
cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data, unsigned) {
  callback(stream, __clscope_cuda_synchronize(__func__, __clscope_stream, stream), data);
  return cudaSuccess;
}

@for F = Create CreateWithFlags
cudaError_t cudaEvent$F(cudaEvent_t *event, unsigned flags = 0) {
  return __clscope_cuda_create_event(event, !(flags & cudaEventDisableTiming));
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream = 0) { return __clscope_cuda_record(event, stream); }
cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return __clscope_cuda_elapsed(milliseconds, start, end);
}
