// Every kernel here runs as 4 groups of 16 work-items. `in` has 1024 words: boundary values, then random ones. Each
// work-item owns 32 words of `out`, which start as zeros.
#define TEST(name) kernel void name(global uint *out, global const uint *in)
#define ID ((uint)get_global_id(0))
#define LANE ((uint)get_local_id(0))
#define OUT(slot) out[ID * 32 + (slot)]
#define OUT64(slot, value) (OUT(2 * (slot)) = (uint)(ulong)(value), OUT(2 * (slot) + 1) = (uint)((ulong)(value) >> 32))
// The first two inputs of the 64 work-items are all pairs of the 8 boundary values.
#define EDGE_A in[ID % 8]
#define EDGE_B in[ID / 8]
#define RANDOM(n) in[8 + ID * 15 + (n)]
#define RANDOM64(n) upsample(RANDOM(n), RANDOM((n) + 1))
