// The helpers of checked.h, for `std::vector`.
#pragma once

#include "checked.h"
#include <vector>

inline std::vector<double> filled(long count) {
  double *values = numbers(count);
  std::vector<double> vector(values, values + count);
  free(values);
  return vector;
}

inline void show(const std::vector<double> &values) {
  show(values.data(), static_cast<long>(values.size() * sizeof(double)));
}
