#define ROW 100

kernel void seats(global uint *tickets) {
  uint i = get_global_id(0);
  // ROW times the number of the work-group, plus the place in it.
  tickets[i] = i;
}
