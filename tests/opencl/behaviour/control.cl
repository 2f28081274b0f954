#include "prelude.h"
int fall(int n) {
    int total = 0;
    switch (n) {
        int scratch;
    case 1: total += 1;
    default: scratch = 10; total += scratch;
    case 2: total += 100; break;
    case -5 ... -3: total = 7; if (n == -4) break;
    case 9: return total + 1;
    }
    return total;
}
int duff(int count) {
    int rounds = (count + 3) / 4, total = 0;
    switch (count % 4) {
    case 0: do { total++;
    case 3: total++;
    case 2: total++;
    case 1: total++; } while (--rounds > 0);
    }
    return total;
}
int irreducible(int n) {
    int steps = 0;
    if (n & 1) goto odd;
    while (n > 0) { steps += 10; n--;
odd:    steps++; n--; }
    return steps;
}
int chain(int n) {
    if (n == 0) return 5; else if (n == 1) n = 6; else if (n == 2) n = 7; else if (n == 3) n = 8; else if (n == 4) n = 9;
    else if (n == 5) n = 0; else if (n == 6) n = 1; else if (n == 7) n = 2; else if (n == 8) n = 3; else n = -1;
    return n;
}
int early(int n) { return 1 + ({ if (n) return 7; 2; }); }
TEST {
    CHECK(fall(one) == 111 && fall(5 * one) == 110 && fall(2 * one) == 100);
    CHECK(fall(-4 * one) == 7 && fall(-5 * one) == 8 && fall(9 * one) == 1 && fall(-6 * one) == 110);
    CHECK(duff(one) == 1 && duff(8 * one) == 8 && duff(11 * one) == 11);
    CHECK(irreducible(4 * one) == 22 && irreducible(3 * one) == 12);
    CHECK(chain(one) == 6 && chain(5 * one) == 0 && chain(8 * one) == 3 && chain(20 * one) == -1);
    CHECK(early(one) == 7 && early(one - 1) == 3);
    int total = 0;
    for (int i = 0; i < 6; i++) switch (i * one) { case 1: continue; case 2: break; default: total += i; }
    CHECK(total == 12);
    do { total++; if (total < 15) continue; break; } while (one);
    CHECK(total == 15);
    do { if (one) continue; total = 0; } while (0);
    if (one) if (!one) total = 0; else total++;
    CHECK(total == 16);
    if (one) goto inside;
    if (0) { inside: total = 3; }
    CHECK(total == 3);
    switch ((long)one << 32) { case 0: total = 0; break; case 1L << 32: total = 4; }
    switch ((uchar)-one) { case -1: total = 0; break; case 255: total++; }
    CHECK(total == 5);
}
