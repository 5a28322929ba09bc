/* Updates that stand under an `if`, and those that feed the next iteration through memory. */
/* { dg-do run } */
/* { dg-each {-O3 -march=native} } */
/* { dg-options "-ffp-contract=off +log-paths" } */
#include "checked.h"

KERNEL void best_split(int n, int (*best)[n]) {
  for (int i = n - 1; i >= 0; i--) /* { dg-optimized "vectorised 'j'" } */
    for (int j = i + 1; j < n; j++) {
      if (best[i][j - 1] > best[i][j])
        best[i][j] = best[i][j - 1];
      for (int k = i + 1; k < j; k++)
        if (best[i][k] + best[k + 1][j] > best[i][j])
          best[i][j] = best[i][k] + best[k + 1][j];
    }
}

/* With `i` innermost, each rotation waits for the last, so several rows must run side by side. */
KERNEL void rotations(int n, double (*a)[n]) {
  for (int sweep = 0; sweep < n / 8; sweep++) /* { dg-optimized "register tile" } */
    for (int i = 0; i < n - 1; i++)
      for (int j = 0; j < n; j++) {
        const double left = a[j][i];
        const double right = a[j][i + 1];
        a[j][i] = 0.6 * left + 0.8 * right;
        a[j][i + 1] = 0.6 * right - 0.8 * left;
      }
}

int main(void) {
  enum { N = 211 };
  static int best[N][N];
  double *values = numbers(N * N);
  for (int i = 0; i < N * N; i++)
    best[i / N][i % N] = (int)(100 * values[i]) - 120;
  best_split(N, best);
  show(best, sizeof best);
  rotations(N, (void *)values);
  show_and_free(values, N * N);
}

/* { dg-final { same-as-plain } } */
/* { dg-final { new-loops-ran } } */
