// Usage: llvm-side SHAPE BLOCKS near|far|store|first-store EDITS
#include "graphs.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/MemorySSA.h>
#include <llvm/Analysis/MemorySSAUpdater.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;

int main(int, char **argv) {
  const Graph graph(argv[1], std::stoi(argv[2]));
  const std::string kind = argv[3];
  LLVMContext context;
  Module module("bench", context);
  IRBuilder<> builder(context);
  Type *integer = builder.getInt32Ty();
  Function *function =
      Function::Create(FunctionType::get(builder.getVoidTy(), {integer, builder.getPtrTy()}, false),
                       Function::ExternalLinkage, "f", module);
  Value *number = function->getArg(0);
  Value *cell = function->getArg(1);
  std::vector<BasicBlock *> blocks;
  blocks.reserve(graph.successors.size());
  for (size_t i = 0; i < graph.successors.size(); ++i)
    blocks.push_back(BasicBlock::Create(context, "", function));
  for (size_t i = 0; i < blocks.size(); ++i) {
    const std::vector<int> &targets = graph.successors[i];
    builder.SetInsertPoint(blocks[i]);
    if (targets.empty()) {
      builder.CreateRetVoid();
      continue;
    }
    SwitchInst *branch = builder.CreateSwitch(number, blocks[targets[0]]);
    for (size_t target = 1; target < targets.size(); ++target)
      branch->addCase(builder.getInt32(target), blocks[targets[target]]);
  }
  const auto at_end = [&](int block) -> IRBuilder<> & {
    builder.SetInsertPoint(blocks[block]->getTerminator());
    return builder;
  };
  for (const Graph::Piece &piece : graph.pieces)
    at_end(piece.last).CreateLoad(integer, cell);

  for (int block : graph.storing(kind))
    at_end(block).CreateStore(number, cell);

  const TargetLibraryInfoImpl library_facts{Triple("x86_64-linux-gnu")};
  const TargetLibraryInfo library(library_facts);
  AAResults aliases(library);
  std::optional<DominatorTree> dominators;
  std::optional<MemorySSA> memory;
  const auto set_up = [&] {
    if (Graph::edits_memory(kind))
      memory.emplace(*function, &aliases, &dominators.emplace(*function));
  };
  const auto edit = [&](const Graph::Piece &from, const Graph::Piece &to) {
    if (Graph::edits_memory(kind)) {
      MemorySSAUpdater updater(&*memory);
      Instruction *store = at_end(from.arm).CreateStore(number, cell);
      updater.insertDef(cast<MemoryDef>(updater.createMemoryAccessInBB(
                            store, nullptr, blocks[from.arm], MemorySSA::End)),
                        true);
      return;
    }
    SSAUpdater updater;
    updater.Initialize(integer, "local");
    for (int block : {from.first, from.arm})
      updater.AddAvailableValue(blocks[block], at_end(block).CreateFreeze(number));
    Value *value = updater.GetValueInMiddleOfBlock(blocks[to.last]);
    at_end(to.last).CreateFreeze(value);
  };
  graph.time_edits(kind, std::stoi(argv[4]), set_up, edit, [] {});
}
