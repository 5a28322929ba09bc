// Over the limit, on overflow and without memory the original loops run. Nothing leaks, and errno
// stays.
// { dg-do run }
// { dg-options "-O1 +expand +expand-limit=1M -Wl,--wrap=calloc,--wrap=free" }
#include <errno.h>
#include <stddef.h>
#include <stdlib.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
void *__real_calloc(size_t count, size_t size);
void __real_free(void *block);
static volatile int asked, live, is_out_of_memory;

__attribute__((no_ssaopt)) void *__wrap_calloc(size_t count, size_t size) {
  asked = asked + 1;
  live = live + !is_out_of_memory;
  errno = ENOMEM;
  return is_out_of_memory ? NULL : __real_calloc(count, size);
}

__attribute__((no_ssaopt)) void __wrap_free(void *block) {
  live = live - 1;
  __real_free(block);
}
// NOLINTEND(bugprone-reserved-identifier)

// Its box has n * n * n cells, though only a diagonal band is used.
__attribute__((noipa)) static unsigned band(long n) {
  unsigned hash = 1;
  for (long i = 0; i < n; i++) // { dg-optimized "expanded 'hash.i.'" }
    for (long j = i; j < i + 30; j++)
      for (long k = j; k < j + 20; k++)
        hash = hash * 3 + 1;
  return hash;
}

__attribute__((no_ssaopt)) static void expect(long n, int allocations) {
  unsigned hash = 1;
  for (long i = 0; i < 600 * n; i++)
    hash = hash * 3 + 1;
  asked = errno = 0;
  if (band(n) != hash || asked != allocations || live != 0 || errno != 0)
    abort();
}

int main(void) {
  expect(10, 1);
  expect(100, 0);
  expect(1400000, 0);
  is_out_of_memory = 1;
  expect(10, 1);
  return 0;
}
