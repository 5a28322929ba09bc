/* Words that hold several pixels are read in order, so the loops must not change places. */
/* { dg-do run } */
/* { dg-each {-O2} {-O3 -march=native} } */
/* { dg-options "+log-paths +dump=nest" } */
#include "checked.h"

KERNEL void unpack(int n, const unsigned (*words)[n], unsigned char (*pixels)[n]) {
  for (int i = 0; i < n; i++) /* { dg-optimized "jammed 'i'" } */
    for (int j = 0; j < n; j++)
      pixels[i][j] = words[i][j / 8] >> j % 8 * 4 & 15;
}

int main(void) {
  enum { N = 301 };
  static unsigned words[N][N];
  static unsigned char pixels[N][N];
  for (unsigned i = 0; i < N * N; i++)
    words[i / N][i % N] = i * 2654435761U;
  unpack(N, words, pixels);
  show(pixels, sizeof pixels);
}

/* { dg-final { same-as-plain } } */
/* { dg-final { new-loops-ran } } */
/* { dg-final { scan-dump-not nest "interchanged" } } */
