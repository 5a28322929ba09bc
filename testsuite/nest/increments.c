/* Vectors whose elements lie a run-time distance apart, and products that skip their zeros. */
/* { dg-do run } */
/* { dg-options "-O3 -march=native -ffp-contract=off +log-paths" } */
#include "checked.h"

/* GCC has vectors of its own for an increment of 1. */
KERNEL void rank_one(int n, double (*a)[n], const double *x, int increment) {
  for (int i = 0; i < n; i++) /* { dg-optimized "vectorised" } */
    for (int j = 0; j <= i; j++)
      a[i][j] += x[i * increment] * x[j * increment];
}

KERNEL void neighbours(int n, double *y, int y_step, const double *x, int x_step,
                       const double *tap) {
  for (int i = 0; i < n; i++) { /* { dg-optimized "for increments of 1, .*; or else " } */
    double sum = 0;
    for (int k = 0; k < n; k++)
      sum += tap[k] * x[(i + k) * x_step];
    y[i * y_step] = sum;
  }
}

KERNEL void product(int n, double alpha, const double (*a)[n], const double (*b)[n],
                    double (*c)[n]) {
  for (int k = 0; k < n; k++) /* { dg-optimized "register tile.*for data without zeros" } */
    for (int i = 0; i < n; i++) {
      const double factor = alpha * a[i][k];
      if (factor != 0)
        for (int j = 0; j < n; j++)
          c[i][j] = c[i][j] * 0.5 + factor * b[k][j];
    }
}

int main(void) {
  enum { N = 131 };
  double *a = numbers(N * N);
  double *x = numbers(N * N);
  double *c = numbers(N * N);
  for (int step = 0; step < 4; step++) {
    rank_one(N, (void *)c, x, step);
    neighbours(N, c, 1 + step / 2, x, 1 + step % 2, a);
    show(c, sizeof *c * N * N);
  }
  product(N, 0.5, (void *)a, (void *)x, (void *)c);
  /* No element is zero, but one product is. */
  a[700] = 1e-300;
  product(N, 1e-100, (void *)a, (void *)x, (void *)c);
  show_and_free(c, N * N);
  free(a);
  free(x);
}

/* { dg-final { same-as-plain } } */
/* { dg-final { new-loops-ran } } */
/* { dg-final { scan-paths 1 ":8: ssaopt: the original loops ran: its increments are 1" } } */
/* { dg-final { scan-paths 1 "its data has a zero" } } */
