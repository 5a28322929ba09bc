// Vector lanes that change width, keep extremes, or share a guarded load.
// { dg-do run }
// { dg-each {-O2} {-O2 -march=native} }
// { dg-options "-ffp-contract=off +force +log-paths" }
#include "checked.h"

#include <math.h>

// Each store rounds to a float, although the next step reads a double.
KERNEL void round_trips(int n, const double *a, float (*c)[n]) {
  for (int i = 0; i < n; i++) // { dg-optimized "vectorised" }
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] = (float)(c[i][j] + a[j] * a[n + k]);
}

KERNEL void best_rows(int n, double (*a)[n], int *best) {
  for (int j = 0; j < n; j++) { // { dg-optimized "vectorised 'j'" }
    double top = 0;
    int row = -1;
    for (int i = 0; i < n; i++)
      if (a[i][j] > top)
        top = a[row = i][j];
    best[j] = row;
  }
}

KERNEL double largest_change(int n, double (*a)[n], double (*b)[n], double largest) {
  for (int i = 0; i < n; i++) // { dg-optimized "vectorised 'j'" }
    for (int j = 0; j < n; j++)
      if (fabs(a[i][j] - b[i][j]) > largest)
        largest = fabs(a[i][j] - b[i][j]);
  return largest;
}

KERNEL void greatest(int n, double (*a)[n], double *top) {
  for (int i = 0; i < n; i++) // { dg-optimized "vectorised 'j'" }
    for (int j = 0; j < n; j++)
      *top = fmax(*top, fabs(a[i][j] - 1));
}

KERNEL void range(int n, double (*a)[n], double *ends) {
  double least = 9;
  double most = -9;
  for (int i = 0; i < n; i++) // { dg-optimized "vectorised 'j'" }
    for (int j = 0; j < n; j++) {
      least = a[i][j] < least ? a[i][j] : least;
      most = most < a[i][j] ? a[i][j] : most;
    }
  ends[0] = least;
  ends[1] = most;
}

// The inner loop is shorter than a vector, and no power of two.
KERNEL void take_roots(int n, double (*a)[7]) {
  for (int i = 0; i < n; i++) // { dg-optimized "vectorised" }
    for (int j = 0; j < 7; j++)
      a[i][j] = sqrt(a[i][j]);
}

// `label` is null where no element passes the test.
KERNEL void mark(int n, double (*a)[n], double limit, const double *label) {
  for (int i = 0; i < n; i++) // { dg-optimized "register tile" }
    for (int j = 0; j < n; j++)
      if (a[i][j] > limit)
        a[i][j] = label[i];
}

int main(void) {
  const int sizes[] = {3, 16, 45};
  for (int size = 0; size < COUNT(sizes); size++) {
    const int n = sizes[size];
    const long cells = (long)n * n;
    double *a = numbers(2 * cells);
    float *sums = calloc((size_t)45 * 45, sizeof *sums);
    round_trips(n, a, (void *)sums);
    show(sums, cells * (long)sizeof *sums);
    free(sums);

    a[1] = a[cells - 1] = NAN;
    int best[n];
    best_rows(n, (void *)a, best);
    show(best, (long)sizeof best);
    const double starts[] = {-1, -0.0, 2, NAN};
    for (int start = 0; start < COUNT(starts); start++) {
      double top = starts[start];
      greatest(n, (void *)a, &top);
      printf("%a %a %a\n", top, largest_change(n, (void *)a, (void *)(a + cells), starts[start]),
             largest_change(n, (void *)a, (void *)a, starts[start]));
    }
    // Of zeros with both signs, the first stays.
    for (int first = 0; first < n; first++) {
      double ends[2];
      a[2 * n + first] = -0.0;
      a[2 * n + (first * 5 + 3) % n] = 0.0;
      range(n, (void *)a, ends);
      printf("%a %a\n", ends[0], ends[1]);
      a[2 * n + first] = a[2 * n + (first * 5 + 3) % n] = 1;
    }
    mark(n, (void *)a, 2, nullptr);
    mark(n, (void *)a, 1.4, a + cells);
    take_roots(n * n / 7, (void *)(a + cells));
    show_and_free(a, 2 * cells);
  }
  return 0;
}

// { dg-final { same-as-plain } }
// { dg-final { new-loops-ran } }
