// Lays out a function's blocks by what a second recording counted in that very machine code.
//
// The pass runs when the order of blocks is otherwise final, so it sees them as the recorded
// binary's map listed them. If it finds other blocks or edges, the code has changed since.
#include "code/block_layout.h"

#include "layout/blocks.h"
#include "llvm_versions.h"
#include "passes.h"

#if HAS_MACHINE_PASS_HOOK
#include <llvm/CodeGen/BasicBlockSectionUtils.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/PassInfo.h>
#include <llvm/PassRegistry.h>
#include <llvm/Target/RegisterTargetPassConfigCallback.h>
#include <llvm/Transforms/Utils/CodeLayout.h>
#include <map>

using namespace llvm;

namespace {

// Branch hardware reports a few edges that were never taken.
constexpr double MOST_STRAY_SHARE = 0.01;

// Blocks go by their numbers, which are in order.
struct Flow {
    std::vector<uint64_t> sizes, counts;
    std::map<std::pair<uint64_t, uint64_t>, uint64_t> edges;

    // A recorded edge leads past empty blocks, to the next one that has code.
    bool add_edge(const MachineBasicBlock &from, block_edge edge) {
        for (const MachineBasicBlock *successor : from.successors()) {
            uint64_t first = successor->getNumber(), last = first;
            while (last < edge.to && !sizes[last])
                last++;
            if (last != edge.to)
                continue;
            edges[{uint64_t{edge.from}, first}] += edge.count;
            for (; first < last; first++) {
                edges[{first, first + 1}] += edge.count;
                counts[first] += edge.count;
            }
            return true;
        }
        return false;
    }
};

std::optional<Flow> match(MachineFunction &function, const block_counts &recorded) {
    if (function.size() != recorded.block_count)
        return std::nullopt;
    function.RenumberBlocks();
    Flow flow;
    for (block_heat block : ArrayRef(recorded.blocks, recorded.block_count)) {
        flow.sizes.push_back(uint64_t{block.size});
        flow.counts.push_back(uint64_t{block.count});
    }
    double all = 0, stray = 0;
    for (block_edge edge : ArrayRef(recorded.edges, recorded.edge_count)) {
        all += edge.count;
        if (std::max(edge.from, edge.to) >= function.size() ||
            !flow.add_edge(*function.getBlockNumbered(edge.from), edge))
            stray += edge.count;
    }
    return stray <= all * MOST_STRAY_SHARE ? std::optional(flow) : std::nullopt;
}

// Each block's place among those that ran. The others follow, in the order that they had.
std::vector<uint64_t> rank_blocks(const Flow &flow) {
    std::vector<uint64_t> ranks, hot, sizes, counts;
    for (uint64_t block = 0; block < flow.counts.size(); block++) {
        bool has_run = !block || flow.counts[block];
        ranks.push_back(has_run ? hot.size() : flow.counts.size() + block);
        if (!has_run)
            continue;
        hot.push_back(block);
        sizes.push_back(std::max<uint64_t>(flow.sizes[block], 1));
        counts.push_back(flow.counts[block]);
    }
    std::vector<codelayout::EdgeCount> edges;
    for (auto [ends, count] : flow.edges)
        if (ranks[ends.first] < hot.size() && ranks[ends.second] < hot.size())
            edges.push_back({ranks[ends.first], ranks[ends.second], count});
    if (hot.size() > 2)
        for (auto [rank, index] : enumerate(codelayout::computeExtTspLayout(sizes, counts, edges)))
            ranks[hot[index]] = rank;
    return ranks;
}

void lay_out(MachineFunction &function, const Flow &flow) {
    std::vector<uint64_t> ranks = rank_blocks(flow);
    // Samples miss much, so a block stays split off only if neither round saw it run.
    for (MachineBasicBlock &block : function) {
        if (ranks[block.getNumber()] < ranks.size() && !block.isEHPad())
            block.setSectionID(function.front().getSectionID());
        block.setIsBeginSection(false);
        block.setIsEndSection(false);
    }
    sortBasicBlocksAndUpdateBranches(function, [&](const auto &a, const auto &b) {
        return std::pair(a.getSectionID().Type, ranks[a.getNumber()]) <
               std::pair(b.getSectionID().Type, ranks[b.getNumber()]);
    });
}

struct BlockLayout : MachineFunctionPass {
    static inline char ID;
    const plan *layouts;
    std::vector<std::string> changed;

    explicit BlockLayout(const plan *layouts) : MachineFunctionPass(ID), layouts(layouts) {}

    StringRef getPassName() const override {
        return "Hearth's block layout";
    }

    bool runOnMachineFunction(MachineFunction &function) override {
        const DISubprogram *source = function.getFunction().getSubprogram();
        block_counts recorded;
        if (!source ||
            !find_block_counts(layouts, function.getName().str().c_str(),
                               source->getUnit()->getFilename().str().c_str(), &recorded))
            return false;
        std::optional<Flow> flow = match(function, recorded);
        if (flow)
            lay_out(function, *flow);
        else
            changed.push_back(demangle(function.getName()));
        return true;
    }

    // LLVM's own warnings would stop a build that has -Werror.
    bool doFinalization(Module &module) override {
        if (!changed.empty())
            warn_of_dropped_layouts(module.getSourceFileName().c_str(), changed.front().c_str(),
                                    changed.size());
        changed.clear();
        return false;
    }
};

} // namespace

void register_block_layout(const plan *(*get_plan)()) {
    // It is never destroyed, since an older LLVM would miss the destructor before the version check.
    [[maybe_unused]] static auto *callback = new RegisterTargetPassConfigCallback(
        [get_plan](TargetMachine &machine, PassManagerBase &, TargetPassConfig *config) {
            // A build with a map of its blocks is to be recorded, and must list them unmoved.
            if (machine.Options.BBAddrMap || machine.getOptLevel() == CodeGenOptLevel::None ||
                !machine.getTargetTriple().isOSBinFormatELF() || !has_block_counts(get_plan()))
                return;
            const PassInfo *splitter = PassRegistry::getPassRegistry()->getPassInfo(
                StringRef("machine-function-splitter"));
            config->insertPass(machine.Options.EnableMachineFunctionSplitter && splitter
                                   ? splitter->getTypeInfo()
                                   : &FuncletLayoutID,
                               new BlockLayout(get_plan()));
        });
}
#else
void register_block_layout(const plan *(*)()) {}
#endif
