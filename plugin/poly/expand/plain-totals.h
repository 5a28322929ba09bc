// Takes the conditions out of the way from a scalar total's old value to its new one, so that
// vector lanes can each keep a part of it:
//
//     if (c) count++;                      count += c ? 1 : 0;
//     if (c && x > best) best = x;   =>    best = max(best, c ? x : INT_MIN);
//     if (c) changed = 1;                  changed |= c ? 1 : 0;
//
// The last needs every value that the nest gives the flag to be on one side of the new one.
#pragma once

#include "poly/model/nest.h"

namespace ssaopt::poly {

/// Leaves each such total in a form that totals.h recognises.
void make_totals_plain(Nest &nest);

} // namespace ssaopt::poly
