// Arrays of `bool`, and conditions that are joined by `&&` and `||`.
// { dg-do run }
// { dg-each {-O2 +force} {-O3 -march=native +force} }
// { dg-options "-ffp-contract=off +log-paths" }
#include "checked.h"
#include <stdbool.h>

KERNEL void closure(int n, bool *g) {
  for (int k = 0; k < n; k++) // { dg-optimized "vectorised 'j'" }
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        g[i * n + j] = g[i * n + j] || (g[i * n + k] && g[k * n + j]);
}

// Most rows are skipped whole.
KERNEL void sparse_closure(int n, bool *g) {
  for (int k = 0; k < n; k++) // { dg-optimized "" }
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (g[i * n + k] && g[k * n + j])
          g[i * n + j] = true;
}

KERNEL bool any_in_columns(int n, const bool *g, bool *any) {
  bool all = true;
  for (int j = 0; j < n; j++) { // { dg-optimized "vectorised 'j'" }
    bool found = false;
    for (int i = 0; i < n; i++)
      found |= g[i * n + j];
    any[j] = found;
    all &= found;
  }
  return all;
}

KERNEL void around_obstacles(int n, const bool *is_free, double *u, double *v) {
  for (int t = 0; t < n % 16; t++) { // { dg-optimized "" }
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        if (is_free[i * n + j])
          v[i * n + j] = (u[i * n + j - 1] + u[i * n + j + 1] + u[(i - 1) * n + j]) / 3;
    double *held = u;
    u = v;
    v = held;
  }
}

int main(void) {
  const int sizes[] = {3, 70, 203};
  for (int size = 0; size < COUNT(sizes); size++) {
    const int n = sizes[size];
    const long cells = (long)n * n;
    double *u = numbers(2 * cells);
    bool *g = malloc(cells + n);
    for (long i = 0; i < cells; i++)
      g[i] = u[i] < 0.5 + 1.2 / n;
    printf("%d\n", any_in_columns(n, g, g + cells));
    sparse_closure(n / 2, g);
    show(g, cells);
    closure(n, g);
    show(g, cells + n);
    around_obstacles(n, g, u, u + cells);
    show_and_free(u, 2 * cells);
    free(g);
  }
  return 0;
}

// { dg-final { same-as-plain } }
// { dg-final { new-loops-ran } }
