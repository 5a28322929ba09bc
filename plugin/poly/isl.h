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
#include <isl/options.h>
#include <isl/schedule.h>
#include <isl/schedule_node.h>
#include <isl/space.h>
#include <isl/val_gmp.h>

#include "ssaopt/gcc.h"
