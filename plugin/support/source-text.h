// GIMPLE in the user's terms, for remarks and dumps.
#pragma once

#include "ssaopt/gcc.h"

namespace ssaopt {

/// `node` as GCC's dumps print it.
std::string dump_text(tree node);

/// The name of the source variable that `node` is or is a version of; empty if there is none.
std::string source_name(tree node);

/// "line 12", or "an unknown line".
std::string line_of(location_t location);
std::string line_of(const gimple *stmt);

/// A constant, or a variable's name if it has one.
std::string value_text(tree value);

/// "+" or "<<", or for an operation without a symbol, a name such as "min".
std::string operator_name(tree_code code);

std::string callee_name(const gcall *call);

/// "the call to 'f'", or "the indirect call".
std::string describe_call(const gcall *call);

/// The test that ends `block`, or else its first statement. For a loop's header this is the `for`
/// or `while`, as near as the statements tell it.
location_t location_of(basic_block block);

std::string quoted(std::string_view text);
std::string join(const std::vector<std::string> &parts, std::string_view separator);

} // namespace ssaopt
