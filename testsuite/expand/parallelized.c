// GCC moves the original loop into a function that it makes late, with no debug information.
// { dg-do compile }
// { dg-options "-O2 -g -ftree-parallelize-loops=2 +expand" }

double cells[100000];

void halve(void) {
  for (int i = 0; i < 100000; i++) // { dg-optimized "" }
    cells[i] /= 2;
}
