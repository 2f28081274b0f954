// The device: choosing it, waiting for it, and its properties. There is one.

@with cudaDeviceAttr
enum cudaDeviceAttr {
  cudaDevAttrMaxThreadsPerBlock = 1, cudaDevAttrMaxBlockDimX = 2, cudaDevAttrMaxBlockDimY = 3,
  cudaDevAttrMaxBlockDimZ = 4, cudaDevAttrMaxGridDimX = 5, cudaDevAttrMaxGridDimY = 6, cudaDevAttrMaxGridDimZ = 7,
  cudaDevAttrMaxSharedMemoryPerBlock = 8, cudaDevAttrTotalConstantMemory = 9, cudaDevAttrWarpSize = 10,
  cudaDevAttrMaxPitch = 11, cudaDevAttrMaxRegistersPerBlock = 12, cudaDevAttrClockRate = 13,
  cudaDevAttrTextureAlignment = 14, cudaDevAttrGpuOverlap = 15, cudaDevAttrMultiProcessorCount = 16,
  cudaDevAttrKernelExecTimeout = 17, cudaDevAttrIntegrated = 18, cudaDevAttrCanMapHostMemory = 19,
  cudaDevAttrComputeMode = 20, cudaDevAttrMaxTexture1DWidth = 21, cudaDevAttrMaxTexture2DWidth = 22,
  cudaDevAttrMaxTexture2DHeight = 23, cudaDevAttrMaxTexture3DWidth = 24, cudaDevAttrMaxTexture3DHeight = 25,
  cudaDevAttrMaxTexture3DDepth = 26, cudaDevAttrMaxTexture2DLayeredWidth = 27,
  cudaDevAttrMaxTexture2DLayeredHeight = 28, cudaDevAttrMaxTexture2DLayeredLayers = 29,
  cudaDevAttrSurfaceAlignment = 30, cudaDevAttrConcurrentKernels = 31, cudaDevAttrEccEnabled = 32,
  cudaDevAttrPciBusId = 33, cudaDevAttrPciDeviceId = 34, cudaDevAttrTccDriver = 35, cudaDevAttrMemoryClockRate = 36,
  cudaDevAttrGlobalMemoryBusWidth = 37, cudaDevAttrL2CacheSize = 38, cudaDevAttrMaxThreadsPerMultiProcessor = 39,
  cudaDevAttrAsyncEngineCount = 40, cudaDevAttrUnifiedAddressing = 41, cudaDevAttrMaxTexture1DLayeredWidth = 42,
  cudaDevAttrMaxTexture1DLayeredLayers = 43, cudaDevAttrPciDomainId = 50, cudaDevAttrTexturePitchAlignment = 51,
  cudaDevAttrComputeCapabilityMajor = 75, cudaDevAttrComputeCapabilityMinor = 76,
  cudaDevAttrStreamPrioritiesSupported = 78, cudaDevAttrGlobalL1CacheSupported = 79,
  cudaDevAttrLocalL1CacheSupported = 80, cudaDevAttrMaxSharedMemoryPerMultiprocessor = 81,
  cudaDevAttrMaxRegistersPerMultiprocessor = 82, cudaDevAttrManagedMemory = 83, cudaDevAttrIsMultiGpuBoard = 84,
  cudaDevAttrMultiGpuBoardGroupID = 85, cudaDevAttrHostNativeAtomicSupported = 86, cudaDevAttrPageableMemoryAccess = 88,
  cudaDevAttrConcurrentManagedAccess = 89, cudaDevAttrComputePreemptionSupported = 90,
  cudaDevAttrCooperativeLaunch = 95, cudaDevAttrMaxSharedMemoryPerBlockOptin = 97,
  cudaDevAttrDirectManagedMemAccessFromHost = 101, cudaDevAttrMaxBlocksPerMultiprocessor = 106,
  cudaDevAttrReservedSharedMemoryPerBlock = 111, cudaDevAttrMemoryPoolsSupported = 115,
};

@with __clscope_attribute
// Negative for no attribute. Those that are the same on every current GPU are answered here.
long __clscope_attribute(cudaDeviceAttr attribute) {
  switch (attribute) {
    case cudaDevAttrMaxPitch:
      return 2147483647;
    case cudaDevAttrTextureAlignment: case cudaDevAttrSurfaceAlignment:
      return 512;
    case cudaDevAttrGpuOverlap: case cudaDevAttrCanMapHostMemory: case cudaDevAttrConcurrentKernels:
    case cudaDevAttrUnifiedAddressing: case cudaDevAttrStreamPrioritiesSupported:
    case cudaDevAttrGlobalL1CacheSupported: case cudaDevAttrLocalL1CacheSupported: case cudaDevAttrManagedMemory:
    case cudaDevAttrConcurrentManagedAccess: case cudaDevAttrComputePreemptionSupported:
    case cudaDevAttrCooperativeLaunch: case cudaDevAttrMemoryPoolsSupported:
      return 1;
    case cudaDevAttrKernelExecTimeout: case cudaDevAttrIntegrated: case cudaDevAttrComputeMode:
    case cudaDevAttrPciBusId: case cudaDevAttrPciDeviceId: case cudaDevAttrTccDriver: case cudaDevAttrPciDomainId:
    case cudaDevAttrIsMultiGpuBoard: case cudaDevAttrMultiGpuBoardGroupID: case cudaDevAttrHostNativeAtomicSupported:
    case cudaDevAttrPageableMemoryAccess: case cudaDevAttrDirectManagedMemAccessFromHost:
      return 0;
    case cudaDevAttrMaxTexture1DWidth: case cudaDevAttrMaxTexture2DWidth:
      return 131072;
    case cudaDevAttrMaxTexture2DHeight:
      return 65536;
    case cudaDevAttrMaxTexture3DWidth: case cudaDevAttrMaxTexture3DHeight: case cudaDevAttrMaxTexture3DDepth:
      return 16384;
    case cudaDevAttrMaxTexture2DLayeredWidth: case cudaDevAttrMaxTexture2DLayeredHeight:
    case cudaDevAttrMaxTexture1DLayeredWidth:
      return 32768;
    case cudaDevAttrMaxTexture2DLayeredLayers: case cudaDevAttrMaxTexture1DLayeredLayers:
      return 2048;
    case cudaDevAttrTexturePitchAlignment:
      return 32;
    default:
      return __clscope_cuda_attribute(attribute);
  }
}

struct cudaUUID_t { char bytes[16]; };

// It keeps the fields that CUDA 13 has dropped, such as `clockRate`, since course programs print them.
struct cudaDeviceProp {
  char name[256], gcnArchName[256];
  // A model is no particular card, so this is zeros.
  cudaUUID_t uuid;
  size_t totalGlobalMem, sharedMemPerBlock, totalConstMem, memPitch, textureAlignment, surfaceAlignment,
  texturePitchAlignment, sharedMemPerMultiprocessor, sharedMemPerBlockOptin, reservedSharedMemPerBlock;
  int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], warpSize, regsPerBlock, clockRate, deviceOverlap,
  multiProcessorCount, kernelExecTimeoutEnabled, integrated, canMapHostMemory, computeMode, maxTexture1D,
  maxTexture2D[2], maxTexture3D[3], maxTexture2DLayered[3], concurrentKernels, ECCEnabled, pciBusID, pciDeviceID,
  tccDriver, memoryClockRate, memoryBusWidth, l2CacheSize, maxThreadsPerMultiProcessor, asyncEngineCount,
  unifiedAddressing, maxTexture1DLayered[2], pciDomainID, major, minor, streamPrioritiesSupported,
  globalL1CacheSupported, localL1CacheSupported, regsPerMultiprocessor, managedMemory, isMultiGpuBoard,
  multiGpuBoardGroupID, hostNativeAtomicSupported, pageableMemoryAccess,
  pageableMemoryAccessUsesHostPageTables, concurrentManagedAccess,
  computePreemptionSupported, cooperativeLaunch, directManagedMemAccessFromHost, maxBlocksPerMultiProcessor,
  memoryPoolsSupported;
};

cudaError_t __clscope_check_device(int device) {
  return device == 0 ? cudaSuccess : __clscope_cuda_fail(cudaErrorInvalidDevice);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device) {
  if (!properties) return __clscope_cuda_fail(cudaErrorInvalidValue);
  if (device != 0) return __clscope_check_device(device);
  *properties = {};
  properties->totalGlobalMem = __clscope_cuda_attribute(__clscope_total_memory);
  properties->maxThreadsPerBlock = __clscope_attribute(cudaDevAttrMaxThreadsPerBlock);
  properties->maxThreadsDim[0] = __clscope_attribute(cudaDevAttrMaxBlockDimX);
  properties->maxThreadsDim[1] = __clscope_attribute(cudaDevAttrMaxBlockDimY);
  properties->maxThreadsDim[2] = __clscope_attribute(cudaDevAttrMaxBlockDimZ);
  properties->maxGridSize[0] = __clscope_attribute(cudaDevAttrMaxGridDimX);
  properties->maxGridSize[1] = __clscope_attribute(cudaDevAttrMaxGridDimY);
  properties->maxGridSize[2] = __clscope_attribute(cudaDevAttrMaxGridDimZ);
  properties->sharedMemPerBlock = __clscope_attribute(cudaDevAttrMaxSharedMemoryPerBlock);
  properties->totalConstMem = __clscope_attribute(cudaDevAttrTotalConstantMemory);
  properties->warpSize = __clscope_attribute(cudaDevAttrWarpSize);
  properties->memPitch = __clscope_attribute(cudaDevAttrMaxPitch);
  properties->regsPerBlock = __clscope_attribute(cudaDevAttrMaxRegistersPerBlock);
  properties->clockRate = __clscope_attribute(cudaDevAttrClockRate);
  properties->textureAlignment = __clscope_attribute(cudaDevAttrTextureAlignment);
  properties->deviceOverlap = __clscope_attribute(cudaDevAttrGpuOverlap);
  properties->multiProcessorCount = __clscope_attribute(cudaDevAttrMultiProcessorCount);
  properties->kernelExecTimeoutEnabled = __clscope_attribute(cudaDevAttrKernelExecTimeout);
  properties->integrated = __clscope_attribute(cudaDevAttrIntegrated);
  properties->canMapHostMemory = __clscope_attribute(cudaDevAttrCanMapHostMemory);
  properties->computeMode = __clscope_attribute(cudaDevAttrComputeMode);
  properties->maxTexture1D = __clscope_attribute(cudaDevAttrMaxTexture1DWidth);
  properties->maxTexture2D[0] = __clscope_attribute(cudaDevAttrMaxTexture2DWidth);
  properties->maxTexture2D[1] = __clscope_attribute(cudaDevAttrMaxTexture2DHeight);
  properties->maxTexture3D[0] = __clscope_attribute(cudaDevAttrMaxTexture3DWidth);
  properties->maxTexture3D[1] = __clscope_attribute(cudaDevAttrMaxTexture3DHeight);
  properties->maxTexture3D[2] = __clscope_attribute(cudaDevAttrMaxTexture3DDepth);
  properties->maxTexture2DLayered[0] = __clscope_attribute(cudaDevAttrMaxTexture2DLayeredWidth);
  properties->maxTexture2DLayered[1] = __clscope_attribute(cudaDevAttrMaxTexture2DLayeredHeight);
  properties->maxTexture2DLayered[2] = __clscope_attribute(cudaDevAttrMaxTexture2DLayeredLayers);
  properties->surfaceAlignment = __clscope_attribute(cudaDevAttrSurfaceAlignment);
  properties->concurrentKernels = __clscope_attribute(cudaDevAttrConcurrentKernels);
  properties->ECCEnabled = __clscope_attribute(cudaDevAttrEccEnabled);
  properties->pciBusID = __clscope_attribute(cudaDevAttrPciBusId);
  properties->pciDeviceID = __clscope_attribute(cudaDevAttrPciDeviceId);
  properties->tccDriver = __clscope_attribute(cudaDevAttrTccDriver);
  properties->memoryClockRate = __clscope_attribute(cudaDevAttrMemoryClockRate);
  properties->memoryBusWidth = __clscope_attribute(cudaDevAttrGlobalMemoryBusWidth);
  properties->l2CacheSize = __clscope_attribute(cudaDevAttrL2CacheSize);
  properties->maxThreadsPerMultiProcessor = __clscope_attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
  properties->asyncEngineCount = __clscope_attribute(cudaDevAttrAsyncEngineCount);
  properties->unifiedAddressing = __clscope_attribute(cudaDevAttrUnifiedAddressing);
  properties->maxTexture1DLayered[0] = __clscope_attribute(cudaDevAttrMaxTexture1DLayeredWidth);
  properties->maxTexture1DLayered[1] = __clscope_attribute(cudaDevAttrMaxTexture1DLayeredLayers);
  properties->pciDomainID = __clscope_attribute(cudaDevAttrPciDomainId);
  properties->texturePitchAlignment = __clscope_attribute(cudaDevAttrTexturePitchAlignment);
  properties->major = __clscope_attribute(cudaDevAttrComputeCapabilityMajor);
  properties->minor = __clscope_attribute(cudaDevAttrComputeCapabilityMinor);
  properties->streamPrioritiesSupported = __clscope_attribute(cudaDevAttrStreamPrioritiesSupported);
  properties->globalL1CacheSupported = __clscope_attribute(cudaDevAttrGlobalL1CacheSupported);
  properties->localL1CacheSupported = __clscope_attribute(cudaDevAttrLocalL1CacheSupported);
  properties->sharedMemPerMultiprocessor = __clscope_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor);
  properties->regsPerMultiprocessor = __clscope_attribute(cudaDevAttrMaxRegistersPerMultiprocessor);
  properties->managedMemory = __clscope_attribute(cudaDevAttrManagedMemory);
  properties->isMultiGpuBoard = __clscope_attribute(cudaDevAttrIsMultiGpuBoard);
  properties->multiGpuBoardGroupID = __clscope_attribute(cudaDevAttrMultiGpuBoardGroupID);
  properties->hostNativeAtomicSupported = __clscope_attribute(cudaDevAttrHostNativeAtomicSupported);
  properties->pageableMemoryAccess = __clscope_attribute(cudaDevAttrPageableMemoryAccess);
  properties->concurrentManagedAccess = __clscope_attribute(cudaDevAttrConcurrentManagedAccess);
  properties->computePreemptionSupported = __clscope_attribute(cudaDevAttrComputePreemptionSupported);
  properties->cooperativeLaunch = __clscope_attribute(cudaDevAttrCooperativeLaunch);
  properties->sharedMemPerBlockOptin = __clscope_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  properties->directManagedMemAccessFromHost = __clscope_attribute(cudaDevAttrDirectManagedMemAccessFromHost);
  properties->maxBlocksPerMultiProcessor = __clscope_attribute(cudaDevAttrMaxBlocksPerMultiprocessor);
  properties->reservedSharedMemPerBlock = __clscope_attribute(cudaDevAttrReservedSharedMemoryPerBlock);
  properties->memoryPoolsSupported = __clscope_attribute(cudaDevAttrMemoryPoolsSupported);
  return __clscope_cuda_names(properties->name, properties->gcnArchName);
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device) {
  long answer = __clscope_attribute(attribute);
  if (!value || answer < 0) return __clscope_cuda_fail(cudaErrorInvalidValue);
  if (device == 0) *value = answer;
  return __clscope_check_device(device);
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
  if (available) *available = __clscope_cuda_attribute(__clscope_free_memory);
  if (total) *total = __clscope_cuda_attribute(__clscope_total_memory);
  return cudaSuccess;
}

@for F,V = GetDeviceCount,1 | GetDevice,0 | DriverGetVersion,CUDART_VERSION | RuntimeGetVersion,CUDART_VERSION
cudaError_t cuda$F(int *answer) {
  if (!answer) return __clscope_cuda_fail(cudaErrorInvalidValue);
  *answer = $V;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) { return __clscope_check_device(device); }
cudaError_t cudaChooseDevice(int *device, const cudaDeviceProp *) { return cudaGetDevice(device); }
cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer) {
  *can = 0;
  return __clscope_check_device(device | peer);
}
cudaError_t cudaDeviceEnablePeerAccess(int, unsigned) { return __clscope_cuda_fail(cudaErrorInvalidDevice); }
cudaError_t cudaDeviceDisablePeerAccess(int) { return __clscope_cuda_fail(cudaErrorInvalidDevice); }

@for N,R = Device,Reset | Thread,Exit
cudaError_t cuda$NSynchronize() { return __clscope_cuda_synchronize(__func__, __clscope_device, nullptr); }
cudaError_t cuda$N$R() { return __clscope_cuda_reset(); }

@with cudaDeviceGetLimit cudaDeviceSetLimit
size_t __clscope_limits[] = {1024, 8650752, 8 << 20, 0, 2048, 64, 0};
cudaError_t cudaDeviceGetLimit(size_t *value, cudaLimit limit) {
  if ((unsigned)limit > cudaLimitPersistingL2CacheSize) return __clscope_cuda_fail(cudaErrorInvalidValue);
  *value = __clscope_limits[limit];
  return cudaSuccess;
}
cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  if ((unsigned)limit > cudaLimitPersistingL2CacheSize) return __clscope_cuda_fail(cudaErrorInvalidValue);
  __clscope_limits[limit] = value;
  return cudaSuccess;
}

// These are hints, or are for tools.
@for F,P = SetDeviceFlags,unsigned | DeviceSetCacheConfig,cudaFuncCache | DeviceSetSharedMemConfig,cudaSharedMemConfig
  | ProfilerStart,void | ProfilerStop,void
cudaError_t cuda$F($P) { return cudaSuccess; }

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig *banks) {
  *banks = cudaSharedMemBankSizeFourByte;
  return cudaSuccess;
}
