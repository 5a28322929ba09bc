// Runs each nest both ways on many sizes and layouts, and compares every byte and errno.
#include "nest-driver.h"

#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096, HALF = 4 << 20, MOST_ROWS = 400 };
enum placement { ENDS_AT_GUARD, STARTS_AT_GUARD, OVERLAPPING };

struct run {
  const struct kernel *kernel;
  int n, m, p;
  long ld;
  bool has_zeros;
  char *origins[ARRAYS];
  long lowest[ARRAYS], highest[ARRAYS];
};

static struct run current;
static jmp_buf failure;
static double failed_with;
long offsets[2];
long limits[2];

void fail(double value) {
  failed_with = value;
  longjmp(failure, 1);
}

void stop(long) {
  fail(-1);
}

void *probe(int array, const void *address) {
  const long offset = (const char *)address - current.origins[array];
  if (offset < current.lowest[array])
    current.lowest[array] = offset;
  if (offset + current.kernel->size > current.highest[array])
    current.highest[array] = offset + current.kernel->size;
  return (void *)address;
}

static void generate(char *origin, int array, long from, long to) {
  const int size = current.kernel->size;
  for (long offset = from; offset < to; offset += size) {
    unsigned long long bits = (unsigned long long)(offset + array * 7919L) * 0x9e3779b97f4a7c15ULL;
    bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9ULL >> 40;
    const double real = current.has_zeros && bits % 5 == 0 ? 0 : (double)(bits % 2001) / 1000 - 1;
    const float single = (float)real;
    const enum element element = current.kernel->element;
    bits = element == FLAGS ? bits % 2 : bits % 5 ? bits : 0;
    memcpy(origin + offset,
           element == DOUBLES  ? (const void *)&real
           : element == FLOATS ? (const void *)&single
                               : (const void *)&bits,
           size);
  }
}

static int call(const struct kernel *kernel, char *const *origins, double *out) {
  static char *rows[ARRAYS][2 * MOST_ROWS];
  void *arrays[ARRAYS];
  for (int array = 0; array < ARRAYS; array++) {
    for (int row = 0; row < 2 * MOST_ROWS && kernel->spelling == ROWS; row++)
      rows[array][row] = origins[array] + (row - MOST_ROWS) * current.ld * kernel->size;
    arrays[array] = kernel->spelling == ROWS ? (void *)&rows[array][MOST_ROWS] : origins[array];
  }
  if (setjmp(failure)) {
    out[0] = out[1] = failed_with;
    return -1;
  }
  errno = 0;
  kernel->run(current.n, current.m, current.p, current.ld, arrays, out);
  return errno;
}

// Which of two NaNs an operation passes on is for the compiler to choose.
static int differ(const char *a, const char *b, long bytes, enum element element, int size) {
  for (long at = 0; at < bytes; at += size)
    if (memcmp(a + at, b + at, size) != 0 &&
        !(element == DOUBLES && isnan(*(const double *)(a + at)) &&
          isnan(*(const double *)(b + at))) &&
        !(element == FLOATS && isnan(*(const float *)(a + at)) && isnan(*(const float *)(b + at))))
      return 1;
  return 0;
}

static char *reserve(int protection) {
  return (char *)mmap(nullptr, 2L * HALF, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + HALF;
}

// Copies from data that is kept from trial to trial, and generated as far as it is needed.
static void fill(char *origin, int array, long from, long to) {
  static char *data[ARRAYS];
  static const struct kernel *owner[ARRAYS];
  static bool has_zeros[ARRAYS];
  static long reach[ARRAYS];
  data[array] = data[array] ? data[array] : reserve(PROT_READ | PROT_WRITE);
  const long known =
      owner[array] == current.kernel && has_zeros[array] == current.has_zeros ? reach[array] : 0;
  const long wanted = labs(from) > labs(to) ? labs(from) : labs(to);
  generate(data[array], array, -wanted, -known);
  generate(data[array], array, known, wanted);
  owner[array] = current.kernel;
  has_zeros[array] = current.has_zeros;
  reach[array] = wanted > known ? wanted : known;
  memcpy(origin + from, data[array] + from, to - from);
}

static int agrees(int index, enum placement placement) {
  static char *plain[ARRAYS];
  const struct kernel *kernel = current.kernel = &reference[index];
  const long longest = 2L * (current.n + current.m + current.p) + 60 + offsets[1] / FIXED_ROW;
  const long row = kernel->spelling == FIXED ? FIXED_ROW : labs(current.ld);
  const long reach = (longest * row + longest) * kernel->size;
  const int shares = placement == OVERLAPPING ? rand() % 3 : -1;
  const long shift = (long)(rand() % 3 ? rand() % 5 : rand() % 300) * kernel->size;
  for (int array = 0; array < ARRAYS; array++) {
    plain[array] = plain[array] ? plain[array] : reserve(PROT_READ | PROT_WRITE);
    fill(plain[array], array, -reach, reach + shift);
    current.origins[array] = plain[array];
    current.lowest[array] = HALF;
    current.highest[array] = -HALF;
  }
  const int sharer = shares == 2 ? 3 : 2;
  if (shares >= 0)
    current.origins[sharer] = plain[shares] + shift;
  double expected[2];
  const int expected_errno = call(kernel, current.origins, expected);

  char *areas[ARRAYS];
  char *origins[ARRAYS];
  for (int array = 0; array < ARRAYS; array++) {
    if (shares >= 0 || current.lowest[array] > current.highest[array]) {
      current.lowest[array] = shares >= 0 ? -reach : 0;
      current.highest[array] = shares >= 0 ? reach + shift : 0;
    }
    const long bytes = current.highest[array] - current.lowest[array];
    const long pages = (bytes + PAGE - 1) / PAGE * PAGE;
    areas[array] = reserve(PROT_NONE);
    mprotect(areas[array], pages, PROT_READ | PROT_WRITE);
    origins[array] =
        areas[array] - current.lowest[array] + (placement == ENDS_AT_GUARD ? pages - bytes : 0);
    fill(origins[array], array, current.lowest[array], current.highest[array]);
    if (array < 2 && shares < 0)
      mprotect(areas[array], pages, PROT_READ);
  }
  char *passed[ARRAYS] = {origins[0], origins[1], origins[2], origins[3]};
  if (shares >= 0)
    passed[sharer] = origins[shares] + shift;
  double actual[2];
  int same = call(&optimized[index], passed, actual) == expected_errno &&
             !differ((char *)expected, (char *)actual, sizeof actual, DOUBLES, sizeof(double));
  for (int array = 0; array < ARRAYS; array++) {
    const long from = current.lowest[array];
    same &= !differ(plain[array] + from, origins[array] + from, current.highest[array] - from,
                    kernel->element, kernel->size);
    munmap(areas[array] - HALF, 2L * HALF);
  }
  return same;
}

int main(void) {
  enum { TRIALS = 12, PATIENCE_SECONDS = 300 };
  alarm(PATIENCE_SECONDS);
  for (int index = 0; reference[index].run; index++) {
    const struct kernel *kernel = &reference[index];
    const int largest = kernel->depth == 4 ? 19 : kernel->depth == 3 ? 56 : 90;
    srand(index);
    for (int trial = 0; trial < TRIALS; trial++) {
      const int least = trial < 3 ? 0 : trial < 6 ? 1 : largest / 2;
      const int spread = trial < 3 ? 3 : largest / 2;
      current.n = least + rand() % spread;
      current.m = least + rand() % spread;
      current.p = least + rand() % spread;
      current.ld = FIXED_ROW - rand() % 2;
      if (trial == 4 || trial == 7)
        current.ld = kernel->spelling == VARIABLE ? 1 + rand() % 20 : rand() % 20;
      if (trial == 5 && kernel->is_signed && kernel->spelling != VARIABLE)
        current.ld = -current.ld;
      current.has_zeros = trial >= 10;
      offsets[0] = rand() % 3;
      offsets[1] = kernel->spelling == FLAT && current.ld > 100 && rand() % 3 ? 100L * FIXED_ROW
                                                                              : rand() % 3;
      limits[0] = rand() % 2 ? 1000 : current.n + rand() % 3;
      limits[1] = limits[0] * (limits[0] == 1000 ? 1000 : current.ld) -
                  rand() % 2 * (FIXED_ROW - current.m);
      printf("k%d with %d %d %d, stride %ld\n", index, current.n, current.m, current.p, current.ld);
      fflush(stdout);
      if (!agrees(index, trial % 3))
        return puts("differs"), 1;
    }
  }
  return 0;
}
