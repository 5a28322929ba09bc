// Helpers for tests that print a checksum, to be compared with the plain build's.
#pragma once

#include <stdio.h>
#include <stdlib.h>

#define KERNEL __attribute__((noipa)) static
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/// `count` doubles in [0.5, 1.5), the same on every run.
static inline double *numbers(long count) {
  static unsigned long long state = 1;
  double *values = (double *)malloc((count + 1) * sizeof *values);
  for (long i = 0; i < count; i++) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    values[i] = 0.5 + (double)(state >> 11) / 9007199254740992.0;
  }
  return values;
}

/// Prints a hash of every bit.
static inline void show(const void *data, long bytes) {
  unsigned long long hash = 0;
  for (long i = 0; i < bytes; i++)
    hash = (hash ^ ((const unsigned char *)data)[i]) * 1099511628211ULL;
  printf("%llx\n", hash);
}

static inline void show_and_free(double *values, long count) {
  show(values, count * (long)sizeof *values);
  free(values);
}
