// Several stores to one array, loads of its first values, and stores that the data decides.
// { dg-do run }
// { dg-options "-O1 +expand +dump=expand" }
#include "../nest/checked.h"

KERNEL void sweeps(int steps, int n, double *x) {
  for (int t = 0; t < steps; t++) { // { dg-optimized "expanded 'x.t.', 'x.t..i.', 'x.t..i.'$" }
    x[0] *= 0.5;
    for (int i = 1; i < n - 1; i++)
      x[i] = x[i - 1] - x[i] + x[i + 1];
    for (int i = 0; i < n; i += 2)
      x[i] += 1;
  }
}

KERNEL void sometimes(int n, double *largest, double *total, const double *a) {
  for (int i = 0; i < n; i++) // { dg-optimized "expanded 'total.i..j.'$" }
    for (int j = 0; j < n; j++) {
      if (a[i * n + j] > largest[j])
        largest[j] = a[i * n + j];
      total[j] += a[i * n + j];
    }
}

int main(void) {
  for (int n = 1; n < 12; n++) {
    double *x = numbers(n * (n + 2L));
    sweeps(n % 4, n, x);
    sometimes(n, x, x + n, x + 2L * n);
    sometimes(n, x, x + 1, x + 2L * n);
    show_and_free(x, n * (n + 2L));
  }
  return 0;
}
// { dg-final { same-as-plain } }
