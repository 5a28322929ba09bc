// Loads that look forwardable, and stores and loads that look hoistable, but are not.
// { dg-do run }
// { dg-each {-O1 -fno-tree-fre -fno-tree-pre -fno-code-hoisting} {-O2 -fno-strict-aliasing} {-O3} }
// { dg-options "+forward +hoist +force +trace -Wno-scalar-storage-order" }
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#define TEST __attribute__((noipa)) static
static int global;
static jmp_buf resume;

TEST void bump(void) {
  global += 10;
}
TEST void leave_if(int c) {
  if (c)
    longjmp(resume, 1);
}

TEST int changes_target(int *p, int *q, int n) {
  int sum = 0;
  *p = 1;
  for (int i = 0; i < n; i++) {
    sum += *p;
    *p = 100;
    int *swap = p;
    p = q;
    q = swap;
  }
  return sum;
}

TEST int call_on_back_edge(int n) {
  int sum = 0;
  global = 1;
  for (int i = 0; i < n; i++) {
    sum += global;
    bump();
  }
  return sum;
}

union word {
  unsigned whole;
  unsigned short halves[2];
  float real;
  struct {
    unsigned low : 3;
    int middle : 9;
  } bits;
};

TEST unsigned overlaps(union word *w, int v) {
  w->whole = 0x3f801234;
  const int real = (int)w->real;
  w->halves[1] = (unsigned short)v;
  const unsigned whole = w->whole;
  w->bits.middle = -v;
  ((char *)w)[0] ^= 1;
  return real + whole + w->bits.middle + w->bits.low;
}

struct __attribute__((scalar_storage_order("big-endian"))) reversed {
  unsigned value;
};

TEST unsigned reversed_order(void *p, unsigned v) {
  ((struct reversed *)p)->value = v;
  unsigned char first = 0;
  memcpy(&first, p, 1);
  return first + ((struct reversed *)p)->value;
}

TEST int moved(int *p) {
  p[0] = 1;
  p[1] = 2;
  p[2] = 3;
  memmove(p + 1, p, 40);
  return p[2];
}

TEST int behind_barriers(int *p, volatile int *v) {
  *p = 1;
  __asm__ volatile("" : : "r"(p) : "memory");
  int sum = *p;
  *v = 2;
  sum += *v;
  __atomic_fetch_add(p, 5, __ATOMIC_SEQ_CST);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  return sum + *p;
}

TEST void store_after_call(int c) {
  if (c > 1) {
    leave_if(c == 2);
    global = 7;
  } else {
    global = 7;
    bump();
  }
}

TEST int load_after_test(const int *p, int c) {
  if (c)
    return p ? *p : 1;
  return p ? *p + 1 : 2;
}

int main(void) {
  int cells[16] = {0};
  union word w;
  printf("%d %d %u %u\n", changes_target(cells, cells + 1, 3), call_on_back_edge(3),
         overlaps(&w, 77), reversed_order(cells, 0x01020304));
  printf("%d ", moved(cells));
  printf("%d\n", behind_barriers(cells, cells));
  global = 0;
  if (!setjmp(resume))
    store_after_call(2);
  printf("%d %d %d\n", global, load_after_test(nullptr, 0), load_after_test(nullptr, 1));
  return 0;
}
// { dg-final { same-as-plain } }
