// The guard loads `a[0]` through one load of `tables->a`, and watches it through another.
// { dg-do run }
// { dg-each {-O1 +expand +no-nest} {-O2 -fno-strict-aliasing +force} }

struct Tables {
  unsigned **a;
  unsigned *sums;
};

__attribute__((noipa)) static unsigned add_rows(long n, long m, const struct Tables *tables) {
  unsigned total = 0;
  for (long i = 0; i < n; i++) { // { dg-optimized "" }
    for (long j = 0; j < m; j++)
      total += tables->a[0][j];
    for (long j = 0; j < m; j++)
      tables->sums[i * m + j] += tables->a[0][j];
  }
  return total;
}

int main(void) {
  unsigned row[] = {1, 2, 3};
  unsigned *rows[] = {row};
  unsigned sums[6] = {0};
  const struct Tables tables = {rows, sums};
  return add_rows(2, 3, &tables) != 12 || sums[5] != 3;
}
