#define ONE(inner) if (n != __COUNTER__) { inner }
#define FOUR(inner) ONE(ONE(ONE(ONE(inner))))
kernel void k(global int *out, int n) {
  FOUR(FOUR(FOUR(FOUR(FOUR(FOUR(out[0] = 1;))))))
}
