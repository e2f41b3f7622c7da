#include "code/line_masks.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace {

constexpr unsigned MASK = 0x800; // the top bit of a base discriminator

// What a profile has one count for.
using Line = std::tuple<const DILocation *, const DISubprogram *, unsigned, unsigned>;

Line line_of(const DILocation &at) {
    return {at.getInlinedAt(), at.getScope()->getSubprogram(), at.getLine(),
            at.getBaseDiscriminator()};
}

bool is_real_call(const Instruction &instruction) {
    return isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction);
}

// The loader passes over the others.
const DILocation *weighed_location(const Instruction &instruction) {
    bool is_weighed = !isa<BranchInst, PHINode, IntrinsicInst>(instruction);
    return is_weighed ? instruction.getDebugLoc().get() : nullptr;
}

void set_discriminator(Instruction &instruction, unsigned base) {
    if (auto changed = instruction.getDebugLoc()->cloneWithBaseDiscriminator(base))
        instruction.setDebugLoc(*changed);
}

// The loader passes over a branch, so its condition has to speak for it.
void locate_condition(BasicBlock &block) {
    auto *branch = dyn_cast<BranchInst>(block.getTerminator());
    auto *condition =
        branch && branch->isConditional() ? dyn_cast<CmpInst>(branch->getCondition()) : nullptr;
    if (condition && condition->getParent() == &block && !condition->getDebugLoc())
        condition->setDebugLoc(branch->getDebugLoc());
}

// Each line's home is the block that dominates all of its code.
DenseMap<Line, BasicBlock *> find_homes(Function &function, DominatorTree &tree) {
    DenseMap<Line, BasicBlock *> homes;
    for (BasicBlock &block : function) {
        if (!tree.isReachableFromEntry(&block))
            continue;
        for (Instruction &instruction : block)
            if (const DILocation *at = weighed_location(instruction)) {
                BasicBlock *&home = homes[line_of(*at)];
                home = home ? tree.findNearestCommonDominator(home, &block) : &block;
            }
    }
    return homes;
}

} // namespace

PreservedAnalyses MaskStrayLines::run(Function &function, FunctionAnalysisManager &analyses) {
    for (BasicBlock &block : function)
        locate_condition(block);
    auto homes = find_homes(function, analyses.getResult<DominatorTreeAnalysis>(function));
    for (BasicBlock &block : function) {
        bool has_call = any_of(block, [](const Instruction &instruction) {
            return is_real_call(instruction) && instruction.getDebugLoc() &&
                   instruction.getDebugLoc().getLine();
        });
        for (Instruction &instruction : block) {
            const DILocation *at = weighed_location(instruction);
            if (!at || is_real_call(instruction))
                continue;
            // A call stays in its block, while arithmetic may end up anywhere.
            if (!at->getLine() || homes.lookup(line_of(*at)) != &block ||
                (has_call && !instruction.mayReadOrWriteMemory()))
                set_discriminator(instruction, at->getBaseDiscriminator() | MASK);
        }
    }
    return PreservedAnalyses::all();
}

PreservedAnalyses UnmaskLines::run(Function &function, FunctionAnalysisManager &) {
    for (BasicBlock &block : function)
        for (Instruction &instruction : block) {
            const DILocation *at = instruction.getDebugLoc();
            if (at && at->getBaseDiscriminator() & MASK && !is_real_call(instruction))
                set_discriminator(instruction, at->getBaseDiscriminator() & ~MASK);
        }
    return PreservedAnalyses::all();
}
