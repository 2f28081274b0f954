// The helpers of CUDA's samples. All but `main` also holds when nvcc builds it with NVIDIA's headers.
#include "check.h"
#include <helper_cuda.h>
#include <helper_functions.h>
#include <helper_math.h>
#include <unistd.h>

void flags_and_tables() {
  const char *words[] = {"-n=9", "--Size=12", "-scale=0.5", "-quiet", "file=a.txt", "-size=34"};
  char *file;
  CHECK(checkCmdLineFlag(6, words, "quiet") && checkCmdLineFlag(6, words, "size"));
  CHECK(!checkCmdLineFlag(6, words, "n") && !checkCmdLineFlag(6, words, "qui"));
  CHECK(getCmdLineArgumentInt(6, words, "size") == 34 && getCmdLineArgumentInt(3, words, "size=") == 12);
  CHECK(getCmdLineArgumentFloat(6, words, "scale") == 0.5f && getCmdLineArgumentInt(6, words, "depth") == 0);
  CHECK(getCmdLineArgumentString(6, words, "file", &file) && strcmp(file, "a.txt") == 0);
  CHECK(!getCmdLineArgumentString(6, words, "folder", &file) && !file);
  CHECK(_ConvertSMVer2Cores(8, 0) == 64 && _ConvertSMVer2Cores(8, 6) == 128 && _ConvertSMVer2Cores(7, 5) == 64);
  CHECK(strcmp(_ConvertSMVer2ArchName(8, 9), "Ada") == 0 && strcmp(_ConvertSMVer2ArchName(9, 0), "Hopper") == 0);
}

void comparisons() {
  float reference[] = {3, 4}, data[] = {3, 4.5f};
  CHECK(compareData(reference, data, 2, 0.5f, 0.0f) && !compareData(reference, data, 2, 0.25f, 0.0f));
  CHECK(sdkCompareL2fe(reference, data, 2, 0.11f) && !sdkCompareL2fe(reference, data, 2, 0.09f));
}

void timers() {
  StopWatchInterface *timer = nullptr;
  sdkCreateTimer(&timer);
  for (int milliseconds : {20, 40}) {
    sdkStartTimer(&timer);
    usleep(1000 * milliseconds);
    sdkStopTimer(&timer);
    usleep(50000);
  }
  CHECK(int(sdkGetTimerValue(&timer) / 10) == 6 && int(sdkGetAverageTimerValue(&timer) / 10) == 3);
  sdkResetTimer(&timer);
  CHECK(sdkGetTimerValue(&timer) == 0 && sdkDeleteTimer(&timer) && !timer);
}

__global__ void scale(float3 *v) { *v *= 2; }

int main() {
  flags_and_tables();
  comparisons();
  timers();
  float3 *v;
  checkCudaErrors(cudaMallocManaged(&v, sizeof *v));
  *v = make_float3(1, 2, 1) + make_float3(0, 0, 1);
  scale<<<1, 1>>>(v);
  getLastCudaError("scale");
  checkCudaErrors(cudaDeviceSynchronize());
  CHECK(length(*v) == 6 && MAX(1, 2) == 2);
  checkCudaErrors(cudaFree(v));
  puts("done");
}
