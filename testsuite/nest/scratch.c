// Scratch arrays that each iteration fills anew, and loops that walk diagonals.
// { dg-do run }
// { dg-each {-O2} {-O2 -march=native} }
// { dg-options "-ffp-contract=off +force +log-paths" }
#include "checked.h"

KERNEL void by_rows(int n, double (*a)[n], double (*c)[n], double *row) {
  for (int i = 0; i < n; i++) { // { dg-optimized "expanded 'row' into 'c'.*jammed 'i'" }
    for (int j = 0; j < n; j++)
      row[j] = c[i][j];
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        row[j] += a[i][k] * a[k][j];
    for (int j = 0; j < n; j++)
      c[i][j] = row[j] / n;
  }
}

KERNEL void solve_columns(int n, double **l, double **x) {
  double column[n];
  for (int j = 0; j < n; j++) { // { dg-optimized "expanded 'column' into 'x'.*vectorised 'j'" }
    for (int i = 0; i < n; i++) {
      double rest = i + j;
      for (int k = 0; k < i; k++)
        rest -= l[i][k] * column[k];
      column[i] = rest / (n + l[i][i]);
    }
    for (int i = 0; i < n; i++)
      x[i][j] = column[i];
  }
}

KERNEL void centred(int n, double (*a)[n], double (*c)[n], double *row) {
  for (int s = 1; s < n; s++) { // { dg-optimized "bypassed 'row'.*jammed" }
    for (int j = 0; j < n; j++)
      row[j] = a[s][j] - a[0][j];
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        c[i][j] += row[i] * row[j];
  }
}

// The elements are still read while the row is filled, and then overwritten while it is read.
KERNEL void in_place(int n, double (*a)[n], double (*c)[n], double *row) {
  for (int i = 0; i < n; i++) { // { dg-optimized "nest: copies of 'row'" }
    for (int j = 0; j < n; j++) {
      row[j] = 0;
      for (int k = 0; k < n; k++)
        row[j] += c[i][k] * a[k][j];
    }
    for (int j = 0; j < n; j++)
      c[i][j] = row[j] / n;
  }
  for (int i = 0; i < n; i++) { // { dg-optimized "nest: copies of 'row'" }
    for (int j = 0; j < n; j++)
      row[j] = c[i][j];
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i][j] += row[k] * a[k][j] / n;
  }
}

KERNEL void by_length(int n, double (*cost)[n], double (*cut)[n]) {
  for (int d = 1; d < n; d++) // { dg-optimized "straightened 'cost'.*register tile" }
    for (int i = 0; i + d < n; i++)
      for (int k = i, j = i + d; k < j; k++)
        if (0.4 * (cost[i][k] + cost[k + 1][j]) < cost[i][j]) {
          cost[i][j] = 0.4 * (cost[i][k] + cost[k + 1][j]);
          cut[i][j] = k;
        }
}

KERNEL void scatter(int n, const double *a, double *c) {
  for (int i = 0; i < n; i++) // { dg-optimized "straightened 'c'.*register tile" }
    for (int j = 0; j < n; j++)
      c[i + j] += a[i] * a[n + j];
}

int main(void) {
  const int sizes[] = {2, 19, 75};
  for (int size = 0; size < COUNT(sizes); size++) {
    const int n = sizes[size];
    const long cells = (long)n * n;
    double *a = numbers(2 * cells + n);
    double *c = a + cells;
    double *rows[2 * n];
    for (long i = 0; i < 2L * n; i++)
      rows[i] = a + i * n;
    void (*const with_row[])(int, double (*)[], double (*)[], double *) = {by_rows, centred,
                                                                           in_place};
    for (int kernel = 0; kernel < COUNT(with_row); kernel++) {
      with_row[kernel](n, (void *)a, (void *)c, c + cells);
      show(c, (cells + n) * (long)sizeof *c);
    }
    scatter(n, a, c);
    show(c, cells * (long)sizeof *c);
    solve_columns(n, rows, rows + n);
    show(c, cells * (long)sizeof *c);
    by_length(n, (void *)a, (void *)c);
    show_and_free(a, 2 * cells + n);
  }
  return 0;
}

// { dg-final { same-as-plain } }
// { dg-final { new-loops-ran } }
