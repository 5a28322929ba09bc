// { dg-do run }
// { dg-each {-O0} {-O2} {-O3 -g} {-O2 -flto} }
// { dg-options "+count" }
volatile int sink;

static int find(int wanted) {
  for (int i = 0; i < 100; i++)
    if (i == wanted)
      return i;
  return -1;
}

int main(void) {
  for (int i = 0; i < 5; i++)
    for (int j = 0; j < i; j++)
      sink++;
  int k = 0;
  while (k < 9) {
    if (k++ % 2)
      continue;
    sink++;
  }
  do
    sink++;
  while (--k > 2);
  if (sink < 0)
    while (sink < 0)
      sink++;
  return find(3) + find(200) + find(0) != 2 || sink != 22;
}
// { dg-final { scan-file ssaopt.counts {^loop\tfunction\tentries\titerations\tlongest$} } }
// { dg-final { scan-file ssaopt.counts {shapes.c:7\tfind\t3\t105\t100$} } }
// { dg-final { scan-file ssaopt.counts {shapes.c:14\tmain\t1\t5\t5$} } }
// { dg-final { scan-file ssaopt.counts {shapes.c:15\tmain\t5\t10\t4$} } }
// { dg-final { scan-file ssaopt.counts {shapes.c:18\tmain\t1\t9\t9$} } }
// { dg-final { scan-file ssaopt.counts {shapes.c:25\tmain\t1\t7\t7$} } }
// { dg-final { scan-file ssaopt.counts {shapes.c:27\tmain\t0\t0\t0$} } }
