#include "passes/pass.h"
namespace ssaopt {
unsigned run_nest(Settings &) {
  return 0;
}
} // namespace ssaopt
