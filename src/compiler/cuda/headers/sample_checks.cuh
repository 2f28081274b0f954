// The macros of `helper_cuda.h`, from CUDA's samples. The host's library has its functions.

#define checkCudaErrors(...) __check_sample_call((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define getLastCudaError(message) __report_last_error(message, __FILE__, __LINE__, true)
#define printLastCudaError(message) __report_last_error(message, __FILE__, __LINE__, false)
#define EXIT_WAIVED 2
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
