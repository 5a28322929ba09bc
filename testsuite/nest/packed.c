/* Triangles that are stored row after row, by a formula or a running count. */
/* { dg-do run } */
/* { dg-each {-O3 -march=native} {-O2} } */
/* { dg-options "-ffp-contract=off -lm +log-paths" } */
#include "checked.h"
#include <math.h>

KERNEL void cholesky(int n, const double *a, double *l) {
  for (int i = 0; i < n; i++) /* { dg-optimized "register tile" } */
    for (int j = 0; j <= i; j++) {
      double s = a[i * n + j] + (i == j ? 2 * n : 0);
      for (int k = 0; k < j; k++)
        s -= l[i * (i + 1) / 2 + k] * l[j * (j + 1) / 2 + k];
      l[i * (i + 1) / 2 + j] = i == j ? sqrt(s) : s / l[j * (j + 1) / 2 + j];
    }
}

KERNEL unsigned counted_distances(int n, const double *a, double *out) {
  unsigned pairs = 0;
  for (int i = 0; i < n; i++) /* { dg-optimized "register tile" } */
    for (int j = i + 1; j < n; j++) {
      double s = 0;
      for (int k = 0; k < n; k++)
        s += fabs(a[i * n + k] - a[j * n + k]);
      out[pairs++] = s;
    }
  return pairs;
}

KERNEL void condensed_products(size_t n, const double *a, double *out) {
  for (size_t i = 0; i < n; i++) /* { dg-optimized "register tile" } */
    for (size_t j = i + 1; j < n; j++) {
      double s = 0;
      for (size_t k = 0; k < n; k++)
        s += a[i * n + k] * a[j * n + k];
      out[n * (n - 1) / 2 - (n - i) * (n - i - 1) / 2 + j - i - 1] = s;
    }
}

KERNEL void backward_solve(int n, const double *upper, double *x) {
  const double *cell = upper + n * (n + 1) / 2;
  for (int i = n - 1; i >= 0; i--) { /* { dg-optimized "register tile" } */
    double s = x[i];
    for (int j = n - 1; j > i; j--)
      s -= *--cell * x[j];
    x[i] = s / (n + *--cell);
  }
}

/* Each row runs into the next, so only the loops inside may change. */
KERNEL void overlong_rows(int n, const double *a, double *out) {
  for (int i = 0; i < n; i++)       /* { dg-missed "subscript of 'out'" } */
    for (int j = 0; j < i + 2; j++) /* { dg-optimized "vectorised" } */
      for (int k = 0; k < n; k++)
        out[i * (i + 1) / 2 + j] += a[k * n + j] * a[k * n + i];
}

int main(void) {
  enum { N = 131, CELLS = N * (N + 1) / 2 };
  double *a = numbers((N + 1) * N);
  /* The guard must know where a triangle ends, as other data starts right there. */
  double *out = numbers(CELLS + N * N);
  cholesky(N, out + CELLS, out);
  show(out, CELLS * sizeof *out);
  printf("%u\n", counted_distances(N, out + CELLS - N, out));
  show(out, CELLS * sizeof *out);
  condensed_products(N, a, out);
  backward_solve(N, out, out + CELLS);
  overlong_rows(N, a, out);
  show_and_free(out, CELLS + N * N);
  free(a);
}

/* { dg-final { same-as-plain } } */
/* { dg-final { new-loops-ran } } */
