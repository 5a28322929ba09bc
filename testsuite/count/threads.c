// { dg-do run }
// { dg-options "-O2 -pthread +count" }
#include <pthread.h>

static void *work(void *length) {
  for (int round = 0; round < 50000; round++)
    for (volatile long i = 0; i < *(long *)length; i++)
      __asm__ volatile("");
  return nullptr;
}

int main(void) {
  pthread_t threads[4];
  long lengths[4] = {1, 2, 3, 4};
  for (int t = 0; t < 4; t++)
    pthread_create(&threads[t], nullptr, work, &lengths[t]);
  for (int t = 0; t < 4; t++)
    pthread_join(threads[t], nullptr);
  return 0;
}
// { dg-final { scan-file ssaopt.counts {:6\twork\t4\t200000\t50000$} } }
// { dg-final { scan-file ssaopt.counts {:7\twork\t200000\t500000\t4$} } }
