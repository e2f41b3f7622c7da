#include "binary/dwarf/entry_walk.h"

// Compilers number their abbreviations from 1, and have a few thousand at most.
enum { MOST_CODES = 1 << 20 };

#define VARIES UINT64_MAX

void abbreviations_deinit(struct abbreviations *abbreviations) {
    vector_deinit(&abbreviations->by_code);
    vector_deinit(&abbreviations->strides);
}

// From the unit's header on. Empty if its length leads out of the section.
static struct text unit_bytes(Dwarf_Die *die, size_t offset_size) {
    char *start = (char *)die->addr - dwarf_cuoffset(die);
    struct cursor header = cursor_over(start, dwarf_cuoffset(die));
    cursor_skip(&header, offset_size == sizeof(uint64_t) ? sizeof(uint32_t) : 0);
    uint64_t size = min_u64(cursor_number(&header, offset_size), PTRDIFF_MAX / 2);
    size += header.pos;
    Dwarf_Die last;
    bool is_whole = dwarf_die_addr_die(dwarf_cu_getdwarf(die->cu), start + size - 1, &last) &&
                    last.cu == die->cu;
    return (struct text){start, is_whole ? size : 0};
}

static void start_unit(struct abbreviations *known, Dwarf_Die *die) {
    Dwarf_Half version = 0;
    dwarf_cu_info(die->cu, &version, NULL, NULL, NULL, NULL, &known->address_size,
                  &known->offset_size);
    known->reference_size = version == 2 ? known->address_size : known->offset_size;
    known->unit = die->cu;
    known->bytes = unit_bytes(die, known->offset_size);
    known->by_code.count = known->strides.count = 0;
}

static uint64_t form_size(const struct abbreviations *known, uint64_t form) {
    static const uint8_t sizes[] = {
        [DW_FORM_data1] = 1,  [DW_FORM_ref1] = 1,  [DW_FORM_strx1] = 1,    [DW_FORM_addrx1] = 1,
        [DW_FORM_flag] = 1,   [DW_FORM_data2] = 2, [DW_FORM_ref2] = 2,     [DW_FORM_strx2] = 2,
        [DW_FORM_addrx2] = 2, [DW_FORM_strx3] = 3, [DW_FORM_addrx3] = 3,   [DW_FORM_data4] = 4,
        [DW_FORM_ref4] = 4,   [DW_FORM_strx4] = 4, [DW_FORM_addrx4] = 4,   [DW_FORM_ref_sup4] = 4,
        [DW_FORM_data8] = 8,  [DW_FORM_ref8] = 8,  [DW_FORM_ref_sig8] = 8, [DW_FORM_ref_sup8] = 8,
        [DW_FORM_data16] = 16};
    switch (form) {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const:
        return 0;
    case DW_FORM_addr:
        return known->address_size;
    case DW_FORM_ref_addr:
        return known->reference_size;
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_strp_sup:
    case DW_FORM_sec_offset:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt:
        return known->offset_size;
    default:
        return form < ARRAY_COUNT(sizes) && sizes[form] ? sizes[form] : VARIES;
    }
}

// Of the value at the cursor. More than is left if it is damaged, or its form is unknown.
static uint64_t value_size(const struct abbreviations *known, struct cursor c, uint64_t form) {
    size_t start = c.pos;
    switch (form == DW_FORM_indirect ? form = cursor_uleb(&c) : form) {
    case DW_FORM_string:
        cursor_string(&c);
        break;
    case DW_FORM_block:
    case DW_FORM_exprloc:
        cursor_skip(&c, cursor_uleb(&c));
        break;
    case DW_FORM_block1:
        cursor_skip(&c, cursor_u8(&c));
        break;
    case DW_FORM_block2:
        cursor_skip(&c, cursor_u16(&c));
        break;
    case DW_FORM_block4:
        cursor_skip(&c, cursor_u32(&c));
        break;
    case DW_FORM_sdata:
    case DW_FORM_udata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index:
        cursor_uleb(&c);
        break;
    default:
        cursor_skip(&c, form_size(known, form));
    }
    return c.overrun ? UINT64_MAX : c.pos - start;
}

static struct abbreviation describe(struct abbreviations *known, Dwarf_Die *die) {
    struct abbreviation found = {.tag = dwarf_tag(die), .first_stride = known->strides.count};
    if (!found.tag)
        return found;
    found.has_children = dwarf_haschildren(die) > 0;
    found.has_code = die_has_code(die);
    struct stride *stride = VECTOR_APPEND(&known->strides);
    unsigned name, form;
    for (size_t i = 0; dwarf_getabbrevattr(die->abbrev, i, &name, &form, NULL) == 0; i++) {
        uint64_t size = form_size(known, form);
        if (name == DW_AT_sibling && form == DW_FORM_ref4 &&
            known->strides.count == found.first_stride + 1)
            found.sibling_at = stride->fixed_size + 1;
        if (size != VARIES) {
            stride->fixed_size += size;
            continue;
        }
        stride->form = form;
        stride = VECTOR_APPEND(&known->strides);
    }
    return found;
}

static Dwarf_Die die_at(const struct abbreviations *known, size_t position) {
    return (Dwarf_Die){.addr = (void *)(known->bytes.data + position), .cu = known->unit};
}

static const struct abbreviation *learn(struct abbreviations *known, uint64_t code,
                                        size_t position) {
    if (code >= MOST_CODES)
        return NULL;
    while (known->by_code.count <= code)
        VECTOR_APPEND(&known->by_code);
    struct abbreviation *abbreviation = &known->by_code.items[code];
    Dwarf_Die die = die_at(known, position);
    *abbreviation = describe(known, &die);
    return abbreviation->tag ? abbreviation : NULL;
}

// Steps over one entry. Null at the mark that ends a list of siblings, and on damage. Gives the
// position of the next sibling, or 0. Inline, so that the cursor can stay in registers.
static ALWAYS_INLINE const struct abbreviation *step(struct abbreviations *known, struct cursor *c,
                                                     size_t *sibling) {
    size_t start = c->pos;
    uint64_t code = cursor_uleb(c);
    if (!code)
        return NULL;
    const struct abbreviation *entry = code < known->by_code.count && known->by_code.items[code].tag
                                           ? &known->by_code.items[code]
                                           : learn(known, code, start);
    c->overrun = !entry;
    if (!entry)
        return NULL;
    *sibling = 0;
    if (entry->sibling_at) {
        struct cursor ahead = *c;
        cursor_skip(&ahead, entry->sibling_at - 1);
        *sibling = cursor_u32(&ahead);
    }
    for (const struct stride *stride = &known->strides.items[entry->first_stride];; stride++) {
        cursor_skip(c, stride->fixed_size);
        if (!stride->form)
            return c->overrun ? NULL : entry;
        cursor_skip(c, value_size(known, *c, stride->form));
    }
}

static bool read_entry(struct entry_walk *walk) {
    struct cursor rest = walk->rest;
    walk->die = die_at(walk->abbreviations, rest.pos);
    const struct abbreviation *entry = step(walk->abbreviations, &rest, &walk->sibling);
    walk->rest = rest;
    if (!entry)
        return false;
    walk->tag = entry->tag;
    walk->has_code = entry->has_code;
    walk->has_children = entry->has_children;
    return true;
}

static void skip_children(struct entry_walk *walk) {
    struct cursor rest = walk->rest;
    size_t sibling = walk->sibling, open = 0;
    for (bool has_children = true; !rest.overrun;) {
        if (has_children && sibling > rest.pos)
            cursor_skip(&rest, sibling - rest.pos);
        else
            open += has_children;
        if (!open)
            break;
        const struct abbreviation *entry = step(walk->abbreviations, &rest, &sibling);
        has_children = entry && entry->has_children;
        open -= !entry;
    }
    walk->rest = rest;
}

struct entry_walk entry_walk_below(Dwarf_Die *root, struct abbreviations *abbreviations) {
    if (abbreviations->unit != root->cu)
        start_unit(abbreviations, root);
    struct text bytes = abbreviations->bytes;
    struct entry_walk walk = {.abbreviations = abbreviations,
                              .rest = cursor_over(bytes.data, bytes.size)};
    cursor_skip(&walk.rest, dwarf_cuoffset(root));
    walk.enters = read_entry(&walk);
    return walk;
}

bool entry_walk_next(struct entry_walk *walk) {
    if (walk->has_children && walk->enters && walk->depth < DIE_MOST_DEPTH)
        walk->depth++;
    else if (walk->has_children && walk->depth)
        skip_children(walk);
    walk->enters = false;
    while (walk->depth && !read_entry(walk))
        walk->depth--;
    return walk->depth;
}
