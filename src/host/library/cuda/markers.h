// NVTX's marks for a profiler. They do nothing, as when none is attached.

#define NVTX_NO_PUSH_POP_TRACKING (-2)

typedef unsigned long nvtxRangeId_t;
int nvtxRangePop() { return NVTX_NO_PUSH_POP_TRACKING; }
void nvtxRangeEnd(nvtxRangeId_t) {}

@for S = | A
int nvtxRangePush$S(const char *) { return NVTX_NO_PUSH_POP_TRACKING; }
nvtxRangeId_t nvtxRangeStart$S(const char *) { return 0; }
void nvtxMark$S(const char *) {}
