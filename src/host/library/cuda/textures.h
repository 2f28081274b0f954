// Arrays, and texture and surface objects. An array is device memory with no gaps between its rows.

@with cudaChannelFormatDesc cudaChannelFormatKind
enum cudaChannelFormatKind {
  cudaChannelFormatKindSigned, cudaChannelFormatKindUnsigned, cudaChannelFormatKindFloat, cudaChannelFormatKindNone
};
struct cudaChannelFormatDesc { int x, y, z, w; cudaChannelFormatKind f; };

@with cudaCreateChannelDesc
cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}
template <class Channel> cudaChannelFormatDesc __clscope_format_of(int channels) {
  int bits = 8 * sizeof(Channel);
  cudaChannelFormatKind kind = (Channel)0.5 != 0 ? cudaChannelFormatKindFloat
    : (Channel)-1 < 0 ? cudaChannelFormatKindSigned : cudaChannelFormatKindUnsigned;
  return {bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0, channels > 3 ? bits : 0, kind};
}
template <class Texel> cudaChannelFormatDesc cudaCreateChannelDesc() {
  if constexpr (__is_class(Texel)) return __clscope_format_of<decltype(Texel::x)>(sizeof(Texel) / sizeof(Texel::x));
  else return __clscope_format_of<Texel>(1);
}

cudaChannelFormatDesc cudaCreateChannelDescHalf() { return {16, 0, 0, 0, cudaChannelFormatKindFloat}; }

@with cudaArray cudaArray_t cudaArray_const_t
struct cudaArray {
  char *texels;
  cudaChannelFormatDesc format;
  cudaExtent extent;
  size_t texel_bytes() const { return (format.x + format.y + format.z + format.w) / 8; }
  // `x` is in bytes.
  __clscope_rows rows_at(size_t x, size_t y, size_t z = 0) const {
    size_t pitch = extent.width * texel_bytes();
    return {texels + (z * extent.height + y) * pitch + x, pitch, pitch * extent.height};
  }
};
typedef cudaArray *cudaArray_t;
typedef const cudaArray *cudaArray_const_t;

cudaError_t cudaMalloc3DArray(cudaArray_t *array, const cudaChannelFormatDesc *format, cudaExtent extent,
  unsigned = 0) {
  if (extent.height == 0) extent.height = 1;
  if (extent.depth == 0) extent.depth = 1;
  cudaArray made = {nullptr, *format, extent};
  if (made.texel_bytes() == 0) return __clscope_cuda_fail(cudaErrorInvalidChannelDescriptor);
  size_t bytes = made.rows_at(0, 0).slice_pitch * made.extent.depth;
  cudaError_t error = __clscope_cuda_allocate("cudaMallocArray", (void **)&made.texels, bytes, cudaMemoryTypeDevice);
  *array = error ? nullptr : new cudaArray(made);
  return error;
}
cudaError_t cudaMallocArray(cudaArray_t *array, const cudaChannelFormatDesc *format, size_t width, size_t height = 0,
  unsigned = 0) {
  return cudaMalloc3DArray(array, format, {width, height, 0});
}
cudaError_t cudaFreeArray(cudaArray_t array) {
  cudaError_t error = __clscope_cuda_free(__func__, array ? array->texels : nullptr, false, true);
  delete array;
  return error;
}
cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc *format, cudaArray_const_t array) {
  *format = array->format;
  return cudaSuccess;
}

struct cudaMemcpy3DParms {
  cudaArray_t srcArray;
  cudaPos srcPos;
  cudaPitchedPtr srcPtr;
  cudaArray_t dstArray;
  cudaPos dstPos;
  cudaPitchedPtr dstPtr;
  cudaExtent extent;
  cudaMemcpyKind kind;
};

// A position in an array counts texels, and one in memory bytes.
__clscope_rows __clscope_rows_of(cudaArray_const_t array, cudaPitchedPtr memory, cudaPos at) {
  if (array) return array->rows_at(at.x * array->texel_bytes(), at.y, at.z);
  size_t slice_pitch = memory.pitch * memory.ysize;
  return {(char *)memory.ptr + at.z * slice_pitch + at.y * memory.pitch + at.x, memory.pitch, slice_pitch};
}

// As in memory.h.
@for N,S,Q,A = ,,nullptr,false | Async,\, cudaStream_t stream = 0,stream,true
cudaError_t cudaMemcpy3D$N(const cudaMemcpy3DParms *copy$S) {
  __clscope_transfer transfer = {copy->extent, __clscope_rows_of(copy->dstArray, copy->dstPtr, copy->dstPos),
    __clscope_rows_of(copy->srcArray, copy->srcPtr, copy->srcPos)};
  if (cudaArray_t array = copy->dstArray ? copy->dstArray : copy->srcArray)
    transfer.extent.width *= array->texel_bytes();
  return __clscope_cuda_copy(__func__, transfer, copy->kind, $Q, $A);
}
cudaError_t cudaMemcpy2DToArray$N(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch, size_t width,
  size_t height, cudaMemcpyKind kind$S) {
  return __clscope_cuda_copy(__func__, {{width, height, 1}, to->rows_at(x, y), {from, pitch, 0}}, kind, $Q, $A);
}
cudaError_t cudaMemcpy2DFromArray$N(void *to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
  size_t height, cudaMemcpyKind kind$S) {
  return __clscope_cuda_copy(__func__, {{width, height, 1}, {to, pitch, 0}, from->rows_at(x, y)}, kind, $Q, $A);
}
cudaError_t cudaMemcpyToArray$N(cudaArray_t to, size_t x, size_t y, const void *from, size_t bytes,
  cudaMemcpyKind kind$S) {
  return __clscope_cuda_copy(__func__, {{bytes, 1, 1}, to->rows_at(x, y), {from, 0, 0}}, kind, $Q, $A);
}
cudaError_t cudaMemcpyFromArray$N(void *to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
  cudaMemcpyKind kind$S) {
  return __clscope_cuda_copy(__func__, {{bytes, 1, 1}, {to, 0, 0}, from->rows_at(x, y)}, kind, $Q, $A);
}

@with cudaResourceDesc cudaResourceType
enum cudaResourceType {
  cudaResourceTypeArray, cudaResourceTypeMipmappedArray, cudaResourceTypeLinear, cudaResourceTypePitch2D
};
struct cudaResourceDesc {
  cudaResourceType resType;
  union {
    struct { cudaArray_t array; } array;
    struct { void *devPtr; cudaChannelFormatDesc desc; size_t sizeInBytes; } linear;
    struct { void *devPtr; cudaChannelFormatDesc desc; size_t width, height, pitchInBytes; } pitch2D;
  } res;
};

@with cudaTextureDesc cudaTextureAddressMode cudaTextureFilterMode cudaTextureReadMode
enum cudaTextureAddressMode { cudaAddressModeWrap, cudaAddressModeClamp, cudaAddressModeMirror, cudaAddressModeBorder };
enum cudaTextureFilterMode { cudaFilterModePoint, cudaFilterModeLinear };
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
struct cudaTextureDesc {
  cudaTextureAddressMode addressMode[3];
  cudaTextureFilterMode filterMode;
  cudaTextureReadMode readMode;
  int sRGB;
  float borderColor[4];
  int normalizedCoords;
  unsigned maxAnisotropy;
  cudaTextureFilterMode mipmapFilterMode;
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
};

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *object, const cudaResourceDesc *resource,
  const cudaTextureDesc *sampling, const void *) {
  const auto &parts = resource->res;
  bool is_array = resource->resType == cudaResourceTypeArray, is_linear = resource->resType == cudaResourceTypeLinear;
  cudaArray array = is_array ? *parts.array.array
    : cudaArray{(char *)parts.linear.devPtr, parts.linear.desc, {1, 1, 1}};
  if (array.texel_bytes() == 0) return __clscope_cuda_fail(cudaErrorInvalidChannelDescriptor);
  __clscope_texture_fields fields = {array.rows_at(0, 0), array.extent};
  if (is_linear) {
    fields.extent.width = parts.linear.sizeInBytes / array.texel_bytes();
  } else if (!is_array) {
    fields.extent = {parts.pitch2D.width, parts.pitch2D.height, 1};
    fields.texels.pitch = parts.pitch2D.pitchInBytes;
  }
  fields.channels = 1 + !!array.format.y + !!array.format.z + !!array.format.w;
  fields.kind = array.format.f;
  fields.bits = array.format.x;
  // Linear memory is only indexed, so it has no addressing or filtering.
  for (int axis = 0; axis < 3; axis++)
    fields.address_modes[axis] = is_linear ? cudaAddressModeBorder : sampling->addressMode[axis];
  fields.is_filtered = !is_linear && sampling->filterMode == cudaFilterModeLinear;
  fields.is_normalized = !is_linear && sampling->normalizedCoords;
  fields.reads_normalized = sampling->readMode == cudaReadModeNormalizedFloat;
  for (int channel = 0; channel < 4; channel++) fields.border[channel] = is_linear ? 0 : sampling->borderColor[channel];
  return __clscope_cuda_create_texture(object, fields);
}
cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *object, const cudaResourceDesc *resource) {
  cudaTextureDesc sampling = {};
  return cudaCreateTextureObject(object, resource, &sampling, nullptr);
}

@for N = Texture Surface
cudaError_t cudaDestroy$NObject(cuda$NObject_t object) { return __clscope_cuda_destroy_texture(object); }
