// The program says once which way each guard went, and why, and leaves errno alone.
// { dg-do run }
// { dg-each {-O2} {-O2 -flto} }
// { dg-options "-ffp-contract=off +log-paths" }
#include "checked.h"
#include <errno.h>

KERNEL void square(int n, int ld, double *c, const double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * ld + j] += a[i * ld + k] * a[k * ld + j];
}

int main(void) {
  enum { N = 64 };
  double *a = numbers(N * N), *c = numbers(N * N);
  for (int round = 0; round < 2; round++) {
    square(2, N, c, a);
    square(N, N, c, a);
    square(N, N / 2, c, a);
  }
  square(N, N, a, a);
  show_and_free(c, N * N);
  return errno;
}

// { dg-final { same-as-plain } }
// { dg-final { scan-paths 1 {log-paths.c:9: ssaopt: the original loops ran: it is too small} } }
// { dg-final { scan-paths 1 {the new loops ran} } }
// { dg-final { scan-paths 1 {the original loops ran: the rows of 'c' overlap} } }
// { dg-final { scan-paths 1 {the original loops ran: '.' and '.' overlap} } }
