// { dg-do run }
// { dg-each {-O1 -fno-tree-fre -fno-tree-pre -fno-tree-dominator-opts -fno-tree-sra -fno-tree-cselim} }
// { dg-options "+forward" }
#include <string.h>

#define TEST __attribute__((noipa)) static
struct triple {
  int x, y, z;
};

TEST int joined(int *p, int c) {
  if (c)
    p[1] = c, p[3] = c;
  else
    p[1] = 9;
  p[2] = 0;
  return p[1]; // { dg-optimized "what 2 definitions stored" }
}

TEST int moving(int *p, int n) {
  int sum = 0;
  p[0] = 5;
  do {
    sum += p[0]; // { dg-optimized "what 2 definitions stored" }
    p[1] = sum;
    p++;
  } while (--n);
  return sum;
}

TEST int filled(struct triple *t) {
  memset(t, 1, 40 * sizeof *t);
  return t[7].y; // { dg-optimized "what 1 definition stored" }
}

TEST int copied(struct triple *restrict to, struct triple *restrict from, int v) {
  from->z = v;
  *to = *from;
  from->z = 0;
  return to->z; // { dg-optimized "what 1 definition stored" }
}

TEST int covered(unsigned *p, unsigned v) {
  *p = v;
  return ((unsigned char *)p)[1]; // { dg-optimized "what 1 definition stored" }
}

int main(void) {
  int cells[8];
  struct triple triples[40];
  unsigned word = 0;
  const unsigned pattern = 0x01020304;
  return joined(cells, 3) != 3 || joined(cells, 0) != 9 || moving(cells, 4) != 40 ||
         filled(triples) != 0x01010101 || copied(triples, triples + 1, 6) != 6 ||
         covered(&word, pattern) != ((const unsigned char *)&pattern)[1];
}
