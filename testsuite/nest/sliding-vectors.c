// In a skewed band a tile's vector store moves by less than its size, and overlaps the one before.
// { dg-do run }
// { dg-each {-O2} {-O2 -march=native} }
// { dg-options "+force" }
#include "checked.h"

enum { N = 90 };

KERNEL void accumulate(int n, int m, const float (*a)[N], const float *weights, float *c) {
  for (int i = 0; i < n; i++) { // { dg-optimized "skewed.*register tile" }
    __builtin_memset(c, 1, 3 * sizeof *c);
    for (int j = m - 1; j >= 0; j--)
      c[j] += __builtin_sqrtf(a[i][j]) * weights[i] + (float)(j % 7);
  }
}

int main(void) {
  static float a[N][N];
  static float c[N];
  for (int i = 0; i < N * N; i++)
    a[i / N][i % N] = (float)(i * i % 101);
  for (int m = N / 3; m < N; m++) {
    accumulate(N, m, a, a[1], c);
    show(c, sizeof c);
  }

  return 0;
}

// { dg-final { same-as-plain } }
