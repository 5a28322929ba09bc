// Kernels that were written after the cost model had been tuned on the others.
#include <math.h>
#include <stdlib.h>

// kernel: cubic double
void rank_2k_update(int n, double a[n][n], double b[n][n], double c[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j <= i; j++)
      c[i][j] *= 0.5;
    for (int k = 0; k < n; k++)
      for (int j = 0; j <= i; j++)
        c[i][j] += a[j][k] * 1.5 * b[i][k] + b[j][k] * 1.5 * a[i][k];
  }
}

// kernel: cubic float
void pairwise_distances(int n, const float *points, float *distance) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      float sum = 0;
      for (long d = 0; d < n; d++) {
        const float delta = points[i * n + d] - points[j * n + d];
        sum += delta * delta;
      }
      distance[i * n + j] = sqrtf(sum);
    }
}

// kernel: cubic double
void elimination(int n, double a[n][n]) {
  for (int k = 0; k < n - 1; k++)
    for (int i = k + 1; i < n; i++) {
      const double factor = a[i][k] / a[k][k];
      a[i][k] = factor;
      for (int j = k + 1; j < n; j++)
        a[i][j] -= factor * a[k][j];
    }
}

// kernel: cubic double
void householder(int n, double a[n][n], double v[n][n]) {
  for (int k = 0; k < n; k++)
    for (int j = k; j < n; j++) {
      double dot = 0;
      for (int i = k; i < n; i++)
        dot += v[k][i] * a[i][j];
      dot /= (double)n * n;
      for (int i = k; i < n; i++)
        a[i][j] -= dot * v[k][i];
    }
}

// kernel: cubic double
void back_substitution(int n, double u[n][n], double x[n][n]) {
  for (int r = 0; r < n; r++)
    for (int i = n - 1; i >= 0; i--) {
      double rest = x[r][i];
      for (int k = i + 1; k < n; k++)
        rest -= u[i][k] * x[r][k];
      x[r][i] = rest / u[i][i];
    }
}

// kernel: cubic int
void interval_costs(int n, int cost[n][n]) {
  for (int i = n - 2; i >= 0; i--)
    for (int j = i + 1; j < n; j++) {
      int best = cost[i][j];
      for (int k = i; k < j; k++) {
        const int split = cost[i][k] + cost[k + 1][j];
        best = split < best ? split : best;
      }
      cost[i][j] = best;
    }
}

// kernel: square double
void rank_2_and_products(int n, double a[n][n], const double *u, double *x, double *w) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] += u[i] * u[n + j] + u[2 * n + i] * u[3 * n + j];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      x[i] += 0.001 * a[j][i] * u[j];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      w[i] += 0.001 * a[i][j] * x[j];
}

// kernel: square double
void forward_substitution(int n, const double *l, const double *b, double *x) {
  for (int i = 0; i < n; i++) {
    x[i] = b[i];
    for (int j = 0; j < i; j++)
      x[i] -= l[i * n + j] * x[j];
    x[i] /= l[i * n + i];
  }
}

// kernel: square float
void recursive_filter(int n, float in[n][n], float out[n][n]) {
  for (int column = 0; column < n; column++) {
    float last = 0;
    float before = 0;
    for (int row = 0; row < n; row++) {
      const float next = 0.3F * in[row][column] + 0.9F * last - 0.25F * before;
      out[row][column] = next;
      before = last;
      last = next;
    }
  }
}

// kernel: square double
void wave(int n, double ex[n][n], double ey[n][n], double hz[n][n]) {
  for (int t = 0; t < 10 + (n & 1); t++) {
    for (int i = 1; i < n; i++)
      for (int j = 0; j < n; j++)
        ey[i][j] -= 0.5 * (hz[i][j] - hz[i - 1][j]);
    for (int i = 0; i < n; i++)
      for (int j = 1; j < n; j++)
        ex[i][j] -= 0.5 * (hz[i][j] - hz[i][j - 1]);
    for (int i = 0; i < n - 1; i++)
      for (int j = 0; j < n - 1; j++)
        hz[i][j] -= 0.7 * (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j]);
  }
}

// kernel: solid double
void heat(int n, double a[n][n][n], double b[n][n][n]) {
  for (int t = 0; t < 6 + (n & 1); t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          b[i][j][k] =
              0.25 * a[i][j][k] + 0.125 * (a[i - 1][j][k] + a[i + 1][j][k] + a[i][j - 1][k] +
                                           a[i][j + 1][k] + a[i][j][k - 1] + a[i][j][k + 1]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          a[i][j][k] =
              0.25 * b[i][j][k] + 0.125 * (b[i - 1][j][k] + b[i + 1][j][k] + b[i][j - 1][k] +
                                           b[i][j + 1][k] + b[i][j][k - 1] + b[i][j][k + 1]);
  }
}

// kernel: square double
void alternating_directions(int n, double u[n][n], double p[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 1; j < n; j++)
      p[i][j] = (u[j][i] + 0.2 * p[i][j - 1]) / 1.5;
    for (int j = n - 2; j >= 0; j--)
      u[j][i] = 0.3 * u[j + 1][i] + p[i][j];
  }
}

// kernel: quartic float
void channel_convolution(int n, float in[n][n][n], const float *weights, float out[n][n][n]) {
  for (int o = 0; o < n / 4; o++)
    for (int y = 0; y < n - 2; y++)
      for (int x = 0; x < n - 2; x++) {
        float sum = 0;
        for (int c = 0; c < n / 2; c++)
          for (int v = 0; v < 3; v++)
            for (int u = 0; u < 3; u++)
              sum += weights[((o * (n / 2) + c) * 3 + v) * 3 + u] * in[c][y + v][x + u];
        out[o][y][x] = sum > 0 ? sum : 0;
      }
}

// kernel: square int
void block_differences(int n, const int *a, const int *b, int *sums) {
  for (int j = 0; j < n; j++) {
    int sum = 0;
    for (int i = 0; i < n; i++)
      sum += abs(a[i * n + j] - b[i * n + j]);
    sums[j] = sum;
  }
}

// kernel: square float
void row_softening(int n, float a[n][n], float b[n][n]) {
  for (int i = 0; i < n; i++) {
    float largest = a[i][0];
    for (int j = 1; j < n; j++)
      largest = a[i][j] > largest ? a[i][j] : largest;
    float total = 0;
    for (int j = 0; j < n; j++)
      total += a[i][j] / largest;
    for (int j = 0; j < n; j++)
      b[i][j] = a[i][j] / total;
  }
}
