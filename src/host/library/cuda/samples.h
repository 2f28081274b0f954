// The helpers of CUDA's samples, which courses borrow: errors, the choice of a device, flags, comparisons and timers.
// They print what NVIDIA's do. The toolkit's `sample_checks.cuh` has the macros.

const char *_cudaGetErrorEnum(cudaError_t error) { return cudaGetErrorName(error); }
void __check_sample_call(cudaError_t error, const char *call, const char *file, int line) {
  if (!error) return;
  fprintf(stderr, "CUDA error at %s:%d code=%d(%s) \"%s\" \n", file, line, error, cudaGetErrorName(error), call);
  exit(EXIT_FAILURE);
}
void __report_last_error(const char *message, const char *file, int line, bool exits) {
  cudaError_t error = cudaGetLastError();
  if (!error) return;
  fprintf(stderr, "%s(%d) : getLastCudaError() CUDA error : %s : (%d) %s.\n", file, line, message, error,
    cudaGetErrorString(error));
  if (exits) exit(EXIT_FAILURE);
}

// What follows `name` in an argument that starts with it, after any dashes and in any case.
const char *__after_flag(const char *argument, const char *name) {
  argument += strspn(argument, "-");
  return strncasecmp(argument, name, strlen(name)) ? nullptr : argument + strlen(name);
}
const char *__flag_value(int count, const char **arguments, const char *name) {
  while (--count > 0)
    if (const char *rest = __after_flag(arguments[count], name)) return rest + (*rest == '=');
  return nullptr;
}
bool checkCmdLineFlag(int count, const char **arguments, const char *name) {
  while (--count > 0)
    if (const char *rest = __after_flag(arguments[count], name); rest && (!*rest || *rest == '=')) return true;
  return false;
}
bool getCmdLineArgumentString(int count, const char **arguments, const char *name, char **value) {
  return *value = (char *)__flag_value(count, arguments, name);
}

@for T,N,F = int,Int,atoi | float,Float,atof
$T getCmdLineArgument$N(int count, const char **arguments, const char *name) {
  const char *value = __flag_value(count, arguments, name);
  return value ? $F(value) : 0;
}

int _ConvertSMVer2Cores(int major, int minor) {
  if (major == 3) return 192;
  return major == 7 || (minor == 0 && (major == 6 || major == 8)) ? 64 : 128;
}
const char *_ConvertSMVer2ArchName(int major, int minor) {
  switch (major) {
    case 3: return "Kepler";
    case 5: return "Maxwell";
    case 6: return "Pascal";
    case 7: return minor == 0 ? "Volta" : minor == 2 ? "Xavier" : "Turing";
    case 8: return minor == 9 ? "Ada" : "Ampere";
    case 9: return "Hopper";
    case 10 ... 12: return "Blackwell";
    default: return "Graphics Device";
  }
}
struct __capability {
  int major = __clscope_attribute(cudaDevAttrComputeCapabilityMajor);
  int minor = __clscope_attribute(cudaDevAttrComputeCapabilityMinor);
  const char *name = _ConvertSMVer2ArchName(major, minor);
};

int gpuGetMaxGflopsDeviceId() { return 0; }
int gpuDeviceInit(int device) {
  if (device > 0) {
    fprintf(stderr, "\n>> 1 CUDA capable GPU device(s) detected. <<\n");
    fprintf(stderr, ">> gpuDeviceInit (-device=%d) is not a valid GPU device. <<\n\n", device);
    return -device;
  }
  printf("gpuDeviceInit() CUDA Device [0]: \"%s\n", __capability().name);
  return 0;
}
int findCudaDevice(int count, const char **arguments) {
  __capability own;
  if (!checkCmdLineFlag(count, arguments, "device")) {
    printf("GPU Device 0: \"%s\" with compute capability %d.%d\n\n", own.name, own.major, own.minor);
    return 0;
  }
  int device = getCmdLineArgumentInt(count, arguments, "device=");
  if (device >= 0 && gpuDeviceInit(device) == 0) return 0;
  printf(device < 0 ? "Invalid command line parameter\n " : "exiting...\n");
  exit(EXIT_FAILURE);
}
bool checkCudaCapabilities(int major, int minor) {
  __capability own;
  bool is_enough = own.major > major || (own.major == major && own.minor >= minor);
  if (is_enough) printf("  Device 0: <%16s >, Compute SM %d.%d detected\n", own.name, own.major, own.minor);
  else printf("  No GPU device was found that can support CUDA compute capability %d.%d.\n", major, minor);
  return is_enough;
}

// Whether at most a share of the elements, `threshold`, differ by more than `epsilon`.
template <class T, class E>
  bool compareData(const T *reference, const T *data, unsigned count, E epsilon, float threshold) {
  unsigned wrong = 0;
  for (unsigned i = 0; i < count; i++) wrong += !(fabsf((float)reference[i] - (float)data[i]) <= epsilon);
  if (threshold == 0) return wrong == 0;
  if (wrong) printf("%4.2f(%%) of bytes mismatched (count=%d)\n", 100.0f * wrong / count, wrong);
  return wrong < count * threshold;
}
// Whether the difference's Euclidean norm, beside that of the reference, is below `epsilon`.
bool sdkCompareL2fe(const float *reference, const float *data, unsigned count, float epsilon) {
  float error = 0, size = 0;
  for (unsigned i = 0; i < count; i++) {
    error += (reference[i] - data[i]) * (reference[i] - data[i]);
    size += reference[i] * reference[i];
  }
  return size >= 1e-7 && sqrtf(error) / sqrtf(size) < epsilon;
}

// Its times are in milliseconds.
class StopWatchInterface {
  long started_ = -1, total_ = 0, laps_ = 0;

  long lap() { return started_ < 0 ? 0 : __clscope_nanoseconds() - started_; }

 public:
  void start() { started_ = __clscope_nanoseconds(); }
  void stop() { total_ += lap(), laps_++, started_ = -1; }
  void reset() {
    total_ = laps_ = 0;
    if (started_ >= 0) start();
  }
  float getTime() { return (total_ + lap()) / 1e6; }
  float getAverageTime() { return laps_ ? total_ / 1e6 / laps_ : 0; }
};
bool sdkCreateTimer(StopWatchInterface **timer) { return *timer = new StopWatchInterface; }
bool sdkDeleteTimer(StopWatchInterface **timer) { return delete std::exchange(*timer, nullptr), true; }

@for N,F = Start,start | Stop,stop | Reset,reset
bool sdk$NTimer(StopWatchInterface **timer) {
  if (*timer) (*timer)->$F();
  return true;
}

@for N = | Average
float sdkGet$NTimerValue(StopWatchInterface **timer) { return *timer ? (*timer)->get$NTime() : 0; }
