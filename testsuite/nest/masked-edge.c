// The last, partial vector of a row touches nothing beyond the row, whatever produced its value.
// { dg-do run }
// { dg-each {-O2} {-O2 -march=native} }
// { dg-options "+force" }
#include "checked.h"

#include <sys/mman.h>

enum { N = 11, WIDTH = 200, PAGE = 4096, PAGES = 4 };

KERNEL void narrowed(unsigned n, const unsigned (*b)[WIDTH], unsigned (*c)[WIDTH]) {
  for (unsigned i = 0; i < n; i++) // { dg-optimized "register tile" }
    for (unsigned j = 0; j < n; j++)
      for (unsigned round = n; round-- > 0;) {
        unsigned long long last = 0;
        for (unsigned k = 0; k < n; k++)
          last = b[i][j] - b[k][j];
        c[i][j] = last;
      }
}

int main(void) {
  static unsigned b[N][WIDTH];
  for (unsigned i = 0; i < N * WIDTH; i++)
    b[i / WIDTH][i % WIDTH] = i * i;
  char *end = (char *)mmap(nullptr, (PAGES + 1L) * PAGE, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) +
              (long)PAGES * PAGE;
  mprotect(end, PAGE, PROT_NONE);
  const long bytes = ((N - 1) * WIDTH + N) * sizeof(unsigned);
  narrowed(N, b, (void *)(end - bytes));
  show(end - bytes, bytes);
  return 0;
}

// { dg-final { same-as-plain } }
