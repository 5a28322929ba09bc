/* A sweep in place keeps its greatest change. Each row gets a subtotal, so rows can overlap. */
/* { dg-do run } */
/* { dg-each {-O3 -march=native} {-O2} } */
/* { dg-options "-ffp-contract=off -lm +log-paths" } */
#include "checked.h"
#include <math.h>

KERNEL double with_fmax(int n, double (*u)[n], double greatest) {
  for (int i = 1; i < n - 1; i++) /* { dg-optimized "subtotals of 'greatest'.*skewed" } */
    for (int j = 1; j < n - 1; j++) {
      const double old = u[i][j];
      u[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
      greatest = fmax(greatest, fabs(u[i][j] - old));
    }
  return greatest;
}

KERNEL double with_test(int n, double (*u)[n], double least) {
  for (int i = 1; i < n - 1; i++) /* { dg-optimized "subtotals of 'least'.*skewed" } */
    for (int j = 1; j < n - 1; j++) {
      const double old = u[i][j];
      u[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
      const double change = (u[i][j] - old) * (old - 1);
      if (change < least)
        least = change;
    }
  return least;
}

int main(void) {
  enum { N = 90 };
  const double starts[] = {0, 1, NAN, INFINITY, -INFINITY};
  for (int start = 0; start < COUNT(starts); start++)
    /* A NaN spreads to all cells after it, and a flat grid changes by zeros of either sign. */
    for (int grid = 0; grid < 4; grid++) {
      double *u = numbers(N * N);
      for (int cell = 0; cell < N * N && grid >= 2; cell++)
        u[cell] = grid == 2 ? 0.5 : NAN;
      u[N * N / 2 + 7] = grid == 1 ? NAN : u[0];
      printf("%a ", with_fmax(N, (void *)u, starts[start]));
      printf("%a\n", with_test(N, (void *)u, starts[start]));
      free(u);
    }
}

/* { dg-final { same-as-plain } } */
/* { dg-final { new-loops-ran } } */
