// { dg-do run }
// { dg-each {-O0} {-O2} }
// { dg-options "+trace" }
#include <string.h>

struct pair {
  int x, y;
};
union word {
  int whole;
  short halves[2];
};
int g, other;
void opaque(void) {}

int branches(int c, int n) {
  if (c)
    g = n + 1;
  else
    g = 7;
  other = 3;
  return g * 2;
}

int classes(struct pair *p, struct pair *q, union word *w, int *any) {
  int sum = g;
  *p = *q;
  sum += p->y;
  w->halves[1] = 1;
  sum += w->whole;
  memset(any, 0, 40);
  sum += any[3];
  opaque();
  return sum + other;
}

int moving(int *p, int n) {
  int s = 0;
  p[0] = 5;
  do {
    s += p[0];
    p[1] = s;
    p++;
  } while (--n);
  return s;
}

void never_again(int *a, int n) {
  for (long i = 0; i < n; i++)
    a[i] = a[i] + 1;
}

int main(void) {
  int cells[10] = {0};
  return branches(1, 2) != 6 || moving(cells, 3) != 20;
}
// { dg-final { scan-dump trace {line 22: load g\n +exact, line 18: g\n +exact, line 20: g\n} } }
// { dg-final { scan-dump trace {where \$1 = n \+ 1\n(.*\n)*.*return one_of\(\$1, 7\) \* 2} } }
// { dg-final { scan-dump trace {line 26: load g\n +live on entry\n} } }
// { dg-final { scan-dump trace {load p->y\n +covering, line 27: \*p\n} } }
// { dg-final { scan-dump trace {load w->whole\n +partial, line 29: w->halves\[1\]\n} } }
// { dg-final { scan-dump trace {load any\[3\]\n +covering, line 31: the call to 'memset'\n} } }
// { dg-final { scan-dump trace {load other\n +possible, line 33: the call to 'opaque'\n} } }
// { dg-final { scan-dump trace {line 41: load .*\n +exact, line 39: .*\n +exact, line 42: } } }
// { dg-final { scan-dump trace {line 50: load a\[.*\]\n +live on entry\n(?! +poss)} } }
