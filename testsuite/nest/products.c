// Products in guises that hide them: tiled by hand, in one workspace, complex, or through libm.
// { dg-do run }
// { dg-each {-O2} {-O2 -march=native} }
// GCC's own vectors fuse complex products even when contraction is off.
// { dg-options "-ffp-contract=off -fcx-fortran-rules -fno-tree-vectorize +log-paths" }
#include "checked.h"

#include <complex.h>
#include <math.h>

#define MIN(x, y) ((x) < (y) ? (x) : (y))

KERNEL void by_blocks(int n, double (*a)[n], double (*b)[n], double (*c)[n]) {
  for (int ii = 0; ii < n; ii += 20) // { dg-optimized "register tile, packed 'b'" }
    for (int kk = 0; kk < n; kk += 12)
      for (int i = ii; i < MIN(ii + 20, n); i++)
        for (int k = kk; k < MIN(kk + 12, n); k++)
          for (int j = 0; j < n; j++)
            c[i][j] += a[i][k] * b[k][j];
}

KERNEL void in_workspace(long n, double *w, long a, long b, long c) {
  for (long i = 0; i < n; i++) // { dg-optimized "register tile, packed 'w'" }
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        w[c + i * n + j] -= 0.01 * w[a + i * n + k] * w[b + k * n + j];
}

KERNEL void of_complex(long n, double complex scale, const double complex *a, double complex *c) {
  for (long i = 0; i < n; i++) // { dg-optimized "vectorised" }
    for (long j = 0; j < n; j++) {
      double complex sum = 0;
      for (long k = 0; k < n; k++)
        sum += conj(a[i * n + k]) * a[k * n + j];
      c[i * n + j] = scale * sum - c[i * n + j] / scale;
    }
}

KERNEL void bottleneck(int n, double (*a)[n], double (*c)[n]) {
  for (int i = 0; i < n; i++) // { dg-optimized "register tile" }
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] = fmax(c[i][j], fmin(a[i][k], a[k][j]));
}

// The terms run in vectors, and the sum keeps its order.
KERNEL double energy(int n, const double *x) {
  double total = 0;
  for (int i = 0; i < n; i++) // { dg-optimized "expanded .* along 'j'.*vectorised 'j'" }
    for (int j = i + 1; j < n; j++)
      total += 1 / sqrt(x[i] * x[j]);
  return total;
}

int main(void) {
  const long sizes[] = {2, 19, 67};
  for (int size = 0; size < COUNT(sizes); size++) {
    const long n = sizes[size];
    const long cells = n * n;
    double *w = numbers(4 * cells);
    by_blocks((int)n, (void *)w, (void *)(w + cells), (void *)(w + 2 * cells));
    in_workspace(n, w, 0, cells, 3 * cells);
    in_workspace(n, w, 1, 0, cells / 2);
    show(w, 4 * cells * (long)sizeof *w);
    of_complex(n, 0.5 + 2 * I, (void *)w, (void *)(w + 2 * cells));
    show_and_free(w, 4 * cells);

    w = numbers(2 * cells);
    printf("%a\n", energy((int)cells / 4, w));
    for (long i = 0; i < 2 * cells; i++)
      w[i] = i % 7 == 0 ? NAN : i % 11 == 0 ? -INFINITY : w[i];
    bottleneck((int)n, (void *)w, (void *)(w + cells));
    show_and_free(w, 2 * cells);
  }
  return 0;
}

// { dg-final { same-as-plain } }
// { dg-final { new-loops-ran } }
