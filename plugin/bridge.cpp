#include "bridge.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DiagnosticInfo.h>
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
    return Triple(unwrap(module)->getTargetTriple()).isOSBinFormatELF();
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

static const Instruction *first_located_user(const Value *value) {
    for (const User *user : value->users()) {
        const auto *found =
            isa<ConstantExpr>(user) ? first_located_user(user) : dyn_cast<Instruction>(user);
        if (found && found->getDebugLoc() && found->getDebugLoc().getLine())
            return found;
    }
    return nullptr;
}

// A location has to come from a function, so a declaration of one stands in for the variable.
static DiagnosticLocation location_of(GlobalVariable &global) {
    SmallVector<DIGlobalVariableExpression *> described;
    global.getDebugInfo(described);
    if (described.empty() || !described[0]->getVariable()->getLine()) {
        const Instruction *user = first_located_user(&global);
        return user ? DiagnosticLocation(user->getDebugLoc()) : DiagnosticLocation();
    }
    const DIGlobalVariable *variable = described[0]->getVariable();
    DISubprogram *scope = DIBuilder(*global.getParent())
                              .createFunction(nullptr, "", "", variable->getFile(), 0, nullptr, 0);
    return DebugLoc(DILocation::get(global.getContext(), variable->getLine(), 1, scope));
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
    emit_remark(BasicBlock::Create(context, "", owner.get()), location_of(*global), kind, name,
                message);
}
