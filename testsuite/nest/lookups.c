// Loads from tables, and totals that are gathered down columns.
// { dg-do run }
// { dg-each {-O2 +force} {-O3 -march=native +force} }
// { dg-options "-ffp-contract=off +log-paths" }
#include "checked.h"
#include <limits.h>

#define MAX(x, y) ((x) > (y) ? (x) : (y))

KERNEL void align(int n, int score[n][n], const signed char *a, const signed char *b,
                  const int (*pairs)[4]) {
  for (int i = 1; i < n; i++) // { dg-optimized "" }
    for (int j = 1; j < n; j++) {
      const int gap = MAX(score[i - 1][j], score[i][j - 1]) - 2;
      score[i][j] = MAX(gap, score[i - 1][j - 1] + pairs[a[i] & 3][b[j] & 3]);
    }
}

KERNEL void decode_and_multiply(int n, double *c, const signed char *codes, const double *b,
                                const double *middle) {
  for (int i = 0; i < n; i++) // { dg-optimized "register tile" }
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += middle[codes[i * n + k]] * b[k * n + j];
}

KERNEL void look_up_some(int n, double *c, const signed char *codes) {
  static const double few[3] = {0.25, 2, -1};
  for (int j = 0; j < n; j++) // { dg-optimized "interchanged" }
    for (int i = 0; i < n; i++)
      if (codes[i * n + j] >= 0 && codes[i * n + j] < 3)
        c[i * n + j] = few[codes[i * n + j]];
}

KERNEL void permute_in_place(int n, int *a) {
  for (int j = 0; j < n; j++) // { dg-missed "the loops write to that array" }
    for (int i = 0; i < n; i++)
      a[i * n + j] = a[a[i * n + j] & 15];
}

KERNEL int total(int n, int sum, const int *a) {
  for (int j = 0; j < n; j++) // { dg-optimized "subtotals of 'sum'" }
    for (int i = 0; i < n; i++)
      if (a[i * n + j] != 7)
        sum -= a[i * n + j];
  return sum;
}

KERNEL short greatest(int n, const signed char *a) {
  short most = SHRT_MIN;
  for (int j = 0; j < n; j++) // { dg-optimized "subtotals of 'most'" }
    for (int i = 0; i < n; i++) {
      const short value = (short)(a[i * n + j] - 200);
      most = value > most ? value : most;
    }
  return most;
}

KERNEL unsigned alternating(int n, const int *a) {
  unsigned sum = 0;
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      sum = a[i * n + j] - sum;
  return sum;
}

int main(void) {
  enum { N = 83 };
  static int score[N][N];
  static signed char codes[N * N];
  const int pairs[4][4] = {{5, -1, -2, -3}, {-1, 4, 0, -2}, {-2, 0, 6, -1}, {-3, -2, -1, 3}};
  double *b = numbers(N * N), *c = numbers(N * N), *table = numbers(256);
  for (int i = 0; i < N * N; i++)
    codes[i] = (signed char)(int)(b[i] * 1000);
  align(N, score, codes, codes + N, pairs);
  decode_and_multiply(N, c, codes, b, table + 128);
  decode_and_multiply(N, c, codes, b, c + 128);
  look_up_some(N, c, codes);
  printf("%d %u\n", greatest(N, codes), alternating(N, *score));
  show(score, sizeof score);
  permute_in_place(N, *score);
  // The first column's sum overflows, but the running total never does.
  score[0][0] = score[1][0] = -(INT_MAX - 100000);
  printf("%d\n", total(N, INT_MIN + 50000, *score));
  show_and_free(c, N * N);
  free(b);
  free(table);
}

// { dg-final { same-as-plain } }
// { dg-final { new-loops-ran } }
// { dg-final { scan-paths 1 {'c' and 'middle' overlap|'middle' and 'c' overlap} } }
