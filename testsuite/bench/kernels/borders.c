// Kernels with tests on their counters, or subscripts that wrap or stop at a border.
#include <math.h>

// kernel: square float
void box_blur(int n, float a[n][n], float b[n][n]) {
  int r = n > 8 ? 2 : 1;
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      float s = 0;
      for (int v = -r; v <= r; v++)
        for (int u = -r; u <= r; u++)
          if (y + v >= 0 && y + v < n && x + u >= 0 && x + u < n)
            s += a[y + v][x + u];
      b[y][x] = s;
    }
}

// kernel: square float
void clamped_blur(int n, float a[n][n], float b[n][n], const float *w) {
  int r = n > 8 ? 4 : 1;
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      float s = 0;
      for (int u = -r; u <= r; u++) {
        int c = x + u;
        c = c < 0 ? 0 : c >= n ? n - 1 : c;
        s += w[u + r] * a[y][c];
      }
      b[y][x] = s;
    }
}

// kernel: square float
void periodic_laplacian(int n, const float *a, float *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[i * n + j] = a[((i + 1) % n) * n + j] + a[((i - 1 + n) % n) * n + j] +
                     a[i * n + (j + 1) % n] + a[i * n + (j - 1 + n) % n] - 4 * a[i * n + j];
}

// kernel: square int
void life(int n, int a[n][n], int b[n][n]) {
  for (int i = 0; i < n; i++) {
    int up = i == 0 ? n - 1 : i - 1, down = i == n - 1 ? 0 : i + 1;
    for (int j = 0; j < n; j++) {
      int l = j == 0 ? n - 1 : j - 1, r = j == n - 1 ? 0 : j + 1;
      int s =
          a[up][l] + a[up][j] + a[up][r] + a[i][l] + a[i][r] + a[down][l] + a[down][j] + a[down][r];
      b[i][j] = s == 3 || (s == 2 && a[i][j]);
    }
  }
}

// kernel: cubic double
void column_cholesky(int n, double a[n][n], double l[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      double s = 0;
      for (int k = 0; k < j; k++)
        s += l[i][k] * l[j][k];
      if (i == j)
        l[i][j] = sqrt(a[i][i] - s);
      else
        l[i][j] = (a[i][j] - s) / l[j][j];
    }
}

// kernel: square double
void skip_self(int n, const double *x, const double *y, double *f) {
  for (int i = 0; i < n; i++) {
    double s = 0;
    for (int j = 0; j < n; j++) {
      if (j == i)
        continue;
      double d = x[i] - x[j], e = y[i] - y[j];
      s += 1 / sqrt(d * d + e * e + 0.1);
    }
    f[i] = s;
  }
}
