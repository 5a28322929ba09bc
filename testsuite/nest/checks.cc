// Checked subscripts: the new loops run when no check fails, and the original ones fail as before.
// { dg-do run }
// { dg-each {-O2} {-O3 -march=native -D_GLIBCXX_ASSERTIONS -g} }
// { dg-options "-std=c++23 -ffp-contract=off +log-paths" }
#include "vectors.h"
#include <cassert>
#include <cmath>
#include <ranges>
#include <stdexcept>
#include <vector>

using Row = std::vector<double>;
using Rows = std::vector<Row>;

class Matrix {
public:
  Matrix(size_t height, Row cells) : rows(height), cells_(std::move(cells)) {}

  double &at(size_t i, size_t j) {
    if (i >= rows || j >= rows)
      throw std::out_of_range("no such cell");
    assert(!cells_.empty());
    return cells_[i * rows + j];
  }

  size_t rows;

private:
  Row cells_;
};

KERNEL void flat(int n, Row &c, const Row &a, const Row &b) {
  for (int i = 0; i < n; i++) // { dg-optimized "register tile" }
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a.at(i * n + k) * b.at(k * n + j);
      c.at(i * n + j) = sum;
    }
}

KERNEL void nested(Rows &c, const Rows &a, const Rows &b) {
  for (size_t i = 0; i < a.size(); i++) // { dg-optimized "register tile" }
    for (size_t j = 0; j < b.at(0).size(); j++)
      for (size_t k = 0; k < b.size(); k++)
        c.at(i).at(j) += a[i].at(k) * b.at(k).at(j);
}

// The first loads in the source's order come after the first checks in time.
KERNEL void cholesky(size_t n, Matrix &a) {
  for (size_t i = 0; i < n; i++) { // { dg-optimized "register tile" }
    for (size_t j = 0; j < i; j++) {
      for (size_t k = 0; k < j; k++)
        a.at(i, j) -= a.at(i, k) * a.at(j, k);
      a.at(i, j) /= a.at(j, j);
    }
    for (size_t k = 0; k < i; k++)
      a.at(i, i) -= a.at(i, k) * a.at(i, k);
    a.at(i, i) = std::sqrt(a.at(i, i));
  }
}

KERNEL void of_data(int n, Row &sums, const Row &a) {
  for (int i = 0; i < n; i++) // { dg-missed "the check on line 67 depends on data" }
    for (int j = 0; j < n; j++) {
      sums.data()[i] += a.data()[j * n + i];
      assert(sums.data()[i] > 0);
    }
}

static void attempt(const auto &work) try {
  work();
  puts("passed");
} catch (const std::out_of_range &error) {
  puts(error.what());
}

int main() {
  constexpr int n = 100;
  for (int fault = 0; fault < 7; fault++) {
    Row c = filled(n * n - (fault == 1));
    const Row a = filled(n * n - (fault == 2));
    const Row b = filled(fault == 3 ? 0 : n * n);
    attempt([&] { flat(n, c, a, b); });
    show(c);

    Rows product(n - (fault == 1), filled(n));
    Rows left(n, filled(n - (fault == 2)));
    Rows right(fault == 3 ? 0 : n, filled(n));
    if (fault > 3)
      (fault == 4 ? product : fault == 5 ? left : right)[n / 2].pop_back();
    attempt([&] { nested(product, left, right); });
    show(product | std::views::join | std::ranges::to<Row>());

    Matrix square(n, filled(n * n));
    for (size_t i = 0; i < n; i++)
      square.at(i, i) += 2 * n;
    attempt([&] { cholesky(n + (fault == 1), square); });
    show(&square.at(0, 0), sizeof(double) * n * n);
  }
  Row sums(n);
  of_data(n, sums, filled(n * n));
  show(sums);
}

// { dg-final { same-as-plain } }
// { dg-final { scan-paths 3 "the new loops ran" } }
