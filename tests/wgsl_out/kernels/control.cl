#include "prelude.h"

TEST(variables_that_rotate) {
    uint a = RANDOM(0), b = RANDOM(1), c = RANDOM(2), before = 0;
    for (uint i = 0; i < RANDOM(3) % 7; i++) {
        uint old = a;
        before = b;
        a = b, b = c + i, c = old;
    }
    OUT(0) = a, OUT(1) = b, OUT(2) = c, OUT(3) = before;
}

TEST(counter_outlives_its_loop) {
    uint i, j = 0, last = 99;
    for (i = 0; i < RANDOM(0) % 9; i++) {
        if (RANDOM(i) % 3 == 0) continue;
        if (RANDOM(i) % 7 == 0) break;
        last = i;
    }
    do j += 2; while (j < i);
    OUT(0) = i, OUT(1) = j, OUT(2) = last;
}

TEST(jumps_out_of_several_loops) {
    uint trace = 1;
    for (uint i = 0; i < RANDOM(0) % 5; i++) {
        for (uint j = 0; j < RANDOM(1) % 5; j++) {
            switch (RANDOM(i + j) % 7) {
            case 0: goto next;
            case 1: if (j > 1) goto done;
            case 2: trace += 3; continue;
            default: trace ^= j;
            case 3: trace *= 5; break;
            case 4: if (i == 3) return;
            }
            trace++;
        }
        trace *= 7;
    next:;
    }
    trace += 1000;
done:
    OUT(0) = trace;
}

TEST(irreducible_loop) {
    uint n = RANDOM(0) % 9, trace = 1;
    if (RANDOM(1) & 1) goto second;
first:
    trace = trace * 3 + 1;
    if (n-- == 0) goto done;
second:
    trace = trace * 5 + 2;
    if (n-- != 0) goto first;
done:
    OUT(0) = trace;
}

TEST(duffs_device) {
    uint count = 1 + RANDOM(0) % 13, rounds = (count + 3) / 4;
    global uint *to = &OUT(0);
    switch (count % 4) {
    case 0: do { *to++ = *in++;
    case 3:      *to++ = *in++;
    case 2:      *to++ = *in++;
    case 1:      *to++ = *in++;
            } while (--rounds);
    }
}

TEST(switch_on_64_bits) {
    switch (upsample(EDGE_A, EDGE_B)) {
    case 0: OUT(0) = 1; break;
    case 1: case 0x100000000: OUT(0) = 2; break;
    case -1: OUT(0) = 3; break;
    default: OUT(0) = 4;
    }
}

uint search(global const uint *values, uint wanted) {
    for (uint i = 0; i < 40; i++) {
        for (uint shift = 0; shift < 32; shift += 4) {
            if ((values[i] >> shift & 255) == wanted) return i * 32 + shift;
        }
    }
    return 9999;
}

uint collatz(uint n) {
    for (uint steps = 0;; steps++) {
        if (n <= 1) return steps + get_global_id(0) + get_num_groups(0);
        if (steps > 50) return get_local_id(0) * get_local_size(0);
        if (n % 2) n = 3 * n + 1; else if (n % 4) n /= 2; else n /= 4;
    }
}

TEST(returns_from_loops) {
    OUT(0) = search(in + ID, RANDOM(0) % 256);
    OUT(1) = collatz(RANDOM(1) % 1000) + collatz(ID);
}

#define TIMES4(x) x x x x
#define TIMES256(x) TIMES4(TIMES4(TIMES4(TIMES4(x))))

TEST(long_chain_of_else_if) {
    uint x = RANDOM(0) % 300, limit = 0, found;
    TIMES256(if (x == limit++) found = in[limit]; else) found = 5;
    OUT(0) = found;
}

TEST(long_expression) {
    uint x = RANDOM(0), y = RANDOM(1);
    OUT(0) = x TIMES256(+ y * x ^ y);
}

#define NEST(inner) if (depth++ < wanted) { trace = trace * 3 + in[depth]; inner; trace ^= in[depth--] >> 3; }
#define NEST5(inner) NEST(NEST(NEST(NEST(NEST(inner)))))
#define NEST25(inner) NEST5(NEST5(NEST5(NEST5(NEST5(inner)))))

TEST(deeply_nested_ifs) {
    uint depth = 0, wanted = ID * 2, trace = 1;
    NEST25(NEST25(NEST25(NEST25(trace++))))
    OUT(0) = trace;
}

uint fn(uint let, uint var) {
    uint loop = let, target = var, __private_, _ = 1, f32 = 2, bitcast = 3, args = 4, global_id = 5, is_nan = 6;
    for (__private_ = 0; __private_ < var % 4; __private_++) loop += target * _++ + f32++ + bitcast++ + args++;
    return loop + global_id + is_nan;
}

TEST(override) {
    uint array[3] = {RANDOM(0), RANDOM(1), RANDOM(2)};
    OUT(0) = fn(array[ID % 3], RANDOM(3)) + fn(ID, array[0]);
}
