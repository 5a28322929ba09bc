// Loops over std::mdspan, std::span and ranges.
// { dg-do run }
// { dg-each {-O2} {-O3 -march=native -g} }
// { dg-options "-std=c++23 -ffp-contract=off +log-paths" }
#include "checked.h"
#include <mdspan>
#include <numeric>
#include <span>

using Rows = std::mdspan<double, std::dextents<size_t, 2>>;
using Columns = std::mdspan<double, std::dextents<int, 2>, std::layout_left>;

KERNEL void by_rows(Rows a, Rows b, Rows c) {
  for (size_t i = 0; i < c.extent(0); i++) // { dg-optimized "packed" }
    for (size_t j = 0; j < c.extent(1); j++) {
      double sum = 0;
      for (size_t k = 0; k < a.extent(1); k++)
        sum += a[i, k] * b[k, j];
      c[i, j] = sum;
    }
}

KERNEL void by_columns(const Columns &a, const Columns &b, const Columns &c) {
  for (int i = 0; i < c.extent(0); i++) // { dg-optimized "packed" }
    for (int j = 0; j < c.extent(1); j++)
      for (int k = 0; k < a.extent(1); k++)
        c[i, j] += a[i, k] * b[k, j];
}

KERNEL void gathering(Rows a, const size_t *order, Rows c) {
  for (size_t i = 0; i < c.extent(0); i++) // { dg-missed "address on line 33 is not linear" }
    for (size_t j = 0; j < c.extent(1); j++)
      c[i, order[j]] = a[i, j];
}

KERNEL void row_sums(size_t rows, size_t n, std::span<const double> a, double *sums) {
  for (size_t i = 0; i < rows; i++) { // { dg-optimized "register tile" }
    const std::span row = a.subspan(i * n, n);
    sums[i] = std::accumulate(row.begin(), row.end(), 0.0);
  }
}

KERNEL void assuming(int n, const double *a, double *sums) {
  for (int j = 0; j < n; j++) // { dg-optimized "vectorised 'j'" }
    for (int i = 0; i < n; i++) {
      [[assume(a[i * n + j] > 0)]];
      sums[j] += a[i * n + j];
    }
}

int main() {
  for (const int n : {3, 301}) {
    const long cells = static_cast<long>(n) * n;
    double *a = numbers(cells);
    double *b = numbers(cells);
    double *c = numbers(cells);
    const auto show_c = [&] { show(c, cells * static_cast<long>(sizeof *c)); };
    by_rows(Rows(a, n, n - 1), Rows(b, n - 1, n - 2), Rows(c, n, n - 2));
    show_c();
    by_columns(Columns(a, n, n - 1), Columns(b, n - 1, n - 2), Columns(c, n, n - 2));
    show_c();
    const size_t order[] = {2, 0, 1};
    gathering(Rows(a, n, 3), order, Rows(c, n, 3));
    show_c();
    row_sums(n, n, std::span(a, cells), c);
    show_c();
    row_sums(1, std::dynamic_extent, std::span(b, cells), c);
    assuming(n, a, c);
    show_and_free(c, cells);
    free(a);
    free(b);
  }
}

// { dg-final { same-as-plain } }
// { dg-final { new-loops-ran } }
