// Times one kernel from several libraries, in turns, and checks that they agree.
// Usage: runner KERNEL TYPE N ELEMENTS LIBRARY...; prints each library's best seconds per call.
// Their results must agree. With TIMING set they may work on data of their own instead, which
// untimed calls bring into the cache.

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <xmmintrin.h>

enum { ARRAYS = 4, MOST_LIBRARIES = 32 };
typedef void kernel(int, void *, void *, void *, void *);

static const char *type;
static size_t bytes;
static char *initial[ARRAYS], *work[ARRAYS], *expected[ARRAYS];

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double element(const char *array, size_t i) {
  return *type == 'd'   ? ((const double *)array)[i]
         : *type == 'f' ? (double)((const float *)array)[i]
                        : (double)((const int *)array)[i];
}

// Large diagonals keep factorisations stable.
static void fill(size_t n, size_t elements) {
  unsigned long long state = 1;
  for (int array = 0; array < ARRAYS; array++)
    for (size_t i = 0; i < elements; i++) {
      state = state * 6364136223846793005ULL + 1442695040888963407ULL;
      const int number = 1 + (int)(state >> 54);
      const double value = number / 1024.0 + (i % (n + 1) == 0 ? (double)n : 0);
      if (*type == 'd')
        ((double *)initial[array])[i] = value;
      else if (*type == 'f')
        ((float *)initial[array])[i] = (float)value;
      else
        ((int *)initial[array])[i] = number % 100 + 1;
    }
}

static double time_calls(kernel *run, int n, long calls) {
  for (int array = 0; array < ARRAYS; array++)
    memcpy(work[array], initial[array], bytes);
  for (long call = 0; call < calls && getenv("TIMING"); call++)
    run(n, work[0], work[1], work[2], work[3]);
  const double start = now();
  for (long call = 0; call < calls; call++)
    run(n, work[0], work[1], work[2], work[3]);
  return (now() - start) / (double)calls;
}

// Compilers fuse different products and sums, so the last digits may differ.
static int agrees(size_t elements) {
  for (int array = 0; array < ARRAYS; array++) {
    if (memcmp(work[array], expected[array], bytes) == 0)
      continue;
    double largest = 0;
    for (size_t i = 0; i < elements; i++)
      largest = fmax(largest, fabs(element(expected[array], i)));
    const double tolerance = largest * (*type == 'd' ? 1e-10 : *type == 'f' ? 1e-4 : 0);
    for (size_t i = 0; i < elements; i++)
      if (!(fabs(element(work[array], i) - element(expected[array], i)) <= tolerance))
        return 0;
  }
  return 1;
}

int main(int argc, char **argv) {
  const int libraries = argc - 5;
  if (libraries < 1 || libraries > MOST_LIBRARIES)
    return 2;
  type = argv[2];
  const int n = (int)strtol(argv[3], nullptr, 10);
  const size_t elements = strtoul(argv[4], nullptr, 10);
  bytes = elements * (*type == 'd' ? sizeof(double) : sizeof(int));
  for (int array = 0; array < ARRAYS; array++) {
    initial[array] = malloc(bytes);
    work[array] = malloc(bytes);
    expected[array] = malloc(bytes);
  }
  fill(n, elements);
  // Kernels that are repeated in place may decay into subnormal numbers, which are slow.
  _mm_setcsr(_mm_getcsr() | 0x8040);

  kernel *runs[MOST_LIBRARIES];
  double best[MOST_LIBRARIES];
  double first_round = 0;
  for (int library = 0; library < libraries; library++) {
    runs[library] = (kernel *)dlsym(dlopen(argv[5 + library], RTLD_NOW), argv[1]);
    first_round += best[library] = time_calls(runs[library], n, 1);
    for (int array = 0; array < ARRAYS && library == 0; array++)
      memcpy(expected[array], work[array], bytes);
    if (!getenv("TIMING") && !agrees(elements))
      return printf("%s gives another result\n", argv[5 + library]), 1;
  }
  const int rounds = first_round > 0.5 ? 1 : first_round > 0.02 ? 3 : 15;
  for (int round = 0; round < rounds; round++)
    for (int library = 0; library < libraries; library++) {
      const long calls = 1 + (long)(5e-4 / best[library]);
      best[library] = fmin(best[library], time_calls(runs[library], n, calls));
    }
  for (int library = 0; library < libraries; library++)
    printf("%g\n", best[library]);
  return 0;
}
