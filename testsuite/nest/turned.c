// Tiles whose lanes cross rows, with recurrences along the rows and between them.
// { dg-do run }
// { dg-each {-O2} {-O2 -march=native} }
// { dg-options "-ffp-contract=off +force +log-paths" }
#include "checked.h"

KERNEL void sweep_both_ways(int n, int m, double (*x)[m], double (*y)[m]) {
  for (int i = 0; i < n; i++) { // { dg-optimized "transposed 'y'" }
    for (int j = 2; j < m; j++)
      y[i][j] = (x[i][j] + x[i][j - 1] + y[i][j - 1]) / (3 + y[i][j - 2]);
    for (int j = m - 2; j >= 0; j--)
      x[i][j] = y[i][j] / (2 + x[i][j + 1]);
  }
}

KERNEL void relax(int n, int m, double (*a)[m]) {
  for (int i = 1; i < n - 1; i++) // { dg-optimized "skewed" }
    for (int j = 1; j < m - 1; j++)
      a[i][j] = (a[i - 1][j - 1] + a[i - 1][j + 1] + a[i][j - 1] + a[i][j + 1] + a[i + 1][j]) / 5;
}

KERNEL void relax_rows(int n, int m, double **a) {
  for (int i = n - 2; i > 0; i--) // { dg-optimized "skewed" }
    for (int j = m - 2; j > 0; j--)
      a[i][j] = (a[i + 1][j] + a[i][j + 1] + a[i][j] + a[i - 1][j]) / 4.5;
}

// The stores in both arms become one, and the greatest entry is found apart.
KERNEL int common_run(int n, int m, const double *x, int (*length)[m]) {
  int longest = 0;
  for (int i = 1; i < n; i++) // { dg-optimized "vectorised" }
    for (int j = 1; j < m; j++) {
      if (x[i] < x[n + j])
        length[i][j] = length[i - 1][j - 1] + 1;
      else
        length[i][j] = length[i - 1][j] ^ length[i][j - 1];
      longest = length[i][j] > longest ? length[i][j] : longest;
    }
  return longest;
}

int main(void) {
  const int sizes[] = {3, 9, 18, 41, 70};
  for (int pair = 0; pair < COUNT(sizes) * COUNT(sizes); pair++) {
    const int n = sizes[pair / COUNT(sizes)];
    const int m = sizes[pair % COUNT(sizes)];
    const long cells = (long)n * m;
    double *x = numbers(cells);
    double *y = numbers(cells);
    double *rows[n];
    for (int i = 0; i < n; i++)
      rows[i] = y + (long)i * m;
    int *length = calloc((size_t)70 * 70, sizeof *length);
    printf("%d\n", common_run(n, m, x, (void *)length));
    show(length, cells * (long)sizeof *length);
    free(length);
    sweep_both_ways(n, m, (void *)x, (void *)y);
    relax(n, m, (void *)x);
    relax_rows(n, m, rows);
    show_and_free(x, cells);
    show_and_free(y, cells);
  }
  return 0;
}

// { dg-final { same-as-plain } }
// { dg-final { new-loops-ran } }
