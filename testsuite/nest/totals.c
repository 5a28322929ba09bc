/* Counts, searches and flags under conditions: each vector lane keeps a part. */
/* { dg-do run } */
/* { dg-each {-O3 -march=native} {-O3 -march=native -mno-avx512f} } */
/* { dg-options "-ffp-contract=off +log-paths" } */
#include "checked.h"
#include <limits.h>
#include <math.h>

KERNEL int longest_match(int n, int (*run)[n], const int *a, const int *b) {
  int best = 0;
  for (int i = 1; i < n; i++) /* { dg-optimized "vectorised 'j'" } */
    for (int j = 1; j < n; j++)
      if (a[i] == b[j]) {
        run[i][j] = run[i - 1][j - 1] + 1;
        if (run[i][j] > best)
          best = run[i][j];
      } else {
        run[i][j] = 0;
      }
  return best;
}

/* The border runs apart, and adds to the same subtotals. GCC compares `least >= best`. */
KERNEL int largest_square(int n, int (*side)[n], const int (*cell)[n]) {
  int best = 0;
  for (int i = 1; i < n; i++) /* { dg-optimized "subtotals of 'best'.*skewed" } */
    for (int j = 1; j < n; j++)
      if (cell[i][j] > 0) {
        int least = side[i - 1][j] < side[i][j - 1] ? side[i - 1][j] : side[i][j - 1];
        least = least < side[i - 1][j - 1] ? least : side[i - 1][j - 1];
        side[i][j] = least + 1;
        if (least + 1 > best)
          best = least + 1;
      } else {
        side[i][j] = 0;
      }
  return best;
}

KERNEL void summarise(int n, const int (*cell)[n]) {
  int left = n;
  int right = -1;
  int count = 0;
  for (int i = 0; i < n; i++) /* { dg-optimized "vectorised 'j'" } */
    for (int j = 0; j < n; j++)
      if (cell[i][j] > 3 && j > i) {
        left = j < left ? j : left;
        right = j > right ? j : right;
        count++;
      }
  printf("%d %d %d\n", left, right, count);
}

KERNEL double greatest_where(int n, const double (*a)[n], const double (*mask)[n], double most) {
  for (int i = 0; i < n; i++) /* { dg-optimized "vectorised 'j'" } */
    for (int j = 0; j < n; j++)
      if (mask[i][j] > 1.2 && a[i][j] > most)
        most = a[i][j];
  return most;
}

KERNEL int relax(int n, double (*u)[n], double tolerance) {
  int has_moved = 0;
  for (int i = 1; i < n - 1; i++) /* { dg-optimized "subtotals of 'has_moved'.*skewed" } */
    for (int j = 1; j < n - 1; j++) {
      const double old = u[i][j];
      u[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
      if (fabs(u[i][j] - old) > tolerance)
        has_moved = 1;
    }
  return has_moved;
}

/* The caller's value may lie on either side of the 1. */
KERNEL int mark(int n, const int (*cell)[n], int flag) {
  for (int i = 0; i < n; i++) /* { dg-missed "no order" } */
    for (int j = 0; j < n; j++)
      if (cell[i][j] > 3)
        flag = 1;
  return flag;
}

int main(void) {
  for (int n = 150; n < 160; n++) {
    double *a = numbers((long)n * n);
    double *mask = numbers((long)n * n);
    int (*cell)[n] = malloc(n * sizeof *cell);
    int (*table)[n] = calloc(n, sizeof *table);
    for (int i = 0; i < n * n; i++)
      cell[i / n][i % n] = (int)(a[i] * 5) - 2;
    printf("%d ", longest_match(n, table, cell[0], cell[1]));
    printf("%d\n", largest_square(n, table, cell));
    show(table, n * (long)sizeof *table);
    summarise(n, cell);
    printf("%d %d\n", mark(n, cell, -5), mark(n, cell, INT_MAX));
    const double starts[] = {0, 2, NAN, -INFINITY};
    for (int start = 0; start < COUNT(starts); start++)
      printf("%a ", greatest_where(n, (void *)a, (void *)mask, starts[start]));
    printf("%d ", relax(n, (void *)a, 0.1));
    printf("%d\n", relax(n, (void *)a, 10));
    show_and_free(a, (long)n * n);
    free(mask);
    free(cell);
    free(table);
  }
}

/* { dg-final { same-as-plain } } */
/* { dg-final { new-loops-ran } } */
