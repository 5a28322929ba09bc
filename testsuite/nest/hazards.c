// Nests whose fast path is wrong unless its guard, or the model, sees the trap.
// { dg-do run }
// { dg-each {-O2} {-O3 -march=native} {-O2 -march=native -fno-strict-aliasing -fwrapv} }
// { dg-options "-ffp-contract=off +force" }
#include "checked.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <sys/mman.h>

enum { N = 40 };

KERNEL void strided(int n, long stride, double *a) {
  for (int j = 0; j < n; j++) // { dg-optimized "" }
    for (int i = 0; i < n; i++)
      a[i * stride + j] = a[i * stride + j] * 0.5 + i;
}

KERNEL void assuming(int n, double a[N][N]) {
  for (int j = 0; j < n; j++) // { dg-optimized "" }
    for (int i = 0; i < n; i++) {
      if (a[i][j] < 0)
        __builtin_unreachable();
      a[i][j] *= 2;
    }
}

KERNEL void skipping_zeros(int n, double c[N][N], double a[N][N], double b[N][N]) {
  for (int i = 0; i < n; i++) // { dg-optimized "packed 'b', for data without zeros" }
    for (int k = 0; k < n; k++)
      if (a[i][k] != 0)
        for (int j = 0; j < n; j++)
          c[i][j] += a[i][k] * b[k][j];
}

static void run_skipping_zeros(void) {
  double (*a)[N][N] = (void *)numbers(3L * N * N);
  skipping_zeros(N, a[2], a[0], a[1]);
  a[0][N - 1][5] = 0;
  a[1][5][7] = INFINITY;
  skipping_zeros(N, a[2], a[0], a[1]);
  show_and_free(**a, 3L * N * N);
}

KERNEL void wrapping(unsigned char first, unsigned stride, int n, double *a) {
  for (unsigned j = 0; j < (unsigned)n; j++) // { dg-optimized "" }
    for (unsigned i = 0; i < (unsigned)n; i++)
      a[i * stride + (unsigned char)(first + j)] += j;
}

KERNEL long counters_afterwards(int first, int n, double a[N][N]) {
  int i = 0;
  int j = -7;
  for (i = first; i < n; i++) // { dg-optimized "" }
    for (j = 0; j <= i - first; j += 3)
      a[j][i - first] += 1;
  return 1000L * i + j;
}

static inline void add_row(double *restrict to, const double *restrict from, int n) {
  for (int j = 0; j < n; j++)
    to[j] += from[j];
}

KERNEL void restrict_per_row(int n, double *to, const double *from) {
  for (int i = 0; i < n; i++) // { dg-optimized "" }
    add_row(to + (long)i * n, from + (long)i * n, n);
}

KERNEL void partial_sums(int n, double a[N][N], double b[N][N]) {
  for (int j = 0; j < n; j++) { // { dg-optimized "expanded 'sum' along 'j'" }
    double sum = 0;
    for (int i = 0; i < n; i++) {
      sum += a[i][j];
      b[i][j] = sum;
    }
  }
}

KERNEL void near_the_limit(int n, int a[N][N], int *sums) {
  for (int j = 0; j < n; j++) { // { dg-optimized "" }
    int sum = 0;
    for (int i = 0; i < n; i++)
      sum += a[i][j];
    sums[j] = sum;
  }
}

KERNEL void column_minima(int n, double a[N][N], double *least) {
  for (int j = 0; j < n; j++) { // { dg-optimized "vectorised 'j'" }
    double best = a[0][j];
    for (int i = 1; i < n; i++)
      best = a[i][j] < best ? a[i][j] : best;
    least[j] = best;
  }
}

KERNEL void only_if_wanted(int n, int wanted[N][N], const int *from, int *to) {
  for (int j = 0; j < n; j++) // { dg-optimized "" }
    for (int i = 0; i < n; i++)
      if (wanted[i][j] != 0)
        to[j] += from[j] / wanted[i][j];
}

struct grid {
  long size;
  long *cells;
};

KERNEL void own_bound(struct grid *grid) {
  for (long j = 0; j < grid->size; j++) // { dg-optimized "" }
    for (long i = 0; i < grid->size; i++)
      grid->cells[i * 4 + j] -= 1;
}

KERNEL void roots(int n, double a[N][N], double *sums) {
  for (int j = 0; j < n; j++) // { dg-optimized "vectorised 'j'" }
    for (int i = 0; i < n; i++)
      sums[j] += sqrt(a[i][j]) > 1;
}

static int integers[N][N];

static void run_conditional(void) {
  // Only the first half of `to` can be touched.
  char *pages = mmap(nullptr, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + 4096, 4096, PROT_NONE);
  int *to = (int *)(pages + 4096) - N / 2;
  int from[N];
  for (int j = 0; j < N; j++) {
    from[j] = 1000 + j;
    for (int i = 0; i < N; i++)
      integers[i][j] = j < N / 2 ? (i + j) % 3 : 0;
  }
  only_if_wanted(N, integers, from, to);
  show(pages, 4096);
}

KERNEL void pun(int n, int *bits, const double *a) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      union {
        double reals[2];
        int integers[4];
      } both;
      both.reals[0] = a[i * n + j];
      both.reals[1] = a[j * n + i];
      bits[i * n + j] = both.integers[i % 4];
    }
}

int main(void) {
  const long cells = 400L * N;
  double *a = numbers(cells);
  double *b = numbers(cells);
  const long strides[] = {N, N - 1, 1, 0, -N, -3};
  for (int i = 0; i < COUNT(strides); i++)
    strided(N, strides[i], a + cells / 2);
  assuming(N, (void *)a);
  wrapping(0, 300, N, a);
  wrapping(250, 300, N, a);
  wrapping(0, 1U << 31, 1, a);
  printf("%ld %ld %ld %ld\n", counters_afterwards(0, N, (void *)a),
         counters_afterwards(-9, 20, (void *)a), counters_afterwards(5, -5, nullptr),
         counters_afterwards(INT_MAX - N, INT_MAX, (void *)a));
  restrict_per_row(N, b + N, b);
  restrict_per_row(N, b, a);
  partial_sums(N, (void *)a, (void *)b);
  show(b, cells * 8);

  int sums[N];
  for (int i = 0; i < N * N; i++)
    integers[i / N][i % N] = i / N % 2 ? -INT_MAX + i : INT_MAX - N * N * N;
  near_the_limit(N, integers, sums);
  show(sums, sizeof sums);
  pun(N, *integers, a);
  show(integers, sizeof integers);
  run_conditional();
  run_skipping_zeros();

  long words[40] = {3, 0, 9, 9};
  struct grid *grid = (struct grid *)words;
  grid->cells = words + 8;
  own_bound(grid);
  struct {
    long before[2];
    struct grid grid;
    long after[20];
  } inside = {{0}, {2, nullptr}, {0}};
  inside.grid.cells = &inside.grid.size;
  own_bound(&inside.grid);
  printf("%ld %ld %ld\n", words[9], inside.grid.size, inside.after[2]);

  for (int negative = 0; negative < 2; negative++) {
    a[5 * N + 7] = negative ? -1 : 1;
    errno = 0;
    roots(N, (void *)a, b);
    printf("%d\n", errno == EDOM);
  }
  a[3] = a[7 * N + 4] = NAN;
  a[5] = 0.0;
  a[N + 5] = -0.0;
  column_minima(N, (void *)a, b + N);
  show_and_free(a, cells);
  show_and_free(b, cells);
  return 0;
}
// { dg-final { same-as-plain } }
