#include "prelude.h"

// The same for a whole group, which Tint cannot prove: it comes from writable memory.
#define AGREED(n) (out[31] + in[8 + get_group_id(0) * 4 + (n)])

uint rotate_group(local uint *tile, uint value, uint distance) {
    tile[LANE] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = tile[(LANE + distance) % 16];
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}

TEST(loop_bound_from_memory) {
    local uint tile[16];
    uint value = RANDOM(0);
    for (uint i = 0; i < AGREED(0) % 5; i++) value += rotate_group(tile, value, i + 1);
    OUT(0) = value;
}

TEST(branch_from_memory) {
    local uint tile[16];
    uint value = RANDOM(0);
    if (AGREED(0) & 1) value = rotate_group(tile, value, 1) + 1;
    else value = rotate_group(tile, value * 3, 2);
    switch (AGREED(1) % 3) {
    case 0: value ^= rotate_group(tile, value, 3); break;
    case 1: value++;
    default: value += rotate_group(tile, value, 4);
    }
    OUT(0) = value;
}

TEST(whole_group_returns) {
    local uint tile[16];
    OUT(0) = 1;
    if (ID / 16 == 2) return;
    OUT(1) = rotate_group(tile, RANDOM(0), 5);
}

TEST(nested_loops_with_jumps) {
    local uint tile[16];
    uint value = RANDOM(0);
    for (uint i = 0; i < 4; i++) {
        if (AGREED(i) % 4 == 0) continue;
        for (uint j = 0; j < AGREED(i) % 3 + 1; j++) {
            value += rotate_group(tile, value, j + i);
            if (AGREED(j) % 5 == 0) break;
            if (LANE % 3 == 0) value ^= j;
        }
        if (AGREED(i) % 7 == 0) goto done;
    }
    value++;
done:
    OUT(0) = rotate_group(tile, value, 1);
}

TEST(repeat_until_nothing_changes) {
    local uint tile[17];
    volatile local uint changed;
    tile[LANE] = RANDOM(0) % 100;
    tile[16] = 0;
    uint rounds = 0, again;
    do {
        changed = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        uint next = tile[LANE + 1];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (next > tile[LANE]) tile[LANE] = next, changed = 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        again = changed;
        barrier(CLK_LOCAL_MEM_FENCE);
        rounds++;
    } while (again);
    OUT(0) = tile[LANE], OUT(1) = rounds;
}

TEST(divergent_jumps_between_barriers) {
    local uint tile[16];
    uint value = RANDOM(0);
    for (uint i = 0; i < in[8] % 3 + 2; i++) {
        for (uint j = 0; j < 5; j++) {
            if (RANDOM(j) % 4 == i) goto found;
            value += j;
        }
        value *= 3;
    found:
        value = rotate_group(tile, value, 1);
        if (value & 1) continue;
        value += in[value % 1024];
    }
    OUT(0) = value;
}

TEST(through_global_memory) {
    OUT(0) = RANDOM(0);
    barrier(CLK_GLOBAL_MEM_FENCE);
    OUT(1) = out[(ID ^ 5) * 32];
}

TEST(asynchronous_copies) {
    local uint tile[40];
    event_t copied = async_work_group_strided_copy(tile, in + get_group_id(0), 40, 3, 0);
    wait_group_events(1, &copied);
    OUT(0) = tile[LANE] + tile[39 - LANE];
}

TEST(uniform_on_one_path_only) {
    local uint tile[16];
    uint value = RANDOM(0), bound = in[8] % 3;
    for (uint i = 0; i < in[9] % 2 + 2; i++) {
        for (uint j = 0; j < in[10] % 4 + 1; j++) {
            if (in[j + i * 4 + 11] % 5 == 0) {
                bound = LANE;
                goto done;
            }
            bound += j;
        }
        if (bound & 1) value += rotate_group(tile, value, 1);
    }
done:
    OUT(0) = value + bound;
}
