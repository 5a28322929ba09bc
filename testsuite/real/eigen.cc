// Expression templates, element by element and through Eigen's decompositions, for libraries.py.
#define EIGEN_DONT_VECTORIZE
#define NDEBUG
#include <eigen3/Eigen/Dense>

#include <cstdio>

namespace {

template <class Matrix>
void show(const Matrix &matrix) {
  std::printf("%a %a\n", static_cast<double>(matrix.sum()), static_cast<double>(matrix(1, 0)));
}

} // namespace

int main() {
  for (const int n : {3, 70}) {
    const Eigen::MatrixXd a = Eigen::MatrixXd::Random(n, n);
    const Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> rows =
        a.cast<float>();
    Eigen::MatrixXd product = Eigen::MatrixXd::Zero(n, n);
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++)
          product(i, j) += a(i, k) * a(j, k);
    show(product);
    show(rows);
    show(a.lazyProduct(product).eval());
    show((a.transpose() + 2 * product).array().abs().sqrt().eval());
    show(a.rowwise().squaredNorm().eval());
    show(product.llt().solve(a).eval());
    show(a.partialPivLu().inverse().eval());
  }
}
