// Allocating, copying and filling the device's memory.

@for F,K = Malloc,Device | MallocHost,Host
cudaError_t cuda$F(void **pointer, size_t bytes) {
  return __clscope_cuda_allocate(__func__, pointer, bytes, cudaMemoryType$K);
}
template <class T> cudaError_t cuda$F(T **pointer, size_t bytes) { return cuda$F((void **)pointer, bytes); }

@for F,K,P = MallocHost,Host,unsigned | HostAlloc,Host,unsigned = 0 | MallocManaged,Managed,unsigned = 0
  | MallocAsync,Device,cudaStream_t
template <class T> cudaError_t cuda$F(T **pointer, size_t bytes, $P) {
  return __clscope_cuda_allocate("cuda$F", (void **)pointer, bytes, cudaMemoryType$K);
}

// A row starts at a multiple of 512 bytes.
template <class T> cudaError_t cudaMallocPitch(T **pointer, size_t *pitch, size_t width, size_t height) {
  *pitch = (width + 511) / 512 * 512;
  size_t bytes = height && *pitch > SIZE_MAX / height ? SIZE_MAX : *pitch * height;
  return __clscope_cuda_allocate("cudaMallocPitch", (void **)pointer, bytes, cudaMemoryTypeDevice);
}
cudaError_t cudaMalloc3D(cudaPitchedPtr *memory, cudaExtent extent) {
  memory->xsize = extent.width;
  memory->ysize = extent.height;
  return cudaMallocPitch(&memory->ptr, &memory->pitch, extent.width, extent.height * extent.depth);
}

cudaError_t cudaFree(void *pointer) { return __clscope_cuda_free(__func__, pointer, false, true); }
cudaError_t cudaFreeHost(void *pointer) { return __clscope_cuda_free(__func__, pointer, true, true); }
cudaError_t cudaFreeAsync(void *pointer, cudaStream_t) { return __clscope_cuda_free(__func__, pointer, false, false); }

template <class T> cudaError_t cudaHostGetDevicePointer(T **device, void *host, unsigned) {
  *device = (T *)host;
  return __clscope_cuda_map(host);
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *pointer) {
  cudaMemoryType type = cudaMemoryTypeUnregistered;
  cudaError_t error = __clscope_cuda_memory_type(&type, pointer);
  bool is_known = type != cudaMemoryTypeUnregistered;
  attributes->type = type;
  attributes->device = is_known ? 0 : cudaInvalidDeviceId;
  attributes->devicePointer = is_known ? (void *)pointer : nullptr;
  attributes->hostPointer = type == cudaMemoryTypeDevice ? nullptr : (void *)pointer;
  return error;
}

// These change only how fast a GPU is. Those with a device's number are CUDA 12's.
cudaError_t cudaHostRegister(void *, size_t, unsigned) { return cudaSuccess; }
cudaError_t cudaHostUnregister(void *) { return cudaSuccess; }
cudaError_t cudaMemPrefetchAsync(const void *, size_t, int, cudaStream_t = 0) { return cudaSuccess; }
cudaError_t cudaMemPrefetchAsync(const void *, size_t, cudaMemLocation, unsigned, cudaStream_t = 0) {
  return cudaSuccess;
}
cudaError_t cudaMemAdvise(const void *, size_t, cudaMemoryAdvise, int) { return cudaSuccess; }
cudaError_t cudaMemAdvise(const void *, size_t, cudaMemoryAdvise, cudaMemLocation) { return cudaSuccess; }
cudaError_t cudaStreamAttachMemAsync(cudaStream_t, void *, size_t = 0, unsigned = 0) { return cudaSuccess; }

@for F,R = Address,found.address | Size,found.size
template <class Answer> cudaError_t cudaGetSymbol$F(Answer *answer, const void *symbol) {
  __clscope_symbol found;
  cudaError_t error = __clscope_cuda_symbol(&found, symbol);
  if (!error) *answer = (Answer)$R;
  return error;
}
template <class Answer, class T> cudaError_t cudaGetSymbol$F(Answer *answer, const T &symbol) {
  return cudaGetSymbol$F(answer, (const void *)&symbol);
}

// Each call has a form that takes a stream. `S` is that parameter, `Q` the stream,
// and `A` whether the call returns at once.
@for N,S,Q,A = ,,nullptr,false | Async,\, cudaStream_t stream = 0,stream,true
cudaError_t cudaMemcpy$N(void *to, const void *from, size_t bytes, cudaMemcpyKind kind$S) {
  return __clscope_cuda_copy(__func__, {{bytes, 1, 1}, {to, 0, 0}, {from, 0, 0}}, kind, $Q, $A);
}
cudaError_t cudaMemcpy2D$N(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
  cudaMemcpyKind kind$S) {
  return __clscope_cuda_copy(__func__, {{width, height, 1}, {to, to_pitch, 0}, {from, from_pitch, 0}}, kind, $Q, $A);
}
cudaError_t cudaMemcpyPeer$N(void *to, int to_device, const void *from, int from_device, size_t bytes$S) {
  if (to_device || from_device) return __clscope_cuda_fail(cudaErrorInvalidDevice);
  return __clscope_cuda_copy(__func__, {{bytes, 1, 1}, {to, 0, 0}, {from, 0, 0}}, cudaMemcpyDefault, $Q, $A);
}
cudaError_t cudaMemcpyToSymbol$N(const void *symbol, const void *from, size_t bytes, size_t offset = 0,
  cudaMemcpyKind kind = cudaMemcpyHostToDevice$S) {
  __clscope_symbol to;
  if (cudaError_t error = __clscope_cuda_symbol(&to, symbol)) return error;
  if (kind == cudaMemcpyHostToHost || kind == cudaMemcpyDeviceToHost) kind = __clscope_wrong_way;
  return __clscope_cuda_copy(__func__, {{bytes, 1, 1}, {to.address + offset, 0, 0}, {from, 0, 0}}, kind, $Q, $A);
}
cudaError_t cudaMemcpyFromSymbol$N(void *to, const void *symbol, size_t bytes, size_t offset = 0,
  cudaMemcpyKind kind = cudaMemcpyDeviceToHost$S) {
  __clscope_symbol from;
  if (cudaError_t error = __clscope_cuda_symbol(&from, symbol)) return error;
  if (kind == cudaMemcpyHostToHost || kind == cudaMemcpyHostToDevice) kind = __clscope_wrong_way;
  return __clscope_cuda_copy(__func__, {{bytes, 1, 1}, {to, 0, 0}, {from.address + offset, 0, 0}}, kind, $Q, $A);
}
cudaError_t cudaMemset$N(void *to, int byte, size_t bytes$S) {
  return __clscope_cuda_set(__func__, {{bytes, 1, 1}, {to, 0, 0}, {}}, byte, $Q);
}
cudaError_t cudaMemset2D$N(void *to, size_t pitch, int byte, size_t width, size_t height$S) {
  return __clscope_cuda_set(__func__, {{width, height, 1}, {to, pitch, 0}, {}}, byte, $Q);
}
cudaError_t cudaMemset3D$N(cudaPitchedPtr to, int byte, cudaExtent extent$S) {
  return __clscope_cuda_set(__func__, {extent, {to.ptr, to.pitch, to.pitch * to.ysize}, {}}, byte, $Q);
}

@for N,S,Q = ,, | Async,\, cudaStream_t stream = 0,\, stream
template <class T> cudaError_t cudaMemcpyToSymbol$N(const T &symbol, const void *from, size_t bytes, size_t offset = 0,
  cudaMemcpyKind kind = cudaMemcpyHostToDevice$S) {
  return cudaMemcpyToSymbol$N((const void *)&symbol, from, bytes, offset, kind$Q);
}
template <class T> cudaError_t cudaMemcpyFromSymbol$N(void *to, const T &symbol, size_t bytes, size_t offset = 0,
  cudaMemcpyKind kind = cudaMemcpyDeviceToHost$S) {
  return cudaMemcpyFromSymbol$N(to, (const void *)&symbol, bytes, offset, kind$Q);
}

// Stands for a direction that the call does not allow.
#define __clscope_wrong_way ((cudaMemcpyKind)7)
