// std::min and std::max take and give references, to elements and to temporaries.
// { dg-do run }
// { dg-each {-O2} {-O3 -march=native -g} }
// { dg-options "-ffp-contract=off +force +log-paths" }
#include "checked.h"
#include <algorithm>

KERNEL void shortest_paths(int n, double *d) {
  for (int k = 0; k < n; k++) // { dg-optimized "split at the pivot" }
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        d[i * n + j] = std::min(d[i * n + j], d[i * n + k] * d[k * n + j] + 0.5);
}

KERNEL void widest(int n, int *c, const int *a) {
  for (int i = 0; i < n; i++) // { dg-optimized "register tile" }
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] = std::max(c[i * n + j], std::min(a[i * n + k], a[k * n + j]));
}

KERNEL void edit(int n, int *d, const int *a) {
  for (int i = 1; i < n; i++) // { dg-optimized "" }
    for (int j = 1; j < n; j++)
      d[i * n + j] = std::min(std::min(d[(i - 1) * n + j] + 1, d[i * n + j - 1] + 1),
                              d[(i - 1) * n + j - 1] + a[i] % 3 * a[j]);
}

KERNEL void column_maxima(int n, double *most, const double *a) {
  for (int first = 0; first < n; first += 32) // { dg-optimized "expanded 'best'" }
    for (int j = first; j < std::min(first + 32, n); j++) {
      double best = 0;
      for (int i = std::max(j - 40, 0); i < n; i++)
        best = std::max(best, a[i * n + j]);
      most[j] = best;
    }
}

KERNEL void overwrite_the_choice(int n, double *a, double *b) {
  for (int j = 0; j < n; j++) // { dg-missed "not linear" }
    for (int i = 0; i < n; i++) {
      const double &least = std::min(a[i * n + j], b[i * n + j]);
      a[i * n + j] += 1;
      b[i * n + j] = least;
    }
}

int main() {
  constexpr long n = 53;
  static int weights[n * n], table[n * n];
  double *a = numbers(n * n), *b = numbers(n * n);
  std::transform(a, a + n * n, weights, [](double x) { return static_cast<int>(x * 100) - 70; });
  shortest_paths(n, a);
  widest(n, table, weights);
  show(table, sizeof table);
  edit(n, table, weights);
  show(table, sizeof table);
  column_maxima(n, b, a);
  overwrite_the_choice(n, a, b);
  show_and_free(a, n * n);
  show_and_free(b, n * n);
}

// { dg-final { same-as-plain } }
// { dg-final { new-loops-ran } }
