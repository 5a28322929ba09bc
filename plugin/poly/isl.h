// isl's C++ types, and the parts of its C interface that they leave out. Every file under poly/
// includes this first, as isl's headers must come before GCC's.
#pragma once

#include <isl/aff.h>
#include <isl/ast.h>
#include <isl/ast_build.h>
#include <isl/constraint.h>
#include <isl/cpp.h>
#include <isl/ilp.h>
#include <isl/local_space.h>
#include <isl/mat.h>
#include <isl/options.h>
#include <isl/space.h>

#include "ssaopt/gcc.h"
#include "ssaopt/refusal.h"

namespace ssaopt::poly {

/// Ends the work on a nest. Caught before it can reach GCC, and before any code has changed.
[[noreturn]] inline void refuse(Reason reason, std::string message) {
  throw Refusal{reason, std::move(message)};
}

/// An isl context whose failures, a spent budget among them, are exceptions.
class IslContext {
public:
  IslContext();
  isl::ctx get() const { return context_.get(); }

  /// Starts a phase that may take this many of isl's operations.
  void allow(unsigned long operations) const;

private:
  std::unique_ptr<isl_ctx, void (*)(isl_ctx *)> context_;
};

isl::val value_of(isl::ctx context, std::int64_t number);

/// Refuses a number that is no integer, or too large to compute with safely.
std::int64_t integer_of(const isl::val &value);

/// All points of `dimensions` unnamed dimensions.
isl::set universe(isl::ctx context, unsigned dimensions);
isl::set add_dimensions(const isl::set &set, unsigned count);

/// `set` over its first `count` dimensions, unnamed.
isl::set first_dimensions(const isl::set &set, unsigned count);
isl::set named(const isl::set &set, const isl::id &name);

// Functions on all points of a set's space.
isl::pw_aff constant_on(const isl::set &domain, std::int64_t number);
isl::pw_aff dimension_on(const isl::set &domain, unsigned dimension);
isl::pw_aff parameter_on(const isl::set &domain, const isl::id &parameter);

/// From `domain` to the unnamed tuple of the `values`.
isl::map tuple_of(const isl::set &domain, const std::vector<isl::pw_aff> &values);

/// The one-dimensional set of the values that `set` takes in one dimension.
isl::set values_of(const isl::set &set, unsigned dimension);

/// To the tuple of `first`'s dimensions and then `second`'s.
isl::map concatenated(const isl::map &first, const isl::map &second);

/// The pairs whose source is equal to, less or greater than their target in one dimension.
isl::map where_equal(const isl::map &pairs, unsigned dimension);
isl::map where_less(const isl::map &pairs, unsigned dimension);
isl::map where_greater(const isl::map &pairs, unsigned dimension);

/// `set`, or a little more, without its divisions.
isl::set without_divisions(const isl::set &set);

/// One piece that holds the set, bounded by shifts of its own constraints, without divisions.
isl::basic_set simple_hull(const isl::set &set);

/// Whether the values of one dimension go with any of the others'.
bool is_unlinked(const isl::set &set, unsigned dimension);

/// Both a lower and an upper bound of a dimension hold this small multiple of an earlier one.
struct Drift {
  unsigned leader;
  std::int64_t factor;

  /// The values of a dimension, less that multiple.
  isl::set offsets(const isl::set &set, unsigned dimension) const;
};
std::optional<Drift> drift_of(const isl::set &set, unsigned dimension);

/// Whether it is one piece, without divisions.
bool is_convex(const isl::set &set);

std::vector<isl::basic_set> pieces_of(const isl::set &set);
std::vector<isl::id> parameters_of(const isl::set &set);

template <class Object>
std::string text_of(const Object &object) {
  std::ostringstream stream;
  stream << object;
  return stream.str();
}

} // namespace ssaopt::poly
