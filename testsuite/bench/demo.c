// Three plainly written nests. Prints each one's best time and a hash of every bit of its result.
#include <stdio.h>
#include <time.h>

__attribute__((noipa)) static void product(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

__attribute__((noipa)) static void orthogonalize(int n, const double *q, const double *norms,
                                                 double *a) {
  for (int k = 0; k < n; k++)
    for (int j = k + 1; j < n; j++) {
      double dot = 0;
      for (int i = 0; i < n; i++)
        dot += q[i * n + k] * a[i * n + j];
      for (int i = 0; i < n; i++)
        a[i * n + j] -= dot / (n * norms[k]) * q[i * n + k];
    }
}

__attribute__((noipa)) static void solve(int n, const double *l, const double *b, double *x) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      double rest = b[i * n + j];
      for (int k = 0; k < i; k++)
        rest -= l[i * n + k] * x[k * n + j];
      x[i * n + j] = rest / (n * l[i * n + i]);
    }
}

enum { N = 700, ROUNDS = 3 };
static double arrays[3][N * N];

static void measure(const char *name, void (*nest)(int, const double *, const double *, double *)) {
  double best = 1e9;
  for (int round = 0; round < ROUNDS; round++) {
    for (int i = 0; i < 3 * N * N; i++)
      arrays[i % 3][i / 3] = 1 + (i * 31 % 1009) / 1009.0;
    const clock_t start = clock();
    nest(N, arrays[0], arrays[1], arrays[2]);
    const double elapsed = 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC;
    best = elapsed < best ? elapsed : best;
  }
  unsigned long long hash = 0;
  for (size_t i = 0; i < sizeof arrays[2]; i++)
    hash = (hash ^ ((const unsigned char *)arrays[2])[i]) * 1099511628211ULL;
  printf("%s\t%f\t%llx\n", name, best, hash);
}

int main(void) {
  measure("matrix product", product);
  measure("Gram-Schmidt", orthogonalize);
  measure("triangular solve", solve);
  return 0;
}
