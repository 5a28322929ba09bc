/* Loops of a few fixed steps, which GCC leaves rolled at -O2. */
/* { dg-do run } */
/* { dg-each {-O2} } */
/* { dg-options "-ffp-contract=off +log-paths" } */
#include "checked.h"

KERNEL void nearest(int n, const float (*points)[3], const float (*centres)[3], int *found) {
  for (int i = 0; i < n; i++) { /* { dg-optimized "unrolled 'k'.*vectorised 'i'" } */
    float least = 1e30F;
    int which = 0;
    for (int j = 0; j < n; j++) {
      float distance = 0;
      for (int k = 0; k < 3; k++)
        distance += (points[i][k] - centres[j][k]) * (points[i][k] - centres[j][k]);
      if (distance < least) {
        least = distance;
        which = j;
      }
    }
    found[i] = which;
  }
}

KERNEL void cascade(int n, const float *in, float *out) {
  for (int channel = 0; channel < n; channel++) { /* { dg-optimized "unrolled 'stage'" } */
    float state[4][2] = {};
    for (int t = 0; t < n; t++) {
      float value = in[channel * n + t];
      for (int stage = 0; stage < 4; stage++) {
        const float next = 0.3F * value + state[stage][0];
        state[stage][0] = 0.2F * value - 0.1F * next + state[stage][1];
        state[stage][1] = 0.1F * value - 0.2F * next;
        value = next;
      }
      out[channel * n + t] = value;
    }
  }
}

/* The sum starts even where the short loop is skipped, and each step sees the last one's store. */
KERNEL void skipped_taps(int n, const float *in, float *out) {
  for (int j = 0; j < n - 3; j++) /* { dg-optimized "unrolled 'k'" } */
    for (int i = 0; i < n; i++) {
      out[i * n + j] = 1;
      if (i > 0)
        for (int k = 0; k < 3; k++)
          out[i * n + j] = out[i * n + j] * in[i * n + j + k] + (float)k;
    }
}

/* The guard must still look for zeros. */
KERNEL void sparse_sums(int n, const double (*a)[n], const double (*b)[n], double (*c)[n]) {
  for (int i = 0; i < n; i++) /* { dg-optimized "unrolled 'tap'.*without zeros" } */
    for (int k = 0; k < n; k++)
      if (a[i][k] != 0)
        for (int j = 0; j < n - 2; j++)
          for (int tap = 0; tap < 3; tap++)
            c[i][j] += a[i][k] + b[k][j + tap];
}

int main(void) {
  enum { N = 101 };
  static float in[N * N];
  static float out[N * N];
  static int found[N];
  double *values = numbers(N * N);
  for (int i = 0; i < N * N; i++)
    in[i] = (float)values[i];
  double *sums = numbers(N * N);
  sparse_sums(N, (void *)values, (void *)values, (void *)sums);
  values[N + 5] = 0;
  sparse_sums(N, (void *)values, (void *)values, (void *)sums);
  show_and_free(sums, N * N);
  free(values);
  nearest(N, (void *)in, (void *)(in + 3 * N), found);
  show(found, sizeof found);
  cascade(N, in, out);
  show(out, sizeof out);
  skipped_taps(N, in, out);
  show(out, sizeof out);
}

/* { dg-final { same-as-plain } } */
/* { dg-final { new-loops-ran } } */
/* { dg-final { scan-paths 1 "has a zero" } } */
