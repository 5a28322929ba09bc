#include <stdio.h>

static char composite[100];

void report(const char *function, long stores) {
  printf("%s: %ld stores\n", function, stores);
}

int main(void) {
  for (int i = 2; i < 10; i++)
    for (int j = i * i; !composite[i] && j < 100; j += i)
      composite[j] = 1;
  return 0;
}
