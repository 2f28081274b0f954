#include "prelude.h"

TEST(queries) {
    OUT(0) = get_sub_group_size(), OUT(1) = get_max_sub_group_size(), OUT(2) = get_num_sub_groups();
    OUT(3) = get_sub_group_id(), OUT(4) = get_sub_group_local_id();
}

TEST(sub_group_words) {
    int x = RANDOM(0);
    OUT(0) = sub_group_reduce_add((uint)x), OUT(1) = sub_group_reduce_min(x), OUT(2) = sub_group_reduce_max((uint)x);
    OUT(3) = sub_group_scan_inclusive_add((uint)x), OUT(4) = sub_group_scan_exclusive_add((uint)x);
    OUT(5) = sub_group_scan_inclusive_min(x), OUT(6) = sub_group_scan_exclusive_max(x);
    OUT(7) = sub_group_broadcast(x, 2 % get_sub_group_size()), OUT(8) = !sub_group_any(x % 5 == 0) + 2 * !sub_group_all(x % 5);
    OUT(9) = sub_group_reduce_add((float)(x % 100)), OUT(10) = sub_group_reduce_max((float)(x & 255));
}

TEST(sub_group_wide) {
    ulong x = RANDOM64(0);
    OUT64(0, sub_group_reduce_add(x)), OUT64(1, sub_group_scan_exclusive_min((long)x)), OUT64(2, sub_group_broadcast(x, 1));
}

TEST(shuffles_and_ballots) {
    uint x = RANDOM(0);
    OUT(0) = sub_group_shuffle(x, RANDOM(1) % get_sub_group_size()), OUT(1) = sub_group_shuffle_xor(x, 1);
    OUT(2) = sub_group_ballot(x & 1).x;
    if (x & 2) OUT(3) = sub_group_ballot(x & 4).x;
}

TEST(sub_groups_that_part) {
    uint x = RANDOM(0);
    for (uint i = 0; i <= get_sub_group_id(); i++) x += sub_group_reduce_max(x) >> 3;
    OUT(0) = x;
}

TEST(work_groups) {
    uint x = RANDOM(0);
    OUT(0) = work_group_reduce_add(x), OUT(1) = work_group_scan_inclusive_max((int)x);
    OUT(2) = work_group_scan_exclusive_add(x), OUT(3) = work_group_broadcast(x, 9);
    OUT(4) = !work_group_any(x % 20 == 0), OUT64(3, work_group_reduce_min(RANDOM64(1)));
}

void bump(uint *counter) {
    *counter += 1 + (to_local(counter) != 0) + 2 * (to_global(counter) != 0);
}

TEST(generic_pointers) {
    local uint shared[48];
    uint own = 0;
    shared[LANE] = 0;
    uint *places[] = {&own, &shared[LANE], &OUT(0)};
    for (uint i = 0; i < 5; i++) bump(places[RANDOM(i) % 3]);
    bump(ID & 1 ? (uint *)&own : (uint *)&OUT(0));
    OUT(1) = own, OUT(2) = shared[LANE];
}

TEST(some_lanes_take_part) {
    int x = RANDOM(0);
    if (x & 4) {
        OUT(0) = sub_group_non_uniform_reduce_min((float)(x & 255)), OUT(1) = sub_group_non_uniform_reduce_add(x);
        OUT(2) = sub_group_non_uniform_scan_inclusive_max(x), OUT(3) = sub_group_non_uniform_scan_exclusive_xor(x);
        OUT64(2, sub_group_non_uniform_reduce_add(RANDOM64(1)));
    }
}
