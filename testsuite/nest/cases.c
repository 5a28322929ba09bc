// Nests that gain only once their borders run apart, or their updates swap places.
// { dg-do run }
// { dg-each {-O2} {-O3 -march=native} }
// { dg-options "-ffp-contract=off +force +log-paths" }
#include "checked.h"

#define LARGER(x, y) ((x) > (y) ? (x) : (y))

KERNEL void mirrored(int n, int r, const double *a, double *b) {
  for (int x = 0; x < n; x++) { // { dg-optimized "vectorised 'x'" }
    double sum = 0;
    for (int u = -r; u <= r; u++) {
      const int at = abs(x + u);
      sum += a[at < n ? at : 2 * n - 2 - at];
    }
    b[x] = sum;
  }
}

// With more taps than cells the subscript wraps twice, which the guard must notice.
KERNEL void circular(int n, int taps, const double *a, double *b) {
  for (int i = 0; i < n; i++) { // { dg-optimized "vectorised 'i'" }
    double sum = 0;
    for (int k = 0; k < taps; k++)
      sum += a[k] * a[(i + k) % n];
    b[i] = sum;
  }
}

KERNEL void kept_edges(int n, const double *a, double *b) {
  for (int j = 0; j < n; j++) // { dg-optimized "vectorised 'j'" }
    for (int i = 0; i < n; i++)
      b[i * n + j] = i == 0 || j == 0 ? 1 : a[i * n + j - 1] * a[(i - 1) * n + j];
}

KERNEL void half_stored(int n, const double *a, double *c) {
  for (int i = 0; i < n; i++) // { dg-optimized "register tile, packed 'a'" }
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += (k <= i ? a[i * n + k] : a[k * n + i]) * a[k * n + j];
      c[i * n + j] = sum;
    }
}

KERNEL void either_store(int n, const double *a, double *c) {
  for (int i = 0; i < n; i++) // { dg-optimized "expanded 'sum' into 'c'" }
    for (int j = 0; j <= i; j++) {
      double sum = 0;
      for (int k = 0; k < j; k++)
        sum += c[i * n + k] * c[j * n + k];
      if (i == j)
        c[i * n + j] = sum + n;
      else
        c[i * n + j] = (a[i * n + j] - sum) / c[j * n + j];
    }
}

KERNEL void intervals(int n, int *best) {
  for (int i = n - 2; i >= 0; i--) // { dg-optimized "vectorised 'j'" }
    for (int j = i + 1; j < n; j++) {
      best[i * n + j] = LARGER(best[i * n + j], best[i * n + j - 1] + 9);
      for (int k = i + 1; k < j; k++) {
        const int joined = best[i * n + k] + best[(k + 1) * n + j] - 40;
        best[i * n + j] = LARGER(best[i * n + j], joined);
      }
    }
}

KERNEL void line(int n, int steps, double *a, double *b) {
  for (int t = 0; t < steps; t++) { // { dg-optimized "time tiles" }
    for (int i = 1; i < n - 1; i++)
      b[i] = 0.3 * (a[i - 1] + a[i] + a[i + 1]);
    for (int i = 1; i < n - 1; i++)
      a[i] = 0.3 * (b[i - 1] + b[i] + b[i + 1]);
  }
}

int main(void) {
  const int sizes[] = {1, 2, 3, 17, 75};
  for (int size = 0; size < COUNT(sizes); size++) {
    const int n = sizes[size];
    const long cells = 3L * n * n;
    double *a = numbers(cells);
    double *b = numbers(cells);
    int *scores = malloc(cells * sizeof *scores);
    for (long i = 0; i < cells; i++)
      scores[i] = (int)(a[i] * 50);
    mirrored(n, n / 3, a, b);
    circular(n, n, a, b + n);
    circular(n, 3 * n, a, b + 2 * n);
    show(b, cells * (long)sizeof *b);
    kept_edges(n, a, b);
    half_stored(n, a, b + n * n);
    either_store(n, a, b + 2 * n * n);
    show(b, cells * (long)sizeof *b);
    line(n * n, n, a, b);
    intervals(n, scores);
    show(scores, cells * (long)sizeof *scores);
    free(scores);
    show_and_free(a, cells);
    show_and_free(b, cells);
  }
  return 0;
}

// { dg-final { same-as-plain } }
// { dg-final { new-loops-ran } }
