#include "binary/dwarf/variables.h"

#include "binary/dwarf/entry_walk.h"

static bool is_address_operation(uint8_t operation) {
    return operation == DW_OP_addr || operation == DW_OP_addrx || operation == DW_OP_GNU_addr_index;
}

// Most variables are in registers or on the stack, and decoding their locations would be wasted.
static bool may_be_static(Dwarf_Attribute *location) {
    Dwarf_Block block;
    return dwarf_formblock(location, &block) == 0 && block.length &&
           (is_address_operation(*block.data) || *block.data == DW_OP_piece);
}

static bool read_address(Dwarf_Attribute *location, const Dwarf_Op *operation, uint64_t *address) {
    *address = operation->number;
    if (operation->atom == DW_OP_addr)
        return true;
    Dwarf_Attribute indexed;
    return is_address_operation(operation->atom) &&
           dwarf_getlocation_attr(location, operation, &indexed) == 0 &&
           dwarf_formaddr(&indexed, address) == 0;
}

static uint64_t size_of(Dwarf_Die *die) {
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    Dwarf_Word size;
    return dwarf_formref_die(dwarf_attr(die, DW_AT_type, &attribute), &type) &&
                   dwarf_aggregate_size(&type, &size) == 0
               ? size
               : 0;
}

// An aggregate that the optimiser took apart has an address for each piece.
static void add_variable(struct variables *variables, Dwarf_Die *die) {
    Dwarf_Attribute location;
    Dwarf_Op *operations;
    size_t count;
    if (!dwarf_attr(die, DW_AT_location, &location) || !may_be_static(&location) ||
        dwarf_getlocation(&location, &operations, &count) != 0)
        return;
    struct variable variable = {
        .name = dwarf_diename(die),
        .unit = variables->unit_paths.count - 1,
        .is_external = dwarf_hasattr_integrate(die, DW_AT_external),
        .die = *die,
    };
    if (!variable.name && count == 1)
        variable.size = size_of(die);
    for (size_t i = 0; i < count; i++)
        if (read_address(&location, &operations[i], &variable.address))
            VECTOR_PUSH(variables, variable);
}

static void add_variables_within(struct variables *variables, Dwarf_Die *root) {
    SCOPED(abbreviations_deinit) struct abbreviations abbreviations = {0};
    for (struct entry_walk walk = entry_walk_below(root, &abbreviations); entry_walk_next(&walk);) {
        if (walk.tag == DW_TAG_variable)
            add_variable(variables, &walk.die);
        walk.enters = walk.tag == DW_TAG_subprogram || walk.tag == DW_TAG_namespace ||
                      walk.tag == DW_TAG_lexical_block || walk.tag == DW_TAG_module;
    }
}

static int variable_compare(const void *left, const void *right) {
    const struct variable *a = left, *b = right;
    if (a->address != b->address)
        return COMPARE(a->address, b->address);
    return a->size != b->size ? COMPARE(b->size, a->size) : COMPARE(a->unit, b->unit);
}

void variables_read(struct variables *variables, struct binary *binary) {
    SCOPED(dwarf_reader_releasep) struct dwarf_reader *reader = binary_dwarf_reader(binary);
    for (struct dwarf_unit unit = {0}; dwarf_reader_next_unit(reader, &unit);) {
        Dwarf_Die root = dwarf_reader_unit_root(reader, &unit);
        VECTOR_PUSH(&variables->unit_paths, unit_source_path(&unit.die, &root));
        add_variables_within(variables, &root);
    }
    VECTOR_SORT(variables, variable_compare);
}

void variables_deinit(struct variables *variables) {
    VECTOR_FOR_EACH (path, &variables->unit_paths)
        free(*path);
    vector_deinit(&variables->unit_paths);
    vector_deinit(variables);
}

// The name is checked because a local that points at a global has the global's address too.
const struct variable *variables_find(const struct variables *variables, uint64_t address,
                                      const char *symbol) {
    const struct variable *best = NULL;
    for (size_t i = VECTOR_BISECT(variable, variables, variable->address < address);
         i < variables->count && variables->items[i].address == address; i++) {
        const struct variable *variable = &variables->items[i];
        if (variable->name && strstr(symbol, variable->name) &&
            (!best || strlen(variable->name) + variable->is_external > strlen(best->name)))
            best = variable;
    }
    return best;
}
