// Loops left by an exception, by longjmp and by exit, from a callee.
// { dg-do run }
// { dg-each {-O0} {-O2} }
// { dg-options "+count" }
#include <csetjmp>
#include <cstdlib>

static std::jmp_buf resume;
struct Cleanup {
  ~Cleanup() { cleaned++; }
  static inline int cleaned = 0;
};

static void leave_if(bool now, int how) {
  if (now && how == 0)
    throw 1;
  if (now && how == 1)
    std::longjmp(resume, 1);
  if (now)
    std::exit(Cleanup::cleaned != 4);
}

static void nest(int how) {
  for (int i = 0; i < 10; i++)
    for (int j = 0; j < 7; j++)
      leave_if(i == 2 && j == how, how);
}

int main() {
  try {
    for (int i = 0; i < 10; i++) {
      const Cleanup cleanup;
      if (i == 3)
        nest(0);
    }
  } catch (int) { // As expected.
  }
  if (!setjmp(resume))
    nest(1);
  nest(2);
  return 1;
}
// { dg-final { scan-file ssaopt.counts {:24\tnest\t3\t9\t3$} } }
// { dg-final { scan-file ssaopt.counts {:25\tnest\t9\t48\t7$} } }
// { dg-final { scan-file ssaopt.counts {:31\tmain\t1\t4\t4$} } }
