// Sizes and pointers that are set only when they are needed must not draw a warning, although the
// guard reads them in any case.
// { dg-do run }
// { dg-each {-O2} {-O3 -march=native} }
// { dg-options "-Wall -Werror +force" }

#include <stdio.h>

enum { N = 24 };
static double grid[N][N], weights[N], sums[N];

__attribute__((noipa)) static const double *fetch_weights(void) {
  return weights;
}

__attribute__((noipa)) static void column_sums(int is_weighted, int n) {
  const double *weight;
  double scale;
  if (is_weighted) {
    weight = fetch_weights();
    scale = weight[1];
  }
  puts("summing");
  for (int j = 0; j < n; j++) { // { dg-optimized "" }
    double sum = 0;
    for (int i = 0; i < n; i++)
      if (is_weighted)
        sum += grid[i][j] * weight[i] * scale;
      else
        sum += grid[i][j];
    sums[j] = sum;
  }
}

int main(void) {
  for (int i = 0; i < N * N; i++) {
    grid[i / N][i % N] = i % N;
    weights[i % N] = 2;
  }
  column_sums(0, N);
  const double plain = sums[5];
  column_sums(1, N);
  return plain != 5 * N || sums[5] != 20 * N;
}
