#include "record/process/unwind.h"

#include "record/process/mapped_file.h"
#include "support/containers/map.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <sys/mman.h>

// How to find the caller's frame from one instruction. Offsets are from the canonical frame address.
struct rule {
    bool is_usable;
    bool saves_frame_pointer;
    uint8_t base; // the register that the canonical frame address is `distance` above
    int64_t distance, return_offset, frame_pointer_offset;
};

DEFINE_MAP(rule_map, uint64_t, struct rule, hash_u64, u64_equal);

struct unwind_table {
    uint64_t inode;
    char *path;
    struct elf_file *file; // or null
    Dwarf_CFI *frames;     // or null
    struct rule_map rules; // by offset in the file
};

void unwind_tables_deinit(struct unwind_tables *tables) {
    VECTOR_FOR_EACH (table, &tables->files) {
        rule_map_deinit(&table->rules);
        dwarf_cfi_end(table->frames);
        elf_file_close(table->file);
        free(table->path);
    }
    vector_deinit(&tables->files);
}

static struct unwind_table *table_of(struct unwind_tables *tables, const struct mapping *mapping,
                                     pid_t tid) {
    VECTOR_FOR_EACH (table, &tables->files)
        if (table->inode == mapping->inode && strcmp(table->path, mapping->path) == 0)
            return table;
    struct unwind_table *table = VECTOR_APPEND(&tables->files);
    table->inode = mapping->inode;
    table->path = xstrdup(mapping->path);
    table->file = mapping_open(mapping, tid);
    table->frames = table->file ? dwarf_getcfi_elf(table->file->elf) : NULL;
    return table;
}

static struct rule frame_pointer_rule(void) {
    return (struct rule){.is_usable = true,
                         .saves_frame_pointer = true,
                         .base = host_machine.frame_pointer,
                         .distance = 16,
                         .return_offset = -8,
                         .frame_pointer_offset = -16};
}

// True if register `number` is saved at a fixed offset.
static bool find_saved(Dwarf_Frame *frame, int number, int64_t *offset) {
    Dwarf_Op storage[3], *steps;
    size_t count;
    if (dwarf_frame_register(frame, number, storage, &steps, &count) != 0 || count != 2 ||
        steps[0].atom != DW_OP_call_frame_cfa || steps[1].atom != DW_OP_plus_uconst)
        return false;
    *offset = (int64_t)steps[1].number;
    return true;
}

static struct rule read_rule(Dwarf_CFI *frames, uint64_t address) {
    SCOPED(freep) Dwarf_Frame *frame = NULL;
    if (!frames || dwarf_cfi_addrframe(frames, address, &frame) != 0)
        return frame_pointer_rule();
    Dwarf_Op *steps;
    size_t count;
    if (dwarf_frame_cfa(frame, &steps, &count) != 0 || count != 1 || steps->atom != DW_OP_bregx ||
        (steps->number != host_machine.stack_pointer &&
         steps->number != host_machine.frame_pointer))
        return (struct rule){0};
    struct rule rule = {.base = steps->number, .distance = (int64_t)steps->number2};
    rule.is_usable =
        find_saved(frame, dwarf_frame_info(frame, NULL, NULL, NULL), &rule.return_offset);
    rule.saves_frame_pointer =
        find_saved(frame, (int)host_machine.frame_pointer, &rule.frame_pointer_offset);
    return rule;
}

static uint64_t address_of_offset(const struct elf_file *file, uint64_t offset) {
    GElf_Phdr segment;
    for (int i = 0; file && gelf_getphdr(file->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
            return offset - segment.p_offset + segment.p_vaddr;
    return 0;
}

static struct rule rule_at(struct unwind_tables *tables, const struct mapping *mapping, pid_t tid,
                           uint64_t address) {
    if (!mapping->inode)
        return frame_pointer_rule();
    struct unwind_table *table = table_of(tables, mapping, tid);
    uint64_t offset = address - mapping->start + mapping->offset;
    const struct rule *known = rule_map_find(&table->rules, offset);
    if (known)
        return *known;
    return *rule_map_slot(&table->rules, offset) =
               read_rule(table->frames, address_of_offset(table->file, offset));
}

static bool step_out(struct frame *frame, struct rule rule, struct memory *memory) {
    uint64_t *stack_pointer = &frame->registers[host_machine.stack_pointer];
    uint64_t top = frame->registers[rule.base] + rule.distance;
    if (!rule.is_usable || top <= *stack_pointer)
        return false;
    *stack_pointer = top;
    return memory_read(memory, top + rule.return_offset, &frame->ip, sizeof(uint64_t)) &&
           (!rule.saves_frame_pointer ||
            memory_read(memory, top + rule.frame_pointer_offset,
                        &frame->registers[host_machine.frame_pointer], sizeof(uint64_t)));
}

void unwind(struct unwind_tables *tables, struct memory *memory, struct frame frame, size_t most,
            struct caller_list *callers) {
    for (size_t depth = 0; depth < most; depth++) {
        // A call may be the last instruction of its function.
        uint64_t within = frame.ip - (depth > 0);
        const struct mapping *mapping = memory_mapping(memory, within);
        bool is_code = mapping && mapping->protection & PROT_EXEC;
        if (is_code || !depth)
            VECTOR_PUSH(callers, frame.ip);
        if (!is_code || !step_out(&frame, rule_at(tables, mapping, memory->tid, within), memory))
            return;
    }
}
