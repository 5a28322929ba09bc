// Scratch arrays that get a copy for each lane, if they are short enough.
// { dg-do run }
// { dg-each {-O2} {-O3 -march=native} {-O2 +threads -fopenmp} }
// { dg-options "-ffp-contract=off +force +log-paths -Wstack-usage=65536" }
#include "checked.h"

KERNEL void tridiagonal(int n, int m, double (*a)[m], double (*x)[m], double *upper) {
  for (int s = 0; s < n; s++) { // { dg-optimized "copies of 'upper'" }
    upper[0] = 1 / (4 + a[s][0]);
    for (int j = 1; j < m; j++) {
      upper[j] = 1 / (4 + a[s][j] - upper[j - 1]);
      x[s][j] = (x[s][j] - x[s][j - 1]) * upper[j];
    }
    for (int j = m - 2; j >= 0; j--)
      x[s][j] -= upper[j] * x[s][j + 1];
  }
}

// Long rows take a second fast path, which needs no copies. Both must hand `total` on.
KERNEL void two_layers(int n, int m, double (*a)[m], double (*x)[m], double *hidden) {
  double total = 0;
  for (int s = 0; s < n; s++) { // { dg-optimized "copies of 'hidden'.*; or else " }
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[k][s] * a[k][j];
      hidden[j] = sum * sum;
    }
    for (int k = 0; k < n; k++) {
      double sum = 0;
      for (int j = 0; j < m; j++)
        sum += hidden[j] * a[k][j];
      x[s][k] = sum;
    }
    total += x[s][0];
  }
  hidden[0] = total;
}

// The rows run in order, so any threads start after the copy has been filled.
KERNEL void mirrored(int n, int m, double (*a)[m], double (*x)[m], double *row) {
  for (int s = 0; s < n; s++) { // { dg-optimized "copies of 'row'" }
    for (int j = 0; j < m; j++)
      row[j] = x[s][j];
    for (int j = 0; j < n; j++)
      x[j][s] = a[s][j];
    for (int j = 0; j < m; j++)
      x[s][j] = row[m - 1 - j];
  }
}

int main(void) {
  void (*const kernels[])(int, int, double (*)[], double (*)[], double *) = {tridiagonal,
                                                                             two_layers, mirrored};
  const int sizes[][2] = {{3, 3}, {130, 140}, {41, 470}, {35, 2000}};
  for (int kernel = 0; kernel < COUNT(kernels); kernel++)
    for (int size = 0; size < COUNT(sizes); size++) {
      const int n = sizes[size][0];
      const int m = sizes[size][1];
      const long cells = (long)n * m;
      double *a = numbers(2 * cells + m);
      kernels[kernel](n, m, (void *)a, (void *)(a + cells), a + 2 * cells);
      show_and_free(a, 2 * cells + m);
    }
  return 0;
}

// { dg-final { same-as-plain } }
// { dg-final { new-loops-ran } }
// { dg-final { scan-paths 1 "'upper' is too long to copy" } }
// { dg-final { scan-paths 2 ":22: ssaopt: the new loops ran" } }
