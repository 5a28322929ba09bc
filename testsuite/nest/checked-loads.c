/* The guard loads nothing that a check in the source keeps it from loading. */
/* { dg-do run } */
/* { dg-each {-O2} {-O3 -march=native} } */
/* { dg-options "-ffp-contract=off +force +log-paths" } */
#include "checked.h"
#include <setjmp.h>
#include <sys/mman.h>

struct grid {
  long stride;
  double *cells;
};

struct row {
  double *start, *end;
};

static jmp_buf failure;

[[noreturn]] KERNEL void fail(long value) {
  printf("failed with %ld\n", value);
  longjmp(failure, 1);
}

#define CHECK(test, value) ((test) ? (void)0 : fail(value))

KERNEL void before(long n, double *out, const struct grid *grids, const long *count, long which) {
  for (long i = 0; i < n; i++) /* { dg-optimized "" } */
    for (long j = 0; j < n; j++) {
      CHECK(which + i * n < *count + n * n, i + j);
      out[i] += grids[which].cells[j * grids[which].stride + i];
    }
}

/* The check comes later in the text, but earlier in time. */
KERNEL void after(long n, double *out, const struct grid *grid, const long *is_valid) {
  for (long i = 0; i < n; i++) { /* { dg-optimized "" } */
    for (long j = 0; j < i; j++)
      out[i] += grid->cells[j * grid->stride + i];
    CHECK(*is_valid != 0, i);
  }
}

KERNEL void divides(long n, double *out, const double *in, const long *parts) {
  for (long i = 0; i < n; i++) { /* { dg-optimized "" } */
    CHECK(*parts > 0, i);
    for (long j = 0; j < n / *parts; j++)
      out[i] += in[j * n + i];
  }
}

/* Only an empty row tells where the table ends. */
KERNEL void until_empty(long n, double *out, const struct row *rows) {
  for (long i = 0; i < n; i++) /* { dg-missed "may guard a size or pointer" } */
    for (long j = 0; j < n; j++) {
      CHECK(j < rows[i].end - rows[i].start, j);
      out[i] += rows[i].start[j];
    }
}

int main(void) {
  enum { N = 40, PAGE = 65536 };
  char *forbidden = mmap(nullptr, 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(forbidden, PAGE, PROT_READ | PROT_WRITE);
  forbidden += PAGE;
  static double out[N];
  double *cells = numbers(N * N);
  struct grid *last = (struct grid *)forbidden - 1;
  for (volatile long passes = 0; passes < 2; passes++) {
    *last = (struct grid){N, cells};
    if (!setjmp(failure))
      before(N, out, last, &(long){passes ? 1 : 1 - N * N}, !passes);
    if (!setjmp(failure))
      after(N, out, last + !passes, &(long){passes});
    if (!setjmp(failure))
      divides(N, out, cells, &(long){2 * passes});
    show(out, sizeof out);
  }
  struct row *rows = (struct row *)forbidden - 2;
  rows[0] = (struct row){cells, cells + N};
  rows[1] = (struct row){cells, cells};
  if (!setjmp(failure))
    until_empty(N, out, rows);
  show(out, sizeof out);
  free(cells);
}

/* { dg-final { same-as-plain } } */
/* { dg-final { new-loops-ran } } */
