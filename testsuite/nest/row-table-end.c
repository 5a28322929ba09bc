// The guard loads no entry of a table beyond those that the nest uses. With `short` counters the
// rows are a union of cases, and the one for m = 32767 must not count for other sizes.
// { dg-do run }
// { dg-each {-O2} {-O3 -march=native} }
// { dg-options "-ffp-contract=off +force" }
#include "checked.h"

#include <sys/mman.h>

enum { N = 40, PAGE = 4096 };

KERNEL void sweep(short n, short m, double **c) {
  for (short k = 0; k < n; k++) { // { dg-optimized "" }
    c[k][k] += 1;
    for (short i = 0; i < m; i++)
      for (short j = (short)(k + 1); j < m; j += 2)
        c[i][j] -= 0.5 * c[i][k];
  }
}

int main(void) {
  char *pages =
      mmap(nullptr, 2L * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + PAGE, PAGE, PROT_NONE);
  for (int m = 1; m <= N; m++) {
    double *cells = numbers((long)m * m);
    double **rows = (double **)(pages + PAGE) - m;
    for (long i = 0; i < m; i++)
      rows[i] = cells + i * m;
    sweep((short)((m + 1) / 2), (short)m, rows);
    show_and_free(cells, (long)m * m);
  }
  return 0;
}

// { dg-final { same-as-plain } }
