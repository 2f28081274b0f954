// Exceptions. It prints "done".
#include "check.h"

struct Problem { int code; virtual int level() const { return 1; } Problem(int code) : code(code) {} };
struct Tagged { long tag = 9; virtual ~Tagged() {} };
struct Worse : Tagged, Problem { using Problem::Problem; int level() const override { return 2; } };

int fail(int how) {
  Noisy inner('i');
  if (how == 0) throw 42;
  if (how == 1) throw "text";
  if (how == 2) throw Worse(7);
  return how > 3 ? throw Noisy('e') : how;
}
int through(int (*function)(int), int how) { Noisy outer('o'); return Noisy('t').letter ? function(how) : 0; }
struct Partial {
  Noisy a{'a'}, b;
  int value;
  Noisy c{'c'};
  Partial(int how) : b('b'), value(fail(how)) {}
  ~Partial() { note('!'); }
};
struct Calm { ~Calm() { try { throw 1.5; } catch (double) { note('c'); } } };
struct Task { virtual void run() { fail(0); } };
int classify(int how) try {
  return through(fail, how);
} catch (int number) {
  return number;
} catch (const char *text) {
  return text[0];
} catch (const Problem &problem) {
  return 10 * problem.level() + problem.code;
} catch (...) {
  return -1;
}

int main() {
  CHECK(classify(0) == 42 && noted("otiITO"));
  CHECK(classify(1) == 't' && classify(2) == 27 && classify(3) == 3 && noted("otiITOotiITOotiITO"));
  CHECK(classify(4) == -1 && noted("otieITOE"));
  try { Partial partial(0); } catch (int) { note('-'); }
  CHECK(noted("abiIBA-"));
  try {
    try { Calm calm; fail(2); } catch (int) { note('?'); }
  } catch (Problem sliced) {
    CHECK(sliced.level() == 1 && sliced.code == 7 && noted("iIc"));
  }
  try {
    try { throw Noisy('r'); } catch (Noisy &) {
      try { throw; } catch (Noisy copy) { note('-'); }
      throw;
    }
  } catch (const Noisy &noisy) {
    note(noisy.letter);
  }
  CHECK(noted("r+-RrR"));
  int rounds = 0;
  for (Task task, *pointer = &task;; rounds++) {
    try {
      if (rounds == 2) break;
      pointer->run();
    } catch (...) {
      continue;
    }
  }
  CHECK(rounds == 2 && noted("iIiI"));
  printf("done\n");
}
