#include "bridge.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Signals.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

static const char PASS_NAME[] = "hearth";

// After a mere diagnostic, LLVM would go on to read the same damaged file. And clang presents a
// fatal error as a crash of its own.
void bridge_fail(const char *message) {
    errs() << "error: " << message << "\n";
    sys::RunInterruptHandlers(); // removes unfinished output
    std::_Exit(1);
}

bool bridge_targets_elf(LLVMModuleRef module) {
    Triple target(unwrap(module)->getTargetTriple());
    return target.isOSBinFormatELF() && !target.isNVPTX() && !target.isAMDGPU();
}

bool bridge_is_far(LLVMValueRef global) {
    const auto *variable = unwrap<GlobalVariable>(global);
    const Module &module = *variable->getParent();
    if (variable->getCodeModel())
        return *variable->getCodeModel() == CodeModel::Large;
    return module.getCodeModel() >= CodeModel::Medium &&
           module.getDataLayout().getTypeAllocSize(variable->getValueType()) >
               module.getLargeDataThreshold().value_or(0);
}

bool bridge_has_section(LLVMValueRef global) {
    const auto *variable = unwrap<GlobalVariable>(global);
    return variable->hasSection() || variable->hasImplicitSection();
}

void bridge_add_global_attribute(LLVMValueRef global, const char *name, const char *value) {
    unwrap<GlobalVariable>(global)->addAttribute(name, value);
}

void bridge_move_global_to_end(LLVMValueRef global) {
    auto *variable = unwrap<GlobalVariable>(global);
    Module *module = variable->getParent();
    module->removeGlobalVariable(variable);
    module->insertGlobalVariable(variable);
}

void bridge_keep_globals(LLVMModuleRef module, const LLVMValueRef *globals, size_t count,
                         keeping keeping) {
    SmallVector<GlobalValue *> kept;
    for (LLVMValueRef global : ArrayRef(globals, count))
        kept.push_back(unwrap<GlobalValue>(global));
    (keeping == KEEP_FROM_OPTIMISER ? appendToCompilerUsed : appendToUsed)(*unwrap(module), kept);
}

const char *bridge_constant_bytes(LLVMValueRef constant, size_t *size) {
    const auto *array = dyn_cast<ConstantDataSequential>(unwrap(constant));
    StringRef bytes = array ? array->getRawDataValues() : StringRef();
    *size = bytes.size();
    return bytes.data();
}

bool bridge_has_loop(LLVMValueRef function) {
    SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> back_edges;
    FindFunctionBackedges(*unwrap<Function>(function), back_edges);
    return !back_edges.empty();
}

bool bridge_can_be_split(LLVMValueRef function) {
    return unwrap<Function>(function)->hasProfileData() &&
           !unwrap<Function>(function)->hasSection();
}

uint32_t bridge_opening_line_offset(LLVMValueRef function) {
    const DISubprogram *source = unwrap<Function>(function)->getSubprogram();
    return source ? source->getScopeLine() - source->getLine() : 0;
}

bool bridge_has_labels(LLVMValueRef function) {
    return any_of(*unwrap<Function>(function), [](const BasicBlock &block) {
        return block.hasAddressTaken() || isa<CallBrInst>(block.getTerminator());
    });
}

const char *bridge_assembly_text(LLVMValueRef instruction, size_t *size) {
    const auto *call = dyn_cast<CallBase>(unwrap(instruction));
    const auto *assembly = call ? dyn_cast<InlineAsm>(call->getCalledOperand()) : nullptr;
    *size = assembly ? assembly->getAsmString().size() : 0;
    return assembly ? assembly->getAsmString().data() : nullptr;
}

source_site bridge_source_site(LLVMValueRef instruction) {
    const DILocation *at = unwrap<Instruction>(instruction)->getDebugLoc();
    if (!at)
        return {};
    const DISubprogram *function = at->getScope()->getSubprogram();
    StringRef name =
        function->getLinkageName().empty() ? function->getName() : function->getLinkageName();
    return {name.data(), name.size(), (at->getLine() - function->getLine()) & 0xffff,
            at->getBaseDiscriminator()};
}

bool bridge_wants_remarks(LLVMModuleRef module) {
    LLVMContext &context = unwrap(module)->getContext();
    return context.getLLVMRemarkStreamer() ||
           context.getDiagHandlerPtr()->isAnyRemarkEnabled(PASS_NAME);
}

static DiagnosticLocation own_location(const Value *value) {
    if (const auto *instruction = dyn_cast<Instruction>(value)) {
        const DebugLoc &at = instruction->getDebugLoc();
        return at && at.getLine() ? at : own_location(instruction->getFunction());
    }
    if (const auto *function = dyn_cast<Function>(value))
        return function->getSubprogram();
    SmallVector<DIGlobalVariableExpression *> described;
    const auto *global = dyn_cast<GlobalVariable>(value);
    if (global)
        global->getDebugInfo(described);
    if (described.empty() || !described[0]->getVariable()->getLine())
        return {};
    // A location has to come from a function, so a declaration of one stands in for the variable.
    const DIGlobalVariable *variable = described[0]->getVariable();
    DISubprogram *scope = DIBuilder(const_cast<Module &>(*global->getParent()))
                              .createFunction(nullptr, "", "", variable->getFile(), 0, nullptr, 0);
    return DebugLoc(DILocation::get(value->getContext(), variable->getLine(), 1, scope));
}

// What the compiler made up, such as a vtable, takes the line of the nearest thing that uses it, or
// of a function that it lists.
static DiagnosticLocation location_of(const GlobalVariable *global) {
    SetVector<const Value *> related;
    related.insert(global);
    for (size_t i = 0; i < related.size(); i++) {
        const Value *value = related[i];
        if (DiagnosticLocation at = own_location(value); at.isValid())
            return at;
        if (isa<Constant>(value) && !isa<Function>(value))
            related.insert(value->user_begin(), value->user_end());
        if (value == global || isa<ConstantAggregate>(value))
            for (const Value *part : cast<User>(value)->operand_values())
                if (isa<Function, ConstantAggregate>(part))
                    related.insert(part);
    }
    return {};
}

static void emit_remark(const BasicBlock *block, const DiagnosticLocation &at, remark_kind kind,
                        const char *name, StringRef message) {
    if (kind == REMARK_PASSED)
        block->getContext().diagnose(OptimizationRemark(PASS_NAME, name, at, block) << message);
    else
        block->getContext().diagnose(OptimizationRemarkMissed(PASS_NAME, name, at, block)
                                     << message);
}

void bridge_remark(LLVMValueRef subject, remark_kind kind, const char *name, const char *message) {
    if (const auto *instruction = dyn_cast<Instruction>(unwrap(subject))) {
        emit_remark(instruction->getParent(), instruction->getDebugLoc(), kind, name, message);
        return;
    }
    // A remark has to belong to a function too.
    auto *global = unwrap<GlobalVariable>(subject);
    LLVMContext &context = global->getContext();
    std::unique_ptr<Function> owner(
        Function::Create(FunctionType::get(Type::getVoidTy(context), false),
                         Function::ExternalLinkage, global->getName()));
    emit_remark(BasicBlock::Create(context, "", owner.get()), location_of(global), kind, name,
                message);
}
