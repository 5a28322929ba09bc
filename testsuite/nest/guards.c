// Guards let these nests through, whatever form GCC gives their subscripts.
// { dg-do run }
// { dg-each {-O2} {-O2 -march=native} }
// { dg-options "-ffp-contract=off +force +log-paths" }
#include "checked.h"

enum { N = 70 };

KERNEL void factor(size_t n, double *a) {
  for (size_t k = 0; k < n; k++) // { dg-optimized "register tile" }
    for (size_t i = k + 1; i < n; i++) {
      a[i * n + k] /= a[k * n + k] + N;
      for (size_t j = k + 1; j < n; j++)
        a[i * n + j] -= a[i * n + k] * a[k * n + j];
    }
}

KERNEL void filter(unsigned n, double *out, const double *in) {
  for (unsigned i = 0; i < 4 * n - 8; i++) // { dg-optimized "register tile" }
    for (unsigned k = 0; k < n; k++)
      out[i] += in[k] * in[i + k];
}

KERNEL void shrink(int k, double *out, const double *in) {
  for (int j = 0; j < N - k + 1; j++) // { dg-optimized "vectorised 'j'" }
    for (int i = 0; i < N - k + 1; i++)
      out[i * (N - k + 1) + j] = in[i * N + j] + in[(i + k - 1) * N + j];
}

KERNEL void roll(double *out, const double *in) {
  for (size_t j = 0; j < N; j++) // { dg-optimized "" }
    for (size_t i = 0; i < N; i++)
      out[i * N + j] = in[(i + 1) % N * N + j] - in[i * N + (j + N - 1) % N];
}

KERNEL void scan_down(int n, double **out, double **in) {
  for (int j = 0; j < n; j++) { // { dg-optimized "vectorised 'j'" }
    out[0][j] = in[n - 1][j];
    for (int i = 1; i < n; i++)
      out[i][j] = out[i - 1][j] * 0.5 + in[i][j];
  }
}

KERNEL void match(int n, double **length, const double *a) {
  for (int i = 1; i < n; i++) // { dg-optimized "skewed" }
    for (int j = 1; j < n; j++)
      if (a[i] < a[j])
        length[i][j] = length[i - 1][j - 1] + 1;
      else
        length[i][j] = length[i - 1][j] * 0.25 + length[i][j - 1] * 0.5;
}

struct grid {
  double *cells;
  int columns;
};

KERNEL void match_in_grid(int n, struct grid *g, const double *a) {
  for (int i = 1; i < n; i++) // { dg-optimized "skewed" }
    for (int j = 1; j < n; j++)
      if (a[i] < a[j])
        g->cells[i * g->columns + j] = g->cells[(i - 1) * g->columns + j - 1] + 1;
      else
        g->cells[i * g->columns + j] =
            g->cells[(i - 1) * g->columns + j] * 0.25 + g->cells[i * g->columns + j - 1] * 0.5;
}

KERNEL void mark_negatives(int n, struct grid *perhaps_null, const double *a) {
  for (int j = 0; j < n; j++) // { dg-missed "loaded under a condition" }
    for (int i = 0; i < n; i++)
      if (a[i] < -1e9)
        perhaps_null->cells[i * n + j] = 1;
      else if (a[j] < -1e9)
        perhaps_null->cells[i * n + j] = 2;
}

// With `tested == cleared`, the loops make the zeros that they test for.
KERNEL void clear_row(int n, int tested, int cleared, double **a) {
  for (int j = 0; j < n; j++) // { dg-optimized "for data without zeros" }
    if (a[tested][j] != 0)
      for (int i = 0; i < n; i++)
        a[cleared][i] = i < 9 ? a[cleared][i] + a[j + 2][i] : 0;
}

int main(void) {
  double *a = numbers(2L * N * N), *b = a + N * N, *rows[2 * N];
  for (int i = 0; i < 2 * N; i++)
    rows[i] = a + i * N;
  factor(N, a);
  filter(N, a, b);
  shrink(3, b, a);
  roll(a, b);
  scan_down(N, rows + N, rows);
  match(N, rows, b);
  match_in_grid(N, &(struct grid){b, N}, a);
  mark_negatives(N, nullptr, b);
  clear_row(N, 0, 1, rows);
  clear_row(N, 0, 0, rows);
  show_and_free(a, 2L * N * N);
}

// { dg-final { same-as-plain } }
// { dg-final { new-loops-ran } }
