// Vectors that are swapped, copied whole, or asked for the length of each row.
// { dg-do run }
// { dg-each {-O2 +force} {-O3 -march=native -g +force} }
// { dg-options "-ffp-contract=off -fno-math-errno +log-paths" }
#include "vectors.h"
#include <algorithm>
#include <cmath>
#include <vector>

using Vector = std::vector<double>;
using Matrix = std::vector<Vector>;

KERNEL void by_swapping(int n, Vector &u, Vector &v) {
  for (int t = 0; t < n % 16; t++) { // { dg-optimized "" }
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i * n + j] = (u[i * n + j - 1] + u[i * n + j + 1] + u[(i - 1) * n + j]) / 3;
    u.swap(v);
  }
}

KERNEL void by_copying(int n, Vector &u, Vector &v) {
  for (int t = 0; t < n % 16; t++) { // { dg-optimized "time tiles" }
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i * n + j] = (u[i * n + j - 1] + u[i * n + j + 1] + u[(i - 1) * n + j]) / 3;
    std::copy(v.begin(), v.end(), u.begin());
  }
}

struct Waves {
  double *before;
  double *now;
  double *next;
};

KERNEL void by_two_swaps(int n, Waves *waves) {
  for (int t = 0; t < n % 29; t++) { // { dg-optimized "" }
    for (int i = 1; i < n - 1; i++)
      waves->next[i] = (waves->now[i - 1] + waves->now[i + 1]) / 2 - waves->before[i] / 8;
    std::swap(waves->before, waves->now);
    std::swap(waves->now, waves->next);
  }
}

KERNEL void swapping_sometimes(int n, Waves *waves) {
  for (int t = 0; t < 11; t++) { // { dg-missed "not linear" }
    for (int i = 1; i < n - 1; i++)
      waves->next[i] = (waves->now[i - 1] + waves->now[i + 1]) / 2;
    if (waves->next[2] < 1)
      std::swap(waves->now, waves->next);
  }
}

KERNEL void distances(const Matrix &points, Matrix &out) {
  for (size_t i = 0; i < points.size(); i++) // { dg-optimized "register tile" }
    for (size_t j = 0; j < points.size(); j++) {
      double sum = 0;
      for (size_t k = 0; k < points[i].size(); k++)
        sum += std::pow(points[i][k] - points[j][k], 2);
      out[i][j] = sum;
    }
}

KERNEL void row_sums(const Matrix &rows, double *sums) {
  for (const Vector &row : rows) { // { dg-optimized "register tile" }
    double sum = 0;
    for (const double value : row)
      sum += value;
    *sums++ = sum;
  }
}

int main() {
  for (const int n : {2, 70, 900}) {
    const long cells = static_cast<long>(n) * n;
    Vector u = filled(cells);
    Vector v = filled(cells);
    Vector w = filled(cells);
    by_swapping(n, u, v);
    by_swapping(n, u, u);
    by_copying(n, u, v);
    Waves waves{u.data(), v.data(), w.data()};
    by_two_swaps(n * n, &waves);
    swapping_sometimes(n * n, &waves);
    show(waves.now, cells * static_cast<long>(sizeof(double)));
    u.push_back(1);
    v.push_back(2);
    by_copying(n, u, v);
    for (const Vector *values : {&u, &v, &w})
      show(*values);
  }
  Matrix points;
  Matrix out(150, Vector(150));
  row_sums(points, nullptr);
  while (points.size() < out.size())
    points.push_back(filled(100));
  distances(points, out);
  row_sums(points, out[0].data());
  points.back().pop_back();
  row_sums(points, out[1].data());
  for (const Vector &row : out)
    show(row);
}

// { dg-final { same-as-plain } }
// { dg-final { new-loops-ran } }
// { dg-final { scan-paths 1 "its rows differ in length" } }
// { dg-final { scan-paths 1 "a run ends inside a row" } }
