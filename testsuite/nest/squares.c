/* pow(x, 2) is a product only under -fno-math-errno. The call may round otherwise. */
/* { dg-do run } */
/* { dg-each {-O2} {-O3 -march=native} {-O2 -fno-math-errno} } */
/* { dg-options "-ffp-contract=off +force +log-paths" } */
#include "checked.h"
#include <errno.h>
#include <math.h>

KERNEL void distances(int n, double *out, const double *points) {
  for (int i = 0; i < n; i++) /* { dg-optimized "" } */
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += pow(points[k * n + i] - points[k * n + j], 2);
      out[i * n + j] = sum;
    }
}

int main(void) {
  enum { N = 120 };
  double *points = numbers(N * N);
  double *out = numbers(N * N);
  distances(N, out, points);
  show(out, N * N * sizeof(double));
  points[N] = 1e200;
  errno = 0;
  distances(N, out, points);
  printf("%d %g\n", errno, out[1]);
  free(points);
  free(out);
}

/* { dg-final { same-as-plain } } */
/* { dg-final { new-loops-ran } } */
