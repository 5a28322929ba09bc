// GCC's vectoriser has got masked loads with gaps wrong, so it must not be asked for them.
// { dg-do run }
// { dg-each {-O2} {-O2 -march=native} }
// { dg-options "-ffp-contract=off +force +dump=nest +log-paths" }
#include "checked.h"

KERNEL void odd_columns(long n, const double *a, const double *b, double *c) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      if (j % 2 == 1)
        c[i * n + j] = b[i * n + j] < 1 ? a[i * n + j] : 0;
}

int main(void) {
  for (long n = 5; n < 70; n += 21) {
    double *cells = numbers(3 * n * n);
    odd_columns(n, cells, cells + n * n, cells + 2 * n * n);
    show_and_free(cells, 3 * n * n);
  }
  return 0;
}

// { dg-final { scan-dump nest {\+= 2\)} } }
// { dg-final { scan-dump-not nest {\+= 2\) /\* simd} } }
// { dg-final { same-as-plain } }
// { dg-final { new-loops-ran } }
