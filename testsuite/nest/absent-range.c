// Unsigned counters leave the model odd cases, such as m = 2^31 + 1. Their ranges must add no
// iterations to the loops that run for ordinary sizes.
// { dg-do run }
// { dg-options "-O2 +force" }
#include "checked.h"

#include <unistd.h>

enum { N = 20, WIDTH = 2 * N };

KERNEL double last(unsigned m, unsigned p, const float (*a)[WIDTH]) {
  double total = 1;
  for (unsigned i = 1; i < p; i++) // { dg-optimized "regenerated the loops" }
    for (unsigned j = i; j < m; j += 2) {
      total += a[i][j + j];
      for (unsigned k = j; k < p; k += 2) {
        total = a[j][0];
        for (unsigned l = 1; l < p; l++)
          total = a[i][k];
        total += a[0][j];
      }
    }
  return total;
}

int main(void) {
  static float a[N][WIDTH];
  for (int i = 0; i < N * WIDTH; i++)
    a[i / WIDTH][i % WIDTH] = (float)(i % 13);
  alarm(60);
  printf("%a\n", last(N, N, a));
  return 0;
}

// { dg-final { same-as-plain } }
