// Of two loads that a condition chooses between, a tile runs only the one that the source does.
// { dg-do run }
// { dg-each {-O2} {-O2 -march=native} }
// { dg-options "+force" }
#include "checked.h"

#include <sys/mman.h>

enum { N = 32, PAGE = 4096 };

KERNEL void border(int n, const unsigned (*edge)[N], const unsigned (*inner)[N], unsigned *sums) {
  for (int i = 0; i < n; i++) { // { dg-optimized "register tile" }
    unsigned sum = 0;
    for (int j = 0; j < n; j++)
      sum = sum * sum + (i == 0 || j == 0 ? edge[i][j / 2] >> 2 : inner[i - 1][j / 3]);
    sums[i] = sum;
  }
}

int main(void) {
  char *pages =
      mmap(nullptr, 2L * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  unsigned (*table)[N] = (void *)(pages + PAGE);
  mprotect(pages, PAGE, PROT_NONE);
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      table[i][j] = 77U * i + 1001U * j;
  unsigned sums[N];
  border(N, table, table, sums);
  show(sums, sizeof sums);
  return 0;
}

// { dg-final { same-as-plain } }
