// Three plain nests with scalar sums, on empty, tiny, odd and large sizes and overlapping arrays.
// { dg-do run }
// { dg-each {-O2} {-O3 -march=native} {-O2 -march=native -g -flto} {-O2 +force -fcompare-debug} }
// { dg-options "-ffp-contract=off -Wall -Wextra" }
#include "checked.h"

KERNEL void product(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++) // { dg-optimized "expanded 'sum' into 'c'.*register tile" }
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

KERNEL void orthogonalize(int n, double q[n][n], double a[n][n]) {
  for (int k = 0; k < n; k++) // { dg-optimized "expanded 'dot' along 'j'.*vectorised 'j'" }
    for (int j = k + 1; j < n; j++) {
      double dot = 0;
      for (int i = 0; i < n; i++)
        dot += q[i][k] * a[i][j];
      for (int i = 0; i < n; i++)
        a[i][j] -= dot / n * q[i][k];
    }
}

KERNEL void solve(size_t n, const double *l, double *b) {
  for (size_t j = 0; j < n; j++) // { dg-optimized "expanded 'rest' into 'b'.*register tile" }
    for (size_t i = 0; i < n; i++) {
      double rest = b[i * n + j];
      for (size_t k = 0; k < i; k++)
        rest -= l[i * n + k] * b[k * n + j];
      b[i * n + j] = rest / (l[i * n + i] + (double)n);
    }
}

int main(void) {
  const int sizes[] = {0, 1, 13, 97, 263};
  for (int size = 0; size < COUNT(sizes); size++)
    for (int overlap = 0; overlap < 3; overlap++) {
      const int n = sizes[size];
      const long cells = (long)n * n;
      double *a = numbers(4 * cells);
      double *b = a + cells;
      double *c = overlap == 0 ? b + cells : overlap == 1 ? b + cells - (n > 0) : a;
      if (overlap < 2 || n < 20)
        product(n, a, b, c);
      show(a, 3 * cells * 8);
      orthogonalize(n, (void *)(overlap ? c : b), (void *)c);
      solve(n, overlap ? c + (n > 0) : b, c);
      show_and_free(a, 4 * cells);
    }
  product(0, nullptr, nullptr, nullptr);
  product(-5, nullptr, nullptr, nullptr);
  return 0;
}
// { dg-final { same-as-plain } }
