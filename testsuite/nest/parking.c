/* The original loops get their sizes back, whichever test sends the nest to them.
   GCC still knows where the pointers point. */
/* { dg-do run } */
/* { dg-each {-O2} {-O3 -march=native -g} } */
/* { dg-options "-ffp-contract=off +log-paths -fdump-tree-all-alias" } */
#include "checked.h"

KERNEL void product(int n, short depth, double a[n][depth + 1], double b[depth + 1][n],
                    double c[n][n]) {
  for (int i = 0; i < n; i++) /* { dg-optimized "" } */
    for (int j = 0; j < n; j++)
      for (int k = 0; k <= depth; k++)
        c[i][j] += a[i][k] * b[k][j];
}

int main(void) {
  const int sizes[][2] = {{1, 3}, {3, 2}, {17, 0}, {17, 3}, {60, 40}};
  for (int size = 0; size < COUNT(sizes); size++)
    for (int overlaps = 0; overlaps < 2; overlaps++) {
      enum { CELLS = 3600 };
      double *data = numbers(3 * CELLS);
      product(sizes[size][0], (short)sizes[size][1], (void *)data, (void *)(data + CELLS),
              (void *)(data + (overlaps ? CELLS - 1 : 2 * CELLS)));
      show_and_free(data, 3 * CELLS);
    }
}

/* { dg-final { same-as-plain } } */
/* { dg-final { scan-paths 1 "the new loops ran" } } */
/* { dg-final { scan-paths 1 "overlap" } } */
/* { dg-final { scan-dump parking "parked" } } */
/* { dg-final { scan-dump-not parking "PT = anything" } } */
