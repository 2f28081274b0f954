#include "prelude.h"

TEST(walk_and_compare) {
    global const uint *first = in + ID, *last = first + RANDOM(0) % 9;
    uint sum = 0;
    for (global const uint *p = last; p >= first; p--) sum = sum * 3 + *p;
    OUT(0) = sum;
    OUT(1) = last - first;
    OUT(2) = (first == last) + 2 * (first < last) + 4 * (first != 0);
}

TEST(stop_before_the_array) {
    uint table[5], sum = 0;
    for (int i = 0; i < 5; i++) table[i] = RANDOM(i);
    for (uint *p = table + RANDOM(5) % 5; p >= table; p--) sum = sum * 5 + *p;
    OUT(0) = sum;
}

global const uint *either(global const uint *a, global const uint *b, uint choice) {
    if (choice & 1) return a + 1;
    return b + 2;
}

TEST(choose_between_buffers) {
    OUT(2) = 77;
    OUT(0) = *either(in + ID, &OUT(0), RANDOM(0));
}

TEST(swap_private_arrays) {
    uint a[4], b[4], *from = a, *to = b;
    for (int i = 0; i < 4; i++) a[i] = RANDOM(i);
    for (uint round = 0; round < RANDOM(4) % 5; round++) {
        for (int i = 0; i < 4; i++) to[i] = from[(i + round) % 4] + from[i] * 7;
        uint *old = from;
        from = to;
        to = old;
    }
    for (int i = 0; i < 4; i++) OUT(i) = from[i];
}

TEST(table_of_pointers) {
    uint a = 1, b = 2, c[3] = {3, 4, 5};
    uint *table[5] = {&a, &b, c, c + 2, 0};
    uint *chosen = table[RANDOM(0) % 5];
    if (chosen) *chosen += 100;
    OUT(0) = a, OUT(1) = b, OUT(2) = c[0], OUT(3) = c[2], OUT(4) = !chosen;
}

typedef struct node {
    struct node *next;
    global const uint *data;
} node;

TEST(linked_list) {
    node nodes[6], *head = 0;
    for (uint i = 0; i < 1 + RANDOM(0) % 6; i++) {
        nodes[i].next = head;
        nodes[i].data = in + RANDOM(i) % 1024;
        head = &nodes[i];
    }
    for (; head; head = head->next) OUT(0) = OUT(0) * 3 + *head->data;
}

constant uint primes[] = {2, 3, 5, 7}, squares[] = {1, 4, 9, 16};
constant uint *constant tables[] = {primes, squares + 1};
constant char *constant words[] = {"alpha", "beta", "gamma"};
constant ushort large[300] = {1, 2, 3, [150] = 40000, [299] = 9};
constant float weights[] = {0.5f, -0.0f, INFINITY, 1e-3f};

TEST(constants) {
    OUT(0) = tables[ID % 2][ID % 3];
    OUT(1) = words[ID % 3][ID % 5];
    OUT(2) = large[ID % 3 * 149 + 1] + large[ID % 4];
    OUT(3) = as_uint(weights[ID % 4]);
}

// Each is too large to go in the shader, so they are laid end to end in a buffer.
constant uchar odd_bytes[257] = {1, 2, 3, 4, 5, [256] = 6}, more_odd_bytes[259] = {7, 8, 9, 10, 11, [258] = 12};

TEST(large_constants_of_odd_sizes) {
    OUT(0) = odd_bytes[ID & 4] + 256 * more_odd_bytes[ID & 4];
}

TEST(addresses_as_integers) {
    uint a[2] = {1, 2}, b[2] = {3, 4};
    uint *kept[4] = {a, b + 1, 0, (uint *)-1}, *chosen = ID & 1 ? b + 1 : a;
    OUT(0) = ((size_t)kept[ID % 4] == (size_t)chosen) + 2 * (kept[ID % 4] == chosen);
    OUT(1) = (size_t)kept[1 + in[0]] - (size_t)b;
    OUT64(1, (size_t)kept[2 + ID % 2]);
    OUT(4) = (kept[ID % 4] == (uint *)-1) + 2 * !kept[ID % 4];
    uint *marked = ID & 2 ? (uint *)-1 : ID & 4 ? 0 : chosen;
    OUT(5) = (marked == (uint *)-1) + 2 * !marked;
    for (uint i = 0; i < ID % 3; i++) chosen = kept[i];
    *chosen += 10;
    *(uint *)((size_t)a + 4 * in[1]) += 100;
    for (int i = 0; i < 2; i++) OUT(6 + i) = a[i] + 1000 * b[i];
    OUT(8) = (size_t)tables[ID % 2] == (size_t)primes;
}

TEST(round_trip_through_an_integer) {
    size_t address = (size_t)(in + ID);
    OUT(0) = *(global const uint *)(address + 8);
    OUT(1) = *(global const uchar *)(address + 5);
    OUT(2) = address % 4;
}

TEST(views_of_one_buffer) {
    global const uchar *bytes = (global const uchar *)in + 32 + ID;
    OUT(0) = bytes[0] + 256 * ((global const char *)bytes)[1];
    OUT(1) = ((global const short *)in)[ID];
    OUT(2) = as_uint(vload4(0, bytes));
    OUT64(2, ((global const ulong *)in)[ID]);
    ((global uint4 *)&OUT(8))[0] = ((global const uint4 *)in)[ID].wzyx;
    ((global float2 *)&OUT(12))[0] = (float2)(ID, -0.5f);
    vstore3(vload3(ID, in), 0, &OUT(14));
    vstore8(vload8(0, bytes), 0, (global uchar *)&OUT(18) + ID % 4);
    vstore3(vload3(ID, (global const ushort *)in), 0, (global ushort *)&OUT(22) + ID % 2);
}

typedef struct __attribute__((packed)) {
    uchar tag;
    uint word;
    ushort small;
    ulong wide;
} packed;

TEST(packed_structs) {
    packed copy = ((global const packed *)in)[ID];
    OUT(0) = copy.tag, OUT(1) = copy.word, OUT(2) = copy.small;
    OUT64(2, copy.wide);
    copy.word ^= copy.small;
    // Neighbours share words.
    global packed *target = (global packed *)((global uchar *)&OUT(8) + ID % 4);
    target[0] = copy;
    target[1].wide = copy.wide + 1;
}

TEST(unions) {
    union {
        uint words[4];
        uchar bytes[16];
        short shorts[8];
        ulong longs[2];
    } mixed;
    for (int i = 0; i < 4; i++) mixed.words[i] = RANDOM(i);
    mixed.bytes[RANDOM(4) % 16] = ID;
    mixed.shorts[RANDOM(5) % 8] >>= 3;
    mixed.longs[RANDOM(6) % 2] += 0xffffffffu;
    for (int i = 0; i < 4; i++) OUT(i) = mixed.words[i];
}

typedef struct {
    uint words[50];
    uchar tail[3];
} large_struct;

TEST(large_copies) {
    large_struct copy = *(global const large_struct *)(in + ID), zeroed = {0};
    zeroed.words[RANDOM(0) % 50] = 5;
    large_struct chosen = RANDOM(1) & 1 ? copy : zeroed;
    OUT(0) = chosen.words[RANDOM(2) % 50] + chosen.words[RANDOM(0) % 50] + chosen.tail[ID % 3];
}

TEST(neighbours_share_words) {
    local uchar bytes[16];
    local short shorts[16];
    bytes[LANE] = RANDOM(0);
    shorts[15 - LANE] = RANDOM(1);
    barrier(CLK_LOCAL_MEM_FENCE);
    ((global uchar *)out)[ID] = bytes[(LANE + 5) % 16];
    ((global short *)out)[64 + ID] = shorts[LANE];
}

TEST(index_out_of_range_in_dead_code) {
    uint table[4] = {RANDOM(0), RANDOM(1), 3, 4};
    table[ID % 4]++;
    OUT(0) = table[RANDOM(2) % 4];
    if (in[0] == 12345) OUT(1) = table[9] + table[-1] + in[-3] + primes[7];
}

TEST(atomics) {
    local int extremes[4];
    local uint counts[4];
    if (LANE < 4) extremes[LANE] = counts[LANE] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_min(&extremes[0], (int)RANDOM(0));
    atomic_max(&extremes[1], (int)RANDOM(0));
    atomic_max((local uint *)&extremes[2], RANDOM(0));
    atomic_xor(&extremes[3], (int)RANDOM(1));
    atomic_inc(&counts[RANDOM(2) % 3]);
    uint seen = 0, expected;
    do {
        expected = seen;
        seen = atomic_cmpxchg(&counts[3], expected, expected + ID);
    } while (seen != expected);
    barrier(CLK_LOCAL_MEM_FENCE);
    OUT(0) = extremes[LANE % 4], OUT(1) = counts[LANE % 4];
    atomic_add(&out[31], ID);
    OUT(3) = atomic_xchg(&OUT(2), ID) + 1;
}
