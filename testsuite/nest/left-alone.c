/* Nests on which GCC does as well as any other order would. */
/* { dg-do compile } */
/* { dg-each {-O3 -march=znver3} {-O3 -march=skylake-avx512} } */
#include <math.h>

/* The stencil runs while the sum waits for itself. */
double relax(int n, const double (*u)[n], double (*v)[n]) {
  double error = 0;
  for (int i = 1; i < n - 1; i++) /* { dg-missed "clearly faster" } */
    for (int j = 1; j < n - 1; j++) {
      v[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
      error += (v[i][j] - u[i][j]) * (v[i][j] - u[i][j]);
    }
  return error;
}

/* GCC sees that the root cannot fail, and works out the terms in vectors. */
double energy(int n, const double *x, const double *y) {
  double sum = 0;
  for (int i = 0; i < n; i++) /* { dg-missed "clearly faster" } */
    for (int j = i + 1; j < n; j++)
      sum -= 1 / sqrt((x[i] - x[j]) * (x[i] - x[j]) + (y[i] - y[j]) * (y[i] - y[j]) + 0.01);
  return sum;
}

void pull(int n, const double *x, double *force) {
  for (int i = 0; i < n; i++) { /* { dg-missed "clearly faster" } */
    double sum = 0;
    for (int j = 0; j < n; j++) {
      const double square = (x[j] - x[i]) * (x[j] - x[i]) + 0.01;
      sum += (x[j] - x[i]) / (square * sqrt(square));
    }
    force[i] = sum;
  }
}

void outer_products(int n, const double *a, const double *b, double (*c)[n][n]) {
  for (int i = 0; i < n; i++)   /* { dg-missed "clearly faster" } */
    for (int j = 0; j < n; j++) /* { dg-missed "clearly faster" } */
      for (int k = 0; k < n; k++)
        c[i][j][k] = a[i * n + j] * b[k];
}

void short_filter(int n, const short *x, const short *taps, int *y) {
  for (int i = 0; i < n; i++) { /* { dg-missed "clearly faster" } */
    int sum = 0;
    for (int k = 0; k < n; k++)
      sum += x[i + k] * taps[k];
    y[i] = sum;
  }
}

/* GCC sets the flag in vectors too. */
bool is_calm(int n, const double (*u)[n], double (*v)[n]) {
  bool calm = true;
  for (int i = 1; i < n - 1; i++) /* { dg-missed "clearly faster" } */
    for (int j = 1; j < n - 1; j++) {
      v[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
      if (fabs(v[i][j] - u[i][j]) > 1e-3)
        calm = false;
    }
  return calm;
}
