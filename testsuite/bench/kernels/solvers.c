// Factorisations and triangular solves.
#include <math.h>

// kernel: cubic double
void lu(int n, double a[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      double rest = a[i][j];
      for (int k = 0; k < j; k++)
        rest -= a[i][k] * a[k][j];
      a[i][j] = rest / a[j][j];
    }
    for (int j = i; j < n; j++) {
      double rest = a[i][j];
      for (int k = 0; k < i; k++)
        rest -= a[i][k] * a[k][j];
      a[i][j] = rest;
    }
  }
}

// kernel: cubic double
void cholesky(int n, double a[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++)
        a[i][j] -= a[i][k] * a[j][k];
      a[i][j] /= a[j][j];
    }
    for (int k = 0; k < i; k++)
      a[i][i] -= a[i][k] * a[i][k];
    a[i][i] = sqrt(a[i][i]);
  }
}

// kernel: cubic double
void gram_schmidt(int n, double *a) {
  for (int k = 0; k < n; k++) {
    double squares = 0;
    for (int i = 0; i < n; i++)
      squares += a[i * n + k] * a[i * n + k];
    for (int j = k + 1; j < n; j++) {
      double dot = 0;
      for (int i = 0; i < n; i++)
        dot += a[i * n + k] * a[i * n + j];
      for (int i = 0; i < n; i++)
        a[i * n + j] -= dot / squares * a[i * n + k];
    }
  }
}

// kernel: cubic double
void triangular_solve(int n, const double *l, double *b) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      double rest = b[i * n + j];
      for (int k = 0; k < i; k++)
        rest -= l[i * n + k] * b[k * n + j];
      b[i * n + j] = rest / l[i * n + i];
    }
}
