// Eliminations that scale the pivot row, take whole rows, or take those on both sides of the pivot.
// { dg-do run }
// { dg-each {-O2} {-O3 -march=native} }
// { dg-options "-ffp-contract=off +log-paths" }
#include "checked.h"

KERNEL void scaled(int n, double (*a)[n]) {
  for (int k = 0; k < n; k++) { // { dg-optimized "jammed 'i'.*packed 'a'" }
    const double pivot = a[k][k];
    for (int j = k; j < n; j++)
      a[k][j] /= pivot;
    for (int i = k + 1; i < n; i++) {
      const double factor = a[i][k];
      for (int j = k; j < n; j++)
        a[i][j] -= factor * a[k][j];
    }
  }
}

KERNEL void whole_rows(int n, double (*a)[n]) {
  for (int k = 0; k < n; k++) // { dg-optimized "split at the pivot.*packed 'a'" }
    for (int i = k + 1; i < n; i++) {
      const double factor = a[i][k] / a[k][k];
      for (int j = 0; j < n; j++)
        a[i][j] -= factor * a[k][j];
    }
}

KERNEL void invert(int n, double (*a)[n]) {
  for (int k = 0; k < n; k++) { // { dg-optimized "split at the pivot.*packed 'a'" }
    const double inverse = 1 / a[k][k];
    a[k][k] = 1;
    for (int j = 0; j < n; j++)
      a[k][j] *= inverse;
    for (int i = 0; i < n; i++)
      if (i != k) {
        const double factor = a[i][k];
        a[i][k] = 0;
        for (int j = 0; j < n; j++)
          a[i][j] -= factor * a[k][j];
      }
  }
}

int main(void) {
  void (*const kernels[])(int, double (*)[]) = {scaled, whole_rows, invert};
  for (int kernel = 0; kernel < COUNT(kernels); kernel++)
    for (int n = 5; n < 300; n += 111) {
      double *a = numbers((long)n * n);
      for (long i = 0; i < n; i++)
        a[i * n + i] += n;
      kernels[kernel](n, (void *)a);
      show_and_free(a, (long)n * n);
    }
  return 0;
}

// { dg-final { same-as-plain } }
// { dg-final { new-loops-ran } }
