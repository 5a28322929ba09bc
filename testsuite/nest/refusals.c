// Each nest that is left alone says why, and the good part of one is still taken.
// { dg-do compile }
// { dg-options "-O2" }
void log_row(int row);

void calls(int n, double a[n][n], double b[n][n], double c[n][n]) {
  for (int t = 0; t < n; t++) { // { dg-missed "the call to 'log_row' on line 8 may write memory" }
    log_row(t);
    for (int i = 0; i < n; i++) // { dg-optimized "register tile" }
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++)
          c[i][j] += a[i][k] * b[k][j];
  }
}

void leaves_early(int n, double a[n][n]) {
  for (int i = 0; i < n; i++) // { dg-missed "the loop on line 18 has an early exit" }
    for (int j = 0; j < n; j++) {
      if (a[j][i] < 0)
        break;
      a[j][i] = 1;
    }
}

void indirect(int n, double *a, const int *where) {
  for (int i = 0; i < n; i++) // { dg-missed "the address on line 28 is not linear" }
    for (int j = 0; j < n; j++)
      a[where[j] + i] += 1;
}

void is_volatile(int n, volatile double *a) {
  for (int i = 0; i < n; i++) // { dg-missed "volatile access, asm or jump on line 34" }
    for (int j = 0; j < n; j++)
      a[j * n + i] = 1;
}

double one_long_sum(int n, double a[n][n]) {
  double sum = 0;
  for (int i = 0; i < n; i++) // { dg-missed "no order that its dependences allow" }
    for (int j = 0; j < n; j++)
      sum += a[j][i];
  return sum;
}

void tiny(double a[6][6], double b[6][6], double c[6][6]) {
#pragma GCC unroll 1
  for (int i = 0; i < 6; i++) // { dg-missed "(too small|clearly faster)" }
#pragma GCC unroll 1
    for (int j = 0; j < 6; j++)
#pragma GCC unroll 1
      for (int k = 0; k < 6; k++)
        c[i][j] += a[i][k] * b[k][j];
}

void unset_bound(int n, double *a) {
  int rows;
  for (int j = 0; j < n; j++)      // { dg-missed "'rows' is never given a value" }
    for (int i = 0; i < rows; i++) // NOLINT(clang-analyzer-core.UndefinedBinaryOperatorResult)
      a[i * n + j] = 1;
}
