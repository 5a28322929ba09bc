// Dynamic programmes that keep only the last row or two of their table.
// { dg-do run }
// { dg-each {-O2 +force} {-O3 -march=native +force} }
// { dg-options "-ffp-contract=off +log-paths" }
#include "checked.h"
#include <string.h>

#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))

KERNEL void count_paths(int n, int m, unsigned *row, unsigned *unused, const unsigned *text) {
  for (int i = 1; i < n; i++) // { dg-optimized "relayed 'row'" }
    for (int j = 1; j < m; j++)
      row[j] += row[j - 1];
}

KERNEL void by_parity(int n, int m, unsigned *rows, unsigned *unused, const unsigned *text) {
  for (int i = 1; i < n; i++) // { dg-optimized "relayed 'rows'" }
    for (int j = 1; j < m; j++)
      rows[i % 2 * m + j] =
          (rows[i % 2 * m + j - 1] ^ rows[(i - 1) % 2 * m + j - 1]) + text[i] + text[j];
}

KERNEL void by_swapping(int n, int m, unsigned *last, unsigned *row, const unsigned *text) {
  for (int i = 1; i < n; i++) { // { dg-optimized "relayed 'last'" }
    row[0] = i;
    for (int j = 1; j < m; j++)
      row[j] = (last[j] ^ row[j - 1]) + last[j - 1] + text[j];
    unsigned *spare = last;
    last = row;
    row = spare;
  }
}

KERNEL void by_copying(int n, int m, unsigned *last, unsigned *row, const unsigned *text) {
  for (int i = 1; i < n; i++) { // { dg-optimized "fused the copy to 'last'" }
    row[0] = i;
    for (int j = 1; j < m; j++)
      row[j] = MIN(MIN(last[j], row[j - 1]) + 1, last[j - 1] + ((text[i] ^ text[j]) & 1));
    memcpy(last, row, m * sizeof *row);
  }
}

KERNEL void with_corner(int n, int m, unsigned *row, unsigned *best, const unsigned *text) {
  unsigned most = 0;
  for (int i = 1; i < n; i++) { // { dg-optimized "subtotals of 'most'.*skewed" }
    unsigned corner = 0;
    for (int j = 1; j < m; j++) {
      const unsigned above = row[j];
      row[j] = (corner ^ text[j]) + (above ^ row[j - 1]);
      most = MAX(most, row[j]);
      corner = above;
    }
  }
  *best = most;
}

// A cell far ahead would be read after the copy had reached it.
KERNEL void mirrored(int n, int m, unsigned *last, unsigned *row, const unsigned *text) {
  for (int i = 1; i < n; i++) { // { dg-optimized "nest: (?!.*fused)" }
    for (int j = 1; j < m; j++)
      row[j] = row[j - 1] * 3 + last[m - j];
    for (int j = 0; j < m; j++)
      last[j] = row[j];
  }
}

int main(void) {
  void (*const kernels[])(int, int, unsigned *, unsigned *, const unsigned *) = {
      count_paths, by_parity, by_swapping, by_copying, with_corner, mirrored};
  const int sizes[][2] = {{2, 2}, {18, 35}, {70, 20}, {83, 151}, {600, 130}};
  for (int kernel = 0; kernel < COUNT(kernels); kernel++)
    for (int size = 0; size < COUNT(sizes); size++) {
      const int n = sizes[size][0];
      const int m = sizes[size][1];
      double *memory = numbers(2L * m + n);
      unsigned *words = (unsigned *)memory;
      kernels[kernel](n, m, words, words + 2L * m, words + 3L * m);
      show_and_free(memory, 2L * m + n);
    }
  return 0;
}

// { dg-final { same-as-plain } }
// { dg-final { new-loops-ran } }
