// Each PHI is indexed by the iteration that reads it; the 6 is copied in, and the last value out.
// { dg-do run }
// { dg-each {-O1} {-O2 -g} }
// { dg-options "+expand +no-nest +dump=expand" }
__attribute__((noipa)) static double sums(int n, int m, double *b) {
  double t = 6;
  for (int i = 0; i < n; i++) { // { dg-optimized "expanded 't.i.', 't.i..j.', " }
    for (int j = 0; j < m; j++)
      t = t * 0.5 + 2 * j;
    b[i] = t;
  }
  return t;
}

int main(void) {
  double b[3] = {0};
  return sums(3, 2, b) != 2.71875 || b[0] != 3.5 || b[1] != 2.875 || b[2] != 2.71875 ||
         sums(0, 2, b) != 6 || sums(2, 0, b) != 6 || b[1] != 6;
}
// { dg-final { scan-dump expand {write .* S0\[\] -> t_0\[\] } } }
// { dg-final { scan-dump expand {write .* S0\[\] -> t_0\[0\] } } }
// { dg-final { scan-dump expand {write .*\[i0\] -> t_1\[i0, 0\] } } }
// { dg-final { scan-dump expand {write .*\[i0, i1\] -> t_1\[i0, 1 \+ i1\] } } }
// { dg-final { scan-dump expand {write .*\[i0, i1\] -> t_3\[i0\] } } }
// { dg-final { scan-dump expand {write .*\[i0\] -> t_0\[1 \+ i0\] } } }
// { dg-final { scan-dump expand {^removed dependence } } }
// { dg-final { scan-dump expand {^t_bytes_\d+ = .*max\(m \+ 1, 0\) \* 8} } }
