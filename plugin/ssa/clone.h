#pragma once

#include "ssaopt/memory-ssa.h"

namespace ssaopt {

/// Copies `blocks`, which only the first is entered from outside of, and redirects `entry` to the
/// copy of the first, where PHIs take what `original_entry` gave the original. The copies use each
/// other's names and leave to the same blocks, whose virtual PHIs still lack those arguments.
/// Loops within the blocks are copied too. Dominators are set within the copy only.
Clone clone_blocks(std::vector<basic_block> blocks, edge original_entry, edge entry);

Checked<> check_clonable(std::vector<basic_block> blocks);

} // namespace ssaopt
