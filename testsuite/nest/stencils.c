// Time loops whose buffers take turns, and whose vectors share their loads.
// { dg-do run }
// { dg-each {-O2} {-O2 -march=native} }
// { dg-options "-ffp-contract=off +force +log-paths" }
#include "checked.h"

KERNEL double *swap_two(long steps, long n, double *from, double *to) {
  for (long t = 0; t < steps; t++) { // { dg-optimized "vectorised 'j'" }
    for (long i = 1; i < n - 1; i++)
      for (long j = 2; j < n - 1; j++)
        to[i * n + j] = 0.2 * (from[i * n + j - 2] + from[i * n + j + 1] + from[i * n + j] +
                               from[(i - 1) * n + j] + from[(i + 1) * n + j]);
    double *held = from;
    from = to;
    to = held;
  }
  return from;
}

KERNEL double *rotate_three(long steps, long n, double *before, double *now, double *next) {
  for (long t = 0; t < steps; t++) { // { dg-optimized "vectorised 'j'" }
    for (long j = 1; j < n - 1; j++)
      next[j] = now[j] - before[j] + 0.1 * (now[j - 1] + now[j + 1]);
    double *held = before;
    before = now;
    now = next;
    next = held;
  }
  return now;
}

// Each iteration overwrites only what those before it have read.
KERNEL void fold(long n, double *v) {
  for (long t = n - 1; t > 0; t--) // { dg-optimized "vectorised 'j'" }
    for (long j = 0; j < t; j++)
      v[j] = 0.4 * v[j] + 0.5 * v[j + 1];
}

int main(void) {
  const long sizes[] = {4, 11, 26, 53};
  for (int size = 0; size < COUNT(sizes); size++)
    for (long steps = 0; steps < 40; steps = 3 * steps + 1) {
      const long n = sizes[size];
      double *all = numbers(3 * n * n);
      double *second = all + n * n;
      printf("%td\n", swap_two(steps, n, second, all) - all);
      printf("%td\n", swap_two(steps, n, all, all + n) - all);
      printf("%td\n", rotate_three(steps, n * n, second, all, second + n * n) - all);
      printf("%td\n", rotate_three(steps, n * n, all, second, all) - all);
      fold(n, all);
      show_and_free(all, 3 * n * n);
    }
  return 0;
}

// { dg-final { same-as-plain } }
// { dg-final { new-loops-ran } }
