// Stencils, filters, recurrences and dynamic programmes.
enum { STEPS = 8 };

// kernel: square double
void jacobi(int n, double a[n][n], double b[n][n]) {
  for (int t = 0; t < STEPS + (n & 1); t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i][j] = 0.2 * (a[i][j] + a[i][j - 1] + a[i][j + 1] + a[i - 1][j] + a[i + 1][j]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = 0.2 * (b[i][j] + b[i][j - 1] + b[i][j + 1] + b[i - 1][j] + b[i + 1][j]);
  }
}

// kernel: square double
void gauss_seidel(int n, double a[n][n]) {
  for (int t = 0; t < 2 + (n & 1); t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = (a[i - 1][j] + a[i][j - 1] + a[i][j + 1] + a[i + 1][j]) / 4.1;
}

// kernel: square double
void tridiagonal_batch(int n, double rhs[n][n], double upper[n][n]) {
  for (int s = 0; s < n; s++) {
    for (int j = 1; j < n; j++) {
      const double pivot = 4 - upper[s][j - 1];
      upper[s][j] = 1 / pivot;
      rhs[s][j] = (rhs[s][j] - rhs[s][j - 1]) / pivot;
    }
    for (int j = n - 2; j >= 0; j--)
      rhs[s][j] -= upper[s][j] * rhs[s][j + 1];
  }
}

// kernel: square float
void fir_filter(int n, const float *signal, const float *taps, float *out) {
  for (int i = 0; i < 4 * n - 8; i++) {
    float sum = 0;
    for (int k = 0; k < n / 4; k++)
      sum += taps[k] * signal[i + k];
    out[i] = sum;
  }
}

// kernel: square float
void convolution(int n, float in[n][n], const float *weights, float out[n][n]) {
  const int size = n > 8 ? 7 : 2;
  for (int y = 0; y <= n - size; y++)
    for (int x = 0; x <= n - size; x++) {
      float sum = 0;
      for (int v = 0; v < size; v++)
        for (int u = 0; u < size; u++)
          sum += weights[v * size + u] * in[y + v][x + u];
      out[y][x] = sum;
    }
}

// kernel: square double
void transpose(int n, double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[i][j] = a[j][i];
}

// kernel: cubic int
void shortest_paths(int n, int d[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (d[i][k] + d[k][j] < d[i][j])
          d[i][j] = d[i][k] + d[k][j];
}

// kernel: square int
void alignment(int n, const int *x, const int *y, int score[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) {
      int best = score[i - 1][j - 1] + (x[i] == y[j] ? 2 : -1);
      best = score[i - 1][j] - 1 > best ? score[i - 1][j] - 1 : best;
      score[i][j] = score[i][j - 1] - 1 > best ? score[i][j - 1] - 1 : best;
    }
}

// kernel: square double
void scaled_sum(int n, double a[n][n], double b[n][n], double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      c[i][j] = a[i][j] + 3 * b[i][j];
}
