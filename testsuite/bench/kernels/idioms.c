// Kernels with the buffers, orders and tests that textbooks give them.
#include <math.h>

// kernel: cubic double
void column_copy_product(int n, double a[n][n], double b[n][n], double c[n][n], double *column) {
  for (int j = 0; j < n; j++) {
    for (int k = 0; k < n; k++)
      column[k] = b[k][j];
    for (int i = 0; i < n; i++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * column[k];
      c[i][j] = sum;
    }
  }
}

// kernel: cubic int
void matrix_chain(int n, int cost[n][n], int cut[n][n], const int *size) {
  for (int length = 1; length < n; length++)
    for (int i = 0; i + length < n; i++) {
      const int j = i + length;
      cost[i][j] = 1 << 30;
      for (int k = i; k < j; k++) {
        const int total = cost[i][k] + cost[k + 1][j] + size[i] * size[k + 1] + size[j + 1];
        if (total < cost[i][j]) {
          cost[i][j] = total;
          cut[i][j] = k;
        }
      }
    }
}

// kernel: square double
void likeliest_states(int n, const double *before, double move[n][n], double *now, int *from) {
  for (int j = 0; j < n; j++) {
    double best = -HUGE_VAL;
    int origin = 0;
    for (int i = 0; i < n; i++)
      if (before[i] + move[i][j] > best) {
        best = before[i] + move[i][j];
        origin = i;
      }
    now[j] = best;
    from[j] = origin;
  }
}

// kernel: square double
void polynomial_product(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      c[i + j] += a[i] * b[j];
}

// kernel: square double
void swapped_diffusion(int n, double (*from)[n], double (*to)[n]) {
  for (int step = 0; step < 10; step++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        to[i][j] = 0.25 * (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]);
    double (*held)[n] = from;
    from = to;
    to = held;
  }
}

// kernel: square double
void relax_until_calm(int n, double u[n][n], double v[n][n]) {
  double change = 1;
  for (int step = 0; step < 10 && change > 1e-9; step++) {
    change = 0;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        v[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
        change = fmax(change, fabs(v[i][j] - u[i][j]));
      }
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i][j] = v[i][j];
  }
}
