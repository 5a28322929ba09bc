// The functions that cases.cc edits.
#include <setjmp.h>

static int total;
static jmp_buf resume;
static const int read_only = 4;

static void opaque(void) {
  total += 0;
}

static void simplifies(int c, int n) {
  if (c)
    total = 1;
  n += c;
  do
    total = 2;
  while (--n);
}

static int misuse(void) {
  total = total + 1;
  return setjmp(resume);
}

static int disjoint(int *p, const int *q) {
  return *q + (p == q);
}

static void promote_sometimes(int n, int *p) {
  do
    if (*p < n)
      *p += n;
  while (--n);
}

static void promote_unsafe(int n, int *p) {
  for (int i = 0; i < n; i++)
    *p += i;
}

static void promote_across_call(int n) {
  for (int i = 0; i < n; i++) {
    total += i;
    opaque();
  }
}

int main(void) {
  int a = 0;
  int b = 5;
  simplifies(1, 2);
  misuse();
  promote_sometimes(4, &a);
  promote_sometimes(3, (int *)&read_only);
  promote_unsafe(0, nullptr);
  promote_across_call(3);
  return a != 4 || total != 6 || disjoint(&a, &b) != 5 || a != 1;
}
