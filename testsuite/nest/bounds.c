// Loops whose bounds have several parts, slide with an outer loop, or take up a remainder.
// { dg-do run }
// { dg-each {-O2} {-O2 -march=native} }
// { dg-options "-ffp-contract=off +dump=nest +log-paths" }
#include "checked.h"

#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))

// GCC makes a branch of this MIN, and two exits of this &&.
KERNEL void by_blocks(int n, const double *a, double *c) {
  for (int jj = 0; jj < n; jj += 32) // { dg-optimized "register tile, packed 'a'" }
    for (int kk = 0; kk < n; kk += 32)
      for (int i = 0; i < n; i++)
        for (int j = jj; j < jj + 32 && j < n; j++) {
          double sum = 0;
          for (int k = kk; k < MIN(n, kk + 32); k++)
            sum += a[i * n + k] * a[k * n + j];
          c[i * n + j] += sum;
        }
}

KERNEL void causal(int n, int taps, const double *a, double *c) {
  for (int i = 0; i < n * n && i < 3000; i++) { // { dg-optimized "vectorised 'i'" }
    double sum = 0;
    for (int k = 0; k < taps; k++) {
      if (k > i)
        break;
      sum += a[k] * a[i - k];
    }
    c[i] += sum;
  }
}

KERNEL void in_pairs(int n, const double *a, double *c) {
  for (int j = 0; j < n; j++) { // { dg-optimized "vectorised 'j'" }
    double sum = c[j];
    int k = 0;
    for (; k + 1 < n; k += 2)
      sum += a[k * n + j] + a[(k + 1) * n + j];
    for (; k < n; k++)
      sum += a[k * n + j];
    c[j] = sum;
  }
}

KERNEL void window_means(int n, int r, const double *a, double *c) {
  for (int i = 0; i < n; i++) // { dg-optimized "vectorised 'j'.*register tile" }
    for (int j = 0; j < n; j++) {
      double sum = 0;
      int count = 0;
      for (int y = MAX(i - r, 0); y <= MIN(i + r, n - 1); y++)
        for (int x = MAX(j - r, 0); x <= MIN(j + r, n - 1); x++, count++)
          sum += a[y * n + x];
      c[i * n + j] += sum / count;
    }
}

KERNEL void inner_part(int n, int k, const double *a, double *c) {
  for (int i = 0; i < n - k + 1; i++) // { dg-optimized "vectorised 'j'" }
    for (int j = 0; j < n - k + 1; j++)
      for (int y = 0; y < k; y++)
        for (int x = 0; x < k; x++)
          c[i * (n - k + 1) + j] += a[(i + y) * n + j + x] * a[y * k + x];
}

KERNEL void slender(int rows, int columns, int depth, const double *a, double *c) {
  for (int i = 0; i < rows; i++) // { dg-optimized "register tile" }
    for (int j = 0; j < columns; j++)
      for (int k = 0; k < depth; k++)
        c[i * columns + j] += a[i * depth + k] * a[k * columns + j];
}

// The factor's element is overwritten, so it needs a cell of its own for each step and row.
KERNEL void eliminate(int n, double *c) {
  for (int k = 0; k < n; k++) // { dg-optimized "expanded 'factor' along 'k' and 'i'.*packed" }
    for (int i = k + 1; i < n; i++) {
      const double factor = c[i * n + k] / (c[k * n + k] + 1000);
      for (int j = k; j < n; j++)
        c[i * n + j] -= factor * c[k * n + j];
    }
}

// With constant sizes GCC merges range tests, threads the choices, and hides the length of a row.
enum { N = 230 };

KERNEL void padded(int r, const double (*a)[N], double (*c)[N]) {
  for (int i = 0; i < N; i++) // { dg-optimized "vectorised 'j'.*register tile" }
    for (int j = 0; j < N; j++)
      for (int y = -r; y <= r; y++)
        for (int x = -r; x <= r; x++)
          if (i + y >= 0 && i + y < N && j + x >= 0 && j + x < N)
            c[i][j] += a[i + y][j + x];
}

KERNEL void on_torus(const double (*a)[N], double (*c)[N]) {
  for (int j = 0; j < N; j++) // { dg-optimized "vectorised 'j'" }
    for (int i = 0; i < N; i++) {
      const int left = j == 0 ? N - 1 : j - 1;
      const int right = j == N - 1 ? 0 : j + 1;
      c[i][j] += a[i][left] - a[i][right];
    }
}

KERNEL void by_diagonals(double (*c)[N]) {
  for (int d = 2; d <= 2 * N - 2; d++) // { dg-optimized "register tile" }
    for (int i = MAX(1, d - N + 1); i <= MIN(N - 1, d - 1); i++)
      c[i][d - i] += 0.25 * (c[i - 1][d - i] + c[i][d - i - 1]);
}

int main(void) {
  const int sizes[] = {4, 33, 64, N};
  for (int size = 0; size < COUNT(sizes); size++) {
    const int n = sizes[size];
    const long cells = (long)n * n;
    // For rows taken in pairs, the guard may count one pair more than is read.
    double *a = numbers(cells + 2L * n);
    double *c = numbers(cells);
    by_blocks(n, a, c);
    causal(n, 12, a, c);
    in_pairs(n, a, c);
    window_means(n, 2, a, c);
    inner_part(n, 3, a, c);
    for (int few = 1; few <= 3; few++) {
      slender(few, n, n, a, c);
      slender(n, few, n, a, c);
      slender(n, n, few, a, c);
    }
    eliminate(n, c);
    if (n == N) {
      padded(2, (void *)a, (void *)c);
      on_torus((void *)a, (void *)c);
      by_diagonals((void *)c);
    }
    free(a);
    show_and_free(c, cells);
  }
  return 0;
}

// The window is counted from its middle, and the guard wants a stride that is not negative.
// { dg-final { scan-dump nest {a\[i\*n \+ y\*n \+ j \+ x\] \+ sum} } }
// { dg-final { scan-dump nest {c\[i\*\(n - k \+ 1\) \+ j\]} } }
// { dg-final { scan-dump-not nest {: r_p\d+ = 0} } }
// { dg-final { scan-dump nest {c_0\[i1, i0 - i1\]} } }
// { dg-final { same-as-plain } }
// { dg-final { new-loops-ran } }
