// Integer nests on local and global arrays of fixed sizes, which invite warnings about bounds and
// uninitialised values, for flags.py.
#include <stdio.h>

enum { N = 75 };
static unsigned table[N][N];

__attribute__((noipa)) static unsigned products(int n) {
  unsigned a[N][N];
  unsigned c[N][N];
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      a[i][j] = i * 31U + j;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      unsigned sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * a[k][j];
      c[i][j] = sum;
    }
  unsigned hash = 0;
  for (int j = 0; j < N; j++)
    for (int i = 0; i <= j; i++) {
      if (c[i][j] % 3)
        table[i][j] = c[i][j];
      hash ^= c[j][i];
    }
  return hash;
}

__attribute__((noipa)) static long largest_column(int n, const unsigned (*a)[N]) {
  long largest = -1;
#ifdef _OPENMP
#pragma omp parallel for reduction(max : largest)
#endif
  for (int j = 0; j < n; j++) {
    long sum = 0;
    for (int i = 0; i < n; i++)
      sum += a[i][j] % 1000;
    largest = sum > largest ? sum : largest;
  }
  return largest;
}

int main(void) {
  for (int n = 0; n <= N; n += 25) {
    const unsigned hash = products(n);
    printf("%u %ld\n", hash, largest_column(n, table));
  }
  return 0;
}
