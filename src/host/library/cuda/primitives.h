// What the runtime's functions are built on. `src/host/cuda` has these. `call` is the function's name, for messages.

@with __clscope_cuda_synchronize __clscope_cuda_query
enum __clscope_awaited { __clscope_device, __clscope_stream, __clscope_event };

@with __clscope_cuda_attribute
enum { __clscope_total_memory = 1000, __clscope_free_memory };

// Rows of bytes, and a transfer between two sets of them.
struct __clscope_rows { const void *start; size_t pitch, slice_pitch; };
struct __clscope_transfer { cudaExtent extent; __clscope_rows to, from; };
struct __clscope_configuration { size_t grid[3], block[3], shared; };
struct __clscope_symbol { char *address; size_t size; };
struct __clscope_kernel_facts { size_t static_shared, most_dynamic_shared, local, most_threads, registers; };
struct __clscope_texture_fields {
  __clscope_rows texels;
  cudaExtent extent;
  size_t channels, kind, bits, address_modes[3], is_filtered, is_normalized, reads_normalized;
  double border[4];
};

cudaError_t __clscope_cuda_last_error(bool clears);
// Makes `error` the last error, and returns it.
cudaError_t __clscope_cuda_fail(cudaError_t error);
cudaError_t __clscope_cuda_reset();
// Negative for no attribute.
long __clscope_cuda_attribute(int attribute);
cudaError_t __clscope_cuda_names(char *name, char *architecture);

cudaError_t __clscope_cuda_allocate(const char *call, void **pointer, size_t bytes, cudaMemoryType type);
cudaError_t __clscope_cuda_free(const char *call, void *pointer, bool is_pinned, bool waits);
cudaError_t __clscope_cuda_map(const void *pinned);
cudaError_t __clscope_cuda_symbol(__clscope_symbol *answer, const void *symbol);
cudaError_t __clscope_cuda_memory_type(cudaMemoryType *answer, const void *pointer);
cudaError_t __clscope_cuda_copy(const char *call, const __clscope_transfer &transfer, cudaMemcpyKind kind,
  cudaStream_t stream, bool is_async);
cudaError_t __clscope_cuda_set(const char *call, const __clscope_transfer &transfer, int byte, cudaStream_t stream);
cudaError_t __clscope_cuda_create_texture(unsigned long long *object, const __clscope_texture_fields &fields);
cudaError_t __clscope_cuda_destroy_texture(unsigned long long object);

// `is_told` is whether the program gets the result. `is_asked` is whether it gets this very answer, which may be an
// estimate.
cudaError_t __clscope_cuda_launch(const void *kernel, void **arguments, const __clscope_configuration &configuration,
  cudaStream_t stream, bool is_told);
cudaError_t __clscope_cuda_kernel_facts(__clscope_kernel_facts *answer, const void *kernel, bool is_asked);
cudaError_t __clscope_cuda_allow_shared(const void *kernel, size_t bytes);
cudaError_t __clscope_cuda_active_blocks(int *answer, const void *kernel, int threads, size_t shared, bool is_asked);

cudaError_t __clscope_cuda_create_stream(cudaStream_t *stream, bool is_blocking);
cudaError_t __clscope_cuda_destroy_stream(cudaStream_t stream);
cudaError_t __clscope_cuda_create_event(cudaEvent_t *event, bool is_timed);
cudaError_t __clscope_cuda_destroy_event(cudaEvent_t event);
cudaError_t __clscope_cuda_record(cudaEvent_t event, cudaStream_t stream);
cudaError_t __clscope_cuda_wait_for_event(cudaStream_t stream, cudaEvent_t event);
cudaError_t __clscope_cuda_elapsed(float *milliseconds, cudaEvent_t start, cudaEvent_t end);
cudaError_t __clscope_cuda_synchronize(const char *call, __clscope_awaited what, const void *handle);
cudaError_t __clscope_cuda_query(__clscope_awaited what, const void *handle);
