// Matrix-vector forms, statistics and pairwise interactions.
#include <math.h>

// kernel: square double
void matrix_vector(int n, double a[n][n], const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++)
      sum += a[i][j] * x[j];
    y[i] = sum;
  }
}

// kernel: square double
void normal_equations(int n, double a[n][n], const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    double row = 0;
    for (int j = 0; j < n; j++)
      row += a[i][j] * x[j];
    for (int j = 0; j < n; j++)
      y[j] += a[i][j] * row;
  }
}

// kernel: square double
void both_products(int n, double a[n][n], const double *x, double *y, double *z) {
  for (int i = 0; i < n; i++) {
    y[i] = 0;
    for (int j = 0; j < n; j++) {
      z[j] += x[i] * a[i][j];
      y[i] += a[i][j] * x[j];
    }
  }
}

// kernel: square float
void column_deviations(int n, const float *data, float *mean, float *deviation) {
  for (int j = 0; j < n; j++) {
    float sum = 0;
    for (int i = 0; i < n; i++)
      sum += data[i * n + j];
    mean[j] = sum / (float)n;
    float squares = 0;
    for (int i = 0; i < n; i++)
      squares += (data[i * n + j] - mean[j]) * (data[i * n + j] - mean[j]);
    deviation[j] = sqrtf(squares / (float)n);
  }
}

// kernel: cubic double
void covariance(int n, double data[n][n], double out[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += data[k][i] * data[k][j];
      out[i][j] = out[j][i] = sum / (n - 1);
    }
}

// kernel: square double
void gravity(int n, const double *x, const double *y, double *fx, double *fy) {
  for (int i = 0; i < n; i++) {
    double ax = 0;
    double ay = 0;
    for (int j = 0; j < n; j++) {
      const double dx = x[j] - x[i];
      const double dy = y[j] - y[i];
      const double squared = dx * dx + dy * dy + 0.01;
      const double pull = 1 / (squared * sqrt(squared));
      ax += dx * pull;
      ay += dy * pull;
    }
    fx[i] = ax;
    fy[i] = ay;
  }
}
