// GCC moves the original loop into a function that it makes late, and that must stay as it is.
// { dg-do compile }
// { dg-options "-O2 -g -ftree-parallelize-loops=2 +expand +dump=expand" }

double cells[100000], weights[100000];

void weigh(void) {
  for (int i = 0; i < 100000; i++) { // { dg-optimized "" }
    const double weight = weights[i];
    cells[i] *= weight;
  }
}

// { dg-final { scan-dump-not expand {;; Function weigh._loopfn} } }
