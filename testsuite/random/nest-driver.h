// What the generated nests and their driver share. The nests are compiled twice: with PROBE as
// the reference, which also records the bytes that it touches, and with the plugin.
#pragma once

enum element { DOUBLES, FLOATS, INTEGERS, FLAGS };
enum spelling { FLAT, VARIABLE, FIXED, ROWS };
enum { FIXED_ROW = 200, ARRAYS = 4 };

struct kernel {
  void (*run)(int n, int m, int p, long ld, void **arrays, double *out);
  enum element element;
  int size;
  enum spelling spelling;
  int depth;
  int is_signed;
};

extern const struct kernel reference[], optimized[];

/// Into one array, as into a workspace. They may or may not keep its parts apart.
extern long offsets[2];

/// For the nests' checks, of a subscript and of a flat one. They often fail.
extern long limits[2];

/// These end a run. Only `fail` keeps its value, as the order of two checks in a statement is open.
[[noreturn]] void fail(double value);
[[noreturn]] void stop(long place);

void *probe(int array, const void *address);

#ifdef PROBE
#define TABLE reference
// Neighbours may have swapped their pointers.
#define ARRAY_OF(array) ((#array[0] - 'a') ^ ((void *)(array) != arrays[#array[0] - 'a']))
#define AT(array, element) (*(T *)probe(ARRAY_OF(array), &(element)))
#define CLEAR(first, count)                                                                        \
  for (int cleared = 0; cleared < (int)(count); cleared++)                                         \
  *(T *)probe(ARRAY_OF(c), &(first) + cleared) = 0
#define COPY(array, first, other, source, count)                                                   \
  for (long copied = 0; copied < (long)(count); copied++)                                          \
    probe(ARRAY_OF(array), &(first) + copied), probe(ARRAY_OF(other), &(source) + copied);         \
  __builtin_memmove(&(first), &(source), (count) * sizeof(T))
#else
#define TABLE optimized
#define AT(array, element) element
#define CLEAR(first, count) __builtin_memset(&(first), 0, (count) * sizeof(T))
#define COPY(array, first, other, source, count)                                                   \
  __builtin_memmove(&(first), &(source), (count) * sizeof(T))
#endif
