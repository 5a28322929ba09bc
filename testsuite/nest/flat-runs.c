// Copies, fills and loops that pass over a whole array as one run.
// { dg-do run }
// { dg-each {-O2 +force} {-O3 -march=native +force} }
// { dg-options "-ffp-contract=off +log-paths" }
#include "checked.h"
#include <string.h>

enum { SIDE = 24 };

KERNEL void by_memcpy(int n, int m, double *u, double *v) {
  for (int t = 0; t < n; t++) { // { dg-optimized "time tiles" }
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        v[i * m + j] = (u[(i - 1) * m + j] + u[i * m + j + 1] + u[(i + 1) * m + j]) / 3;
    memcpy(u, v, sizeof *u * n * m);
  }
}

KERNEL void by_one_loop(int n, int m, double *u, double *v) {
  for (int t = 0; t < n; t++) { // { dg-optimized "time tiles" }
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        v[i * m + j] = (u[(i - 1) * m + j] + u[i * m + j + 1] + u[(i + 1) * m + j]) / 3;
    for (int i = 0; i < n * m; i++)
      u[i] = v[i] + i;
  }
}

KERNEL void by_assignment(int n, int m, double *u, double *v) {
  static double grid[SIDE][SIDE];
  static double next[SIDE][SIDE];
  grid[3][4] = *u;
  for (int t = 0; t < n; t++) { // { dg-optimized "" }
    for (int i = 1; i < SIDE - 1; i++)
      for (int j = 1; j < SIDE - 1; j++)
        next[i][j] = (grid[i - 1][j] + grid[i][j + 1] + grid[i + 1][j]) / 3;
    memcpy(grid, next, sizeof grid);
  }
  show(grid, sizeof grid);
}

KERNEL void cleared_rows(int n, int m, double *u, double *v) {
  for (int i = 0; i < n; i++) { // { dg-optimized "expanded 'row' into 'v'" }
    double row[SIDE] = {0};
    for (int k = 0; k < m; k++)
      for (int j = 0; j < SIDE; j++)
        row[j] += u[i * m + k] * u[k + j];
    memcpy(&v[i * SIDE], row, sizeof row);
  }
}

KERNEL void filled_rows(int n, int m, double *u, double *v) {
  int *words = (int *)v;
  for (int i = 0; i < n; i++) { // { dg-optimized "" }
    memset(&words[i * m], 0x85, (i < m ? i : m) * sizeof *words);
    for (int j = 0; j < m; j++)
      words[i * m + j] /= 3;
  }
}

// No loops can stand for a run that starts inside a row and crosses others.
KERNEL void from_inside_a_row(int n, int m, double *u, double *v) {
  for (int t = 0; t < 9; t++) { // { dg-missed "covers more than part of a row" }
    for (int i = 1; i < n; i++) // { dg-optimized "" }
      for (int j = 0; j < m; j++)
        v[i * m + j] = u[(i - 1) * m + j] / 3;
    memcpy(u + 1, v, sizeof *u * (n - 1) * m);
  }
}

struct mixed {
  double weight;
  long count[7];
};

KERNEL void whole_structs(int n, struct mixed *to, const struct mixed *from) {
  for (int t = 0; t < n; t++) // { dg-missed "copies or clears a whole struct or array" }
    for (int i = 0; i < n; i++) {
      to[i] = from[t];
      to[i].weight += (double)(to[i].count[1] >> 60);
    }
}

int main(void) {
  void (*const kernels[])(int, int, double *, double *) = {
      by_memcpy, by_one_loop, by_assignment, cleared_rows, filled_rows, from_inside_a_row};
  const int sizes[][2] = {{3, 3}, {41, 27}, {20, 90}};
  for (int size = 0; size < COUNT(sizes); size++) {
    const int n = sizes[size][0];
    const int m = sizes[size][1];
    const long cells = (long)n * (m + SIDE);
    for (int kernel = 0; kernel < COUNT(kernels); kernel++) {
      double *u = numbers(2 * cells);
      kernels[kernel](n, m, u, u + cells);
      show_and_free(u, 2 * cells);
    }
    double *structs = numbers(16L * n);
    whole_structs(n, (struct mixed *)structs, (struct mixed *)structs + n);
    show_and_free(structs, 16L * n);
  }
  return 0;
}

// { dg-final { same-as-plain } }
// { dg-final { new-loops-ran } }
