// The matrix_product kernel, by OpenBLAS.
#include <cblas.h>

void matrix_product(int n, const double *a, const double *b, double *c) {
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, c, n);
}
