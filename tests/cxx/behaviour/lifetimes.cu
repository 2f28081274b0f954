#include "prelude.h"

// Each event appends a digit.
struct Log {
  long long digits = 0;
  __device__ void add(int digit) { digits = 10 * digits + digit; }
  __device__ long long take() { long long old = digits; digits = 0; return old; }
};
struct Guard {
  Log *log;
  int id;
  __device__ Guard(Log &log, int id) : log(&log), id(id) {}
  __device__ ~Guard() { log->add(id); }
  __device__ int get() const { return id; }
};
// It notices being copied as bytes. A copy logs 7, a move 8, and an assignment 5 or 6.
struct Tracked {
  Log *log;
  Tracked *self = this;
  __device__ Tracked(Log &log) : log(&log) {}
  __device__ Tracked(const Tracked &other) : log(other.log) { log->add(7); }
  __device__ Tracked(Tracked &&other) : log(other.log) { log->add(8); }
  __device__ Tracked &operator=(const Tracked &) { log->add(5); return *this; }
  __device__ Tracked &operator=(Tracked &&) { log->add(6); return *this; }
  __device__ bool is_in_place() const { return self == this; }
};
struct Holder { int before; Tracked one, two[2]; };
struct Base { Guard guard; __device__ Base(Log &log) : guard(log, 1) {} __device__ ~Base() { guard.log->add(2); } };
struct Derived : Base {
  Guard a, b;
  __device__ Derived(Log &log) : Base(log), a(log, 3), b(log, 4) {}
  __device__ ~Derived() { a.log->add(5); if (a.id) return; a.log->add(9); }
};

__device__ int leave(Log &log, int how) {
  Guard outer(log, 1);
  for (int i = 0; i < 2; i++) {
    Guard inner(log, 2);
    if (how == 0) continue;
    if (how == 1) break;
    if (how == 2) return log.digits;
    switch (how) { case 3: { Guard innermost(log, 3); break; } default: goto end; }
  }
  log.add(4);
end:
  return 9;
}
__device__ Tracked fresh(Log &log) { return Tracked(log); }
__device__ Guard named(Log &log, bool early) { Guard result(log, 1); if (early) return result; result.id = 2; return result; }
__device__ Tracked either(Log &log, bool first) { Tracked a(log), b(log); if (first) return a; return b; }
__device__ bool takes(Tracked tracked) { return tracked.is_in_place(); }
__device__ int id_of(Guard guard) { guard.log->add(9); return guard.id; }

TEST {
  Log log;
  { Guard a(log, 1), b(log, 2); }
  CHECK(log.take() == 21);
  CHECK(leave(log, one - 1) == 9 && log.take() == 2241);
  CHECK(leave(log, one) == 9 && log.take() == 241);
  CHECK(leave(log, one + 1) == 0 && log.take() == 21);
  CHECK(leave(log, one + 2) == 9 && log.take() == 323241);
  CHECK(leave(log, one + 3) == 9 && log.take() == 21);
  { Derived derived(log); }
  CHECK(log.take() == 54321);
  { Guard row[] = {{log, 1}, {log, 2}, {log, 3}}; }
  CHECK(log.take() == 321);

  int sum = Guard(log, 1).get() + 1;
  CHECK(sum == 2 && log.take() == 1);
  Guard(log, 1), log.add(2);
  CHECK(log.take() == 21);
  bool skipped = !one && Guard(log, 1).get();
  CHECK(!skipped && log.take() == 0);
  { const Guard &kept = Guard(log, 1); log.add(kept.id + 1); }
  CHECK(log.take() == 21);
  { Guard chosen = one ? Guard(log, 1) : Guard(log, 2); }
  CHECK(log.take() == 1);
  sum = id_of(Guard(log, 3));
  CHECK(sum == 3 && log.take() == 93);
  { Guard result = named(log, !one); log.add(3); }
  CHECK(log.take() == 32);
  for (int i = 0; Guard(log, i + 1).get() < 3; i++) {}
  CHECK(log.take() == 123);

  Tracked a = fresh(log), b = a, c = static_cast<Tracked &&>(a);
  CHECK(log.take() == 78 && a.is_in_place() && b.is_in_place() && c.is_in_place());
  CHECK(takes(a) && takes(fresh(log)) && log.take() == 7);
  CHECK(either(log, one).is_in_place() && log.take() == 8);
  Holder first{1, log, {log, log}}, second = first;
  CHECK(log.take() == 777 && first.two[1].is_in_place() && second.two[1].is_in_place() && second.before == 1);
  second = first;
  first = static_cast<Holder &&>(second);
  CHECK(log.take() == 555666);
  auto closure = [a] { return a.is_in_place(); };
  auto copy = closure;
  CHECK(closure() && copy() && log.take() == 77);

  alignas(Guard) char room[sizeof(Guard)];
  Guard *placed = new (room) Guard(log, 4);
  placed->~Guard();
  CHECK(log.take() == 4);
}
