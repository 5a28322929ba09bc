/* Nests that must get past their guard: at a few dozen iterations, and with rows taken in pairs. */
/* { dg-do run } */
/* { dg-each {-O3 -march=native} {-O2} } */
/* { dg-options "-ffp-contract=off +log-paths" } */
#include "checked.h"

KERNEL void product(int n, const double *a, double *c) {
  for (int i = 0; i < n; i++) /* { dg-optimized "register tile" } */
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * a[k * n + j];
}

KERNEL void lower_product(int n, const double *a, double *c) {
  for (int i = 0; i < n; i++) /* { dg-optimized "register tile" } */
    for (int j = 0; j < n; j++)
      for (int k = 0; k <= i; k++)
        c[i * n + j] += a[i * n + k] * a[k * n + j];
}

KERNEL void odd_rows(int n, double *a) {
  for (int j = 0; j < n; j++) /* { dg-optimized "interchanged" } */
    for (int i = 1; i < n - 1; i += 2)
      a[i * n + j] -= 0.5 * (a[(i - 1) * n + j] + a[(i + 1) * n + j]);
}

KERNEL void odd_padded_rows(int n, int stride, double *a) {
  for (int j = 0; j < n; j++) /* { dg-optimized "interchanged" } */
    for (int i = 1; i < n - 1; i += 2)
      a[i * stride + j] -= 0.5 * (a[(i - 1) * stride + j] + a[(i + 1) * stride + j]);
}

int main(void) {
  enum { N = 500 };
  double *a = numbers(N * N);
  double *c = numbers(N * N);
  product(17, a, c);
  lower_product(33, a, c);
  odd_rows(N, c);
  odd_padded_rows(N - 3, N, c);
  show_and_free(c, N * N);
  free(a);
}

/* { dg-final { same-as-plain } } */
/* { dg-final { new-loops-ran } } */
