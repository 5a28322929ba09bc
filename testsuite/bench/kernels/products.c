// Dense products. A comment before each kernel gives its cost class and element type.
#include <stddef.h>

// kernel: cubic double
void matrix_product(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

// kernel: cubic float
void scaled_product(int n, float a[n][n], float b[n][n], float c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = 1.5F * sum + 0.25F * c[i][j];
    }
}

// kernel: cubic double
void row_order_product(int n, double a[n][n], double b[n][n], double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i][j] += a[i][k] * b[k][j];
}

// kernel: cubic double
void chained_product(int n, double a[n][n], double b[n][n], double t[n][n], double d[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      t[i][j] = 0;
      for (int k = 0; k < n; k++)
        t[i][j] += a[i][k] * b[k][j];
    }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        d[i][j] += t[i][k] * a[j][k];
}

// kernel: cubic double
void symmetric_product(int n, double a[n][n], double b[n][n], double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double below = 0;
      for (int k = 0; k < i; k++) {
        c[k][j] += b[i][j] * a[i][k];
        below += b[k][j] * a[i][k];
      }
      c[i][j] = 0.5 * c[i][j] + b[i][j] * a[i][i] + below;
    }
}

// kernel: cubic double
void triangular_product(int n, double l[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      for (int k = i + 1; k < n; k++)
        b[i][j] += l[k][i] * b[k][j];
      b[i][j] *= 0.001;
    }
}

// kernel: cubic double
void rank_k_update(int size, const double *a, double *c) {
  const size_t n = size;
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j <= i; j++)
      for (size_t k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * a[j * n + k];
}

// kernel: cubic int
void integer_product(int n, const int *a, const int *b, int *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      int sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

// kernel: cubic float
void min_plus_product(int n, float a[n][n], float b[n][n], float c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float best = 1e30F;
      for (int k = 0; k < n; k++)
        if (a[i][k] + b[k][j] < best)
          best = a[i][k] + b[k][j];
      c[i][j] = best;
    }
}

// kernel: quartic double
void tensor_times_matrix(int n, double t[n][n][n], double m[n][n], double out[n][n][n]) {
  for (int r = 0; r < n; r++)
    for (int q = 0; q < n; q++)
      for (int p = 0; p < n; p++) {
        double sum = 0;
        for (int s = 0; s < n; s++)
          sum += t[r][q][s] * m[s][p];
        out[r][q][p] = sum;
      }
}
