// Each test is a kernel that checks itself. It is given `one` as 1, so that not all of it is folded.
// out[0] counts the checks, and out[1] is the line of the first that fails.
#define TEST kernel void test(global int *out, int one)
#define CHECK(...) do { out[0]++; if (!(__VA_ARGS__) && !out[1]) out[1] = __LINE__; } while (0)
#define SAME(a, b) CHECK(all((a) == (b)))
