#include "binary/dwarf/lines.h"

#include "binary/dwarf/debug_info.h"

enum { ROWS_PER_RUN = 64 };

// The length that marks the 64-bit format.
#define WIDE_LENGTH UINT32_MAX

struct header_reader {
    struct cursor bytes;
    size_t offset_size;
    struct text strings, line_strings;
};

static const char *string_at(struct text section, uint64_t offset) {
    struct cursor c = cursor_over(section.data, section.size);
    cursor_skip(&c, offset);
    return cursor_string(&c).data;
}

// Gives a string through `string`, and returns a number.
static uint64_t read_form(struct header_reader *reader, uint64_t form, const char **string) {
    struct cursor *c = &reader->bytes;
    switch (form) {
    case DW_FORM_string:
        *string = cursor_string(c).data;
        return 0;
    case DW_FORM_strp:
    case DW_FORM_line_strp:
        *string = string_at(form == DW_FORM_strp ? reader->strings : reader->line_strings,
                            cursor_number(c, reader->offset_size));
        return 0;
    case DW_FORM_udata:
        return cursor_uleb(c);
    case DW_FORM_data1:
        return cursor_u8(c);
    case DW_FORM_data2:
        return cursor_u16(c);
    case DW_FORM_data4:
        return cursor_u32(c);
    case DW_FORM_data8:
        return cursor_u64(c);
    case DW_FORM_data16:
        cursor_skip(c, 16);
        return 0;
    default:
        c->overrun = true;
        return 0;
    }
}

// From DWARF 5, a list of directories or files opens with the fields that each entry has.
static void read_described_list(struct header_reader *reader, struct line_table *table,
                                bool is_files) {
    struct cursor *c = &reader->bytes;
    uint8_t field_count = cursor_u8(c);
    struct cursor fields = *c;
    for (unsigned i = 0; i < 2U * field_count; i++)
        cursor_uleb(c);
    for (uint64_t left = cursor_uleb(c); left && field_count && !c->overrun; left--) {
        struct line_file entry = {.name = ""};
        struct cursor field = fields;
        for (unsigned i = 0; i < field_count; i++) {
            const char *string = "";
            uint64_t meaning = cursor_uleb(&field);
            uint64_t number = read_form(reader, cursor_uleb(&field), &string);
            if (meaning == DW_LNCT_path)
                entry.name = string;
            else if (meaning == DW_LNCT_directory_index)
                entry.directory = number;
        }
        if (is_files)
            VECTOR_PUSH(&table->files, entry);
        else
            VECTOR_PUSH(&table->directories, entry.name);
    }
}

// Before DWARF 5, both lists count from 1.
static void read_plain_lists(struct cursor *c, struct line_table *table, const char *directory) {
    VECTOR_PUSH(&table->directories, directory ? directory : "");
    for (struct text name; (name = cursor_string(c)).size;)
        VECTOR_PUSH(&table->directories, name.data);
    VECTOR_PUSH(&table->files, (struct line_file){.name = ""});
    for (struct text name; (name = cursor_string(c)).size;) {
        VECTOR_PUSH(&table->files, (struct line_file){name.data, cursor_uleb(c), NULL});
        cursor_uleb(c); // time
        cursor_uleb(c); // size
    }
}

static bool read_header(struct line_table *table, struct binary *binary, struct cursor *section,
                        const char *directory) {
    uint64_t length = cursor_u32(section);
    size_t offset_size = length == WIDE_LENGTH ? sizeof(uint64_t) : sizeof(uint32_t);
    table->program = cursor_slice(section, length == WIDE_LENGTH ? cursor_u64(section) : length);
    uint16_t version = cursor_u16(&table->program);
    cursor_skip(&table->program, version >= 5 ? 2 : 0); // sizes of an address and a selector
    struct header_reader reader = {
        .bytes = cursor_slice(&table->program, cursor_number(&table->program, offset_size)),
        .offset_size = offset_size,
        .strings = binary_debug_section(binary, ".debug_str"),
        .line_strings = binary_debug_section(binary, ".debug_line_str"),
    };
    struct cursor *c = &reader.bytes;
    table->instruction_size = cursor_u8(c);
    cursor_skip(c, version >= 4 ? 2 : 1); // operations per instruction; default of is_stmt
    table->line_base = (int8_t)cursor_u8(c);
    table->line_range = cursor_u8(c);
    table->opcode_base = cursor_u8(c);
    table->operand_counts = cursor_skip(c, table->opcode_base - 1);
    if (c->overrun || !table->line_range || version < 2 || version > 5)
        return false;
    if (version < 5) {
        read_plain_lists(c, table, directory);
    } else {
        read_described_list(&reader, table, false);
        read_described_list(&reader, table, true);
    }
    return true;
}

enum step { STEP_NOTHING, STEP_ROW, STEP_END_OF_SEQUENCE, STEP_END_OF_TABLE };

static ALWAYS_INLINE enum step run_extended(struct cursor *program, struct line_row *row) {
    struct cursor operands = cursor_slice(program, cursor_uleb(program));
    switch (cursor_u8(&operands)) {
    case DW_LNE_end_sequence:
        return STEP_END_OF_SEQUENCE;
    case DW_LNE_set_address:
        row->address = cursor_left(&operands) == 4 ? cursor_u32(&operands) : cursor_u64(&operands);
        break;
    case DW_LNE_set_discriminator:
        row->discriminator = (uint32_t)cursor_uleb(&operands);
        break;
    }
    return STEP_NOTHING;
}

static ALWAYS_INLINE enum step run_opcode(const struct line_table *table, struct cursor *program,
                                          struct line_row *row) {
    uint8_t opcode = cursor_u8(program);
    if (opcode >= table->opcode_base) {
        unsigned special = opcode - table->opcode_base;
        row->address += special / table->line_range * table->instruction_size;
        row->line += table->line_base + special % table->line_range;
        return STEP_ROW;
    }
    switch (opcode) {
    case 0:
        return run_extended(program, row);
    case DW_LNS_copy:
        return STEP_ROW;
    case DW_LNS_advance_pc:
        row->address += cursor_uleb(program) * table->instruction_size;
        break;
    case DW_LNS_advance_line:
        row->line += (uint32_t)cursor_sleb(program);
        break;
    case DW_LNS_set_file:
        row->file = (uint32_t)cursor_uleb(program);
        break;
    case DW_LNS_const_add_pc:
        row->address += (255 - table->opcode_base) / table->line_range * table->instruction_size;
        break;
    case DW_LNS_fixed_advance_pc:
        row->address += cursor_u16(program);
        break;
    default:
        for (unsigned i = 0; i < table->operand_counts[opcode - 1]; i++)
            cursor_uleb(program);
    }
    return STEP_NOTHING;
}

// Turns `row` into the one after it. Inline with all its parts, so that both stay in registers.
static ALWAYS_INLINE enum step next_row(const struct line_table *table, struct cursor *program,
                                        struct line_row *row) {
    row->discriminator = 0;
    while (cursor_left(program)) {
        enum step step = run_opcode(table, program, row);
        if (step != STEP_NOTHING)
            return step;
    }
    return STEP_END_OF_TABLE;
}

// Adds the runs of the next sequence, unless the linker discarded its code.
static ALWAYS_INLINE bool index_sequence(struct line_table *table, struct cursor *program,
                                         size_t sequence, uint64_t lowest) {
    size_t first = table->runs.count;
    struct line_row row = {.file = 1, .line = 1};
    enum step step;
    for (size_t count = 0; (step = next_row(table, program, &row)) == STEP_ROW; count++)
        if (count % ROWS_PER_RUN == 0)
            *VECTOR_APPEND(&table->runs) = (struct line_run){
                .start = row.address, .sequence = sequence, .position = program->pos, .row = row};
    struct line_run *runs = table->runs.items;
    if (step == STEP_END_OF_TABLE || first == table->runs.count || runs[first].start < lowest ||
        runs[first].start >= row.address)
        table->runs.count = first;
    for (size_t i = first; i < table->runs.count; i++) {
        runs[i].end = i + 1 < table->runs.count ? runs[i + 1].start : row.address;
        runs[i].sequence_end = row.address;
    }
    return step != STEP_END_OF_TABLE;
}

static int run_compare(const void *left, const void *right) {
    const struct line_run *a = left, *b = right;
    return a->sequence_end != b->sequence_end ? COMPARE(a->sequence_end, b->sequence_end)
                                              : COMPARE(a->position, b->position);
}

void line_table_read(struct line_table *table, struct binary *binary, uint64_t offset,
                     const char *directory) {
    struct text bytes = text_skip(binary_debug_section(binary, ".debug_line"), offset);
    struct cursor section = cursor_over(bytes.data, bytes.size);
    if (!read_header(table, binary, &section, directory))
        return;
    struct cursor program = table->program;
    size_t sequence = 0;
    uint64_t lowest = table->keeps_discarded ? 0 : max_u64(binary_info(binary)->code_base, 1);
    while (index_sequence(table, &program, sequence, lowest))
        sequence++;
    VECTOR_SORT(&table->runs, run_compare);
}

void line_table_deinit(struct line_table *table) {
    vector_deinit(&table->directories);
    vector_deinit(&table->files);
    vector_deinit(&table->runs);
}

// Of rows for one address, the last holds.
static void add_row(struct line_rows *rows, struct line_row row, uint64_t start) {
    row.address = max_u64(row.address, start);
    if (rows->count && VECTOR_LAST(rows)->address >= row.address)
        *VECTOR_LAST(rows) = row;
    else
        VECTOR_PUSH(rows, row);
}

// The run to decode from for `address`: in the first sequence that ends after it.
static const struct line_run *find_run(const struct line_table *table, uint64_t address) {
    size_t first = VECTOR_BISECT(run, &table->runs, run->sequence_end <= address);
    if (first == table->runs.count)
        return NULL;
    const struct line_run *lead = &table->runs.items[first];
    return &table->runs.items[VECTOR_BISECT(
        run, &table->runs, run < lead || (run->sequence == lead->sequence && run->end <= address))];
}

void line_table_rows(const struct line_table *table, uint64_t start, uint64_t end,
                     struct line_rows *rows) {
    while (start < end) {
        add_row(rows, (struct line_row){.file = UINT32_MAX}, start);
        const struct line_run *run = find_run(table, start);
        if (!run)
            return;
        struct cursor program = table->program;
        program.pos = run->position;
        struct line_row row = run->row;
        for (enum step step = STEP_ROW; step == STEP_ROW && row.address < end;
             step = next_row(table, &program, &row))
            add_row(rows, row, start);
        start = run->sequence_end;
    }
}

static void prepend_directory(const char **path, const char *directory, struct arena *arena) {
    if (**path == '/' || !*directory)
        return;
    SCOPED(freep) char *joined = xasprintf("%s/%s", directory, *path);
    *path = arena_copy(arena, joined, strlen(joined));
}

const char *line_table_path(struct line_table *table, uint64_t file, struct arena *arena) {
    if (file >= table->files.count)
        return "";
    struct line_file *entry = &table->files.items[file];
    if (!entry->path) {
        entry->path = entry->name;
        if (*entry->name && entry->directory < table->directories.count) {
            prepend_directory(&entry->path, table->directories.items[entry->directory], arena);
            if (entry->directory)
                prepend_directory(&entry->path, table->directories.items[0], arena);
        }
    }
    return entry->path;
}
