// HIP's runtime, as other names for CUDA's. Its codes have the same values.

@for N = Error_t Success Stream_t Event_t GetLastError PeekAtLastError GetErrorString
  Malloc MallocHost HostAlloc MallocManaged MallocAsync MallocPitch Malloc3D Free FreeHost FreeAsync MemGetInfo
  HostRegister HostUnregister HostGetDevicePointer PointerGetAttributes MemPrefetchAsync MemAdvise
  MemAdviseSetReadMostly MemAdviseSetPreferredLocation MemAdviseSetAccessedBy
  MemoryType MemoryTypeUnregistered MemoryTypeHost MemoryTypeDevice MemoryTypeManaged
  MemcpyKind MemcpyHostToHost MemcpyHostToDevice MemcpyDeviceToHost MemcpyDeviceToDevice MemcpyDefault
  Memcpy MemcpyAsync Memcpy2D Memcpy2DAsync Memcpy3D Memcpy3DAsync Memcpy3DParms MemcpyPeer MemcpyPeerAsync
  MemcpyToSymbol MemcpyToSymbolAsync MemcpyFromSymbol MemcpyFromSymbolAsync GetSymbolAddress GetSymbolSize
  Memset MemsetAsync Memset2D Memset2DAsync Memset3D Memset3DAsync Extent Pos PitchedPtr
  GetDeviceCount GetDevice SetDevice SetDeviceFlags ChooseDevice GetDeviceProperties DeviceGetAttribute
  DeviceSynchronize DeviceReset DeviceCanAccessPeer DeviceEnablePeerAccess DeviceGetLimit DeviceSetLimit
  LimitStackSize LimitPrintfFifoSize LimitMallocHeapSize DeviceSetCacheConfig DriverGetVersion RuntimeGetVersion
  LaunchKernel LaunchCooperativeKernel LaunchHostFunc FuncAttributes FuncGetAttributes FuncSetAttribute
  FuncAttributeMaxDynamicSharedMemorySize FuncSetCacheConfig FuncCachePreferNone FuncCachePreferShared FuncCachePreferL1
  OccupancyMaxActiveBlocksPerMultiprocessor OccupancyMaxPotentialBlockSize
  StreamCreate StreamCreateWithFlags StreamCreateWithPriority StreamDestroy StreamQuery StreamSynchronize
  StreamWaitEvent StreamAddCallback DeviceGetStreamPriorityRange
  EventCreate EventCreateWithFlags EventDestroy EventRecord EventQuery EventSynchronize EventElapsedTime
  Array Array_t MallocArray Malloc3DArray FreeArray Memcpy2DToArray Memcpy2DFromArray MemcpyToArray
  ChannelFormatDesc CreateChannelDesc ChannelFormatKindSigned ChannelFormatKindUnsigned ChannelFormatKindFloat
  ResourceDesc ResourceTypeArray ResourceTypeLinear ResourceTypePitch2D TextureDesc CreateTextureObject
  DestroyTextureObject CreateSurfaceObject DestroySurfaceObject FilterModePoint FilterModeLinear ReadModeElementType
  ReadModeNormalizedFloat AddressModeWrap AddressModeClamp AddressModeMirror AddressModeBorder
  ErrorInvalidValue ErrorMemoryAllocation ErrorInvalidConfiguration ErrorInvalidPitchValue ErrorInvalidSymbol
  ErrorInvalidDevicePointer ErrorInvalidMemcpyDirection ErrorInvalidDeviceFunction ErrorNoDevice ErrorInvalidDevice
  ErrorInvalidResourceHandle ErrorNotReady ErrorIllegalAddress ErrorLaunchOutOfResources ErrorAssert ErrorLaunchFailure
  ErrorNotSupported ErrorUnknown
#define hip$N cuda$N

@for H,C = DeviceProp_t,DeviceProp | DeviceAttribute_t,DeviceAttr | PointerAttribute_t,PointerAttributes
  | HostMalloc,HostAlloc | HostFree,FreeHost | HostMallocDefault,HostAllocDefault | HostMallocMapped,HostAllocMapped
  | HostMallocPortable,HostAllocPortable | ErrorOutOfMemory,ErrorMemoryAllocation
  | ErrorInvalidHandle,ErrorInvalidResourceHandle | DeviceAttributeMultiprocessorCount,DevAttrMultiProcessorCount
  | DeviceAttributeMemoryBusWidth,DevAttrGlobalMemoryBusWidth
#define hip$H cuda$C

@for N = MaxThreadsPerBlock MaxBlockDimX MaxBlockDimY MaxBlockDimZ MaxGridDimX MaxGridDimY MaxGridDimZ WarpSize
  MaxSharedMemoryPerBlock TotalConstantMemory MaxRegistersPerBlock ClockRate MemoryClockRate L2CacheSize ManagedMemory
  MaxThreadsPerMultiProcessor ComputeCapabilityMajor ComputeCapabilityMinor ConcurrentKernels ConcurrentManagedAccess
#define hipDeviceAttribute$N cudaDevAttr$N

@for N = Extent Pos PitchedPtr
#define make_hip$N make_cuda$N

#define HIP_SYMBOL(symbol) symbol

@for N,K = HtoD,HostToDevice | DtoH,DeviceToHost | DtoD,DeviceToDevice
cudaError_t hipMemcpy$N(void *to, const void *from, size_t bytes) { return cudaMemcpy(to, from, bytes, cudaMemcpy$K); }

// The text lasts until the next call.
const char *hipGetErrorName(cudaError_t code) {
  if (code == cudaErrorMemoryAllocation) return "hipErrorOutOfMemory";
  if (code == cudaErrorInvalidResourceHandle) return "hipErrorInvalidHandle";
  static char name[64] = "hip";
  const char *cudas = cudaGetErrorName(code);
  if (*cudas != 'c') return "hipErrorUnknown";
  __clscope_copy(name + 3, cudas + 4, __clscope_length(cudas) - 3);
  return name;
}
