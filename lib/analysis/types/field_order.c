#include "analysis/types/field_order.h"

#include "support/machine.h"

enum { LEAST_VISITS = 100, LEAST_SAVED_PERCENT = 5, MOST_PIECES = 512, MOST_ALIGNMENT = 4096 };

// Fields that overlap, as in a union or a run of bit-fields, move as one piece.
struct piece {
    size_t first, end; // fields
    uint64_t offset, size, alignment;
    bool is_fixed, is_placed;
    uint64_t new_offset;
    uint64_t heat; // visits
    uint64_t pull; // visits that it shares with the pieces placed so far, the latest counting most
};

struct use {
    VECTOR(size_t) pieces;
    uint64_t start, count;
};

struct orderer {
    VECTOR(struct piece) pieces;
    VECTOR(struct use) uses;
    VECTOR(size_t) order;
};

static void orderer_deinit(struct orderer *orderer) {
    VECTOR_FOR_EACH (use, &orderer->uses)
        vector_deinit(&use->pieces);
    vector_deinit(&orderer->uses);
    vector_deinit(&orderer->pieces);
    vector_deinit(&orderer->order);
}

static void cut_into_pieces(struct orderer *orderer, const struct hot_type *type) {
    for (size_t i = 0; i < type->fields.count; i++) {
        const struct field_row *field = type->fields.items[i];
        struct piece *piece = i ? VECTOR_LAST(&orderer->pieces) : NULL;
        bool continues_bits = i && field->bits && type->fields.items[i - 1]->bits;
        if (!piece || (field->offset >= piece->offset + piece->size && !continues_bits)) {
            piece = VECTOR_APPEND(&orderer->pieces);
            *piece = (struct piece){.first = i, .offset = field->offset, .alignment = 1};
        }
        piece->end = i + 1;
        piece->size = max_u64(piece->size, field->offset + field->size - piece->offset);
        piece->is_fixed |= field->is_fixed;
        if (field->alignment <= MOST_ALIGNMENT && !(field->alignment & (field->alignment - 1)))
            piece->alignment = max_u64(piece->alignment, field->alignment);
    }
}

static void read_visit(struct orderer *orderer, const struct visit_row *visit,
                       struct text offsets) {
    struct use use = {.start = visit->start % CACHE_LINE, .count = visit->count};
    for (uint64_t offset; text_take_decimal(&offsets, &offset); text_take_prefix(&offsets, " ")) {
        size_t after = VECTOR_BISECT(piece, &orderer->pieces, piece->offset <= offset);
        if (!after || (use.pieces.count && *VECTOR_LAST(&use.pieces) == after - 1))
            continue;
        VECTOR_PUSH(&use.pieces, after - 1);
        count_add(&orderer->pieces.items[after - 1].heat, visit->count);
    }
    VECTOR_PUSH(&orderer->uses, use);
}

static void choose(struct orderer *orderer, size_t chosen) {
    VECTOR_PUSH(&orderer->order, chosen);
    orderer->pieces.items[chosen].is_placed = true;
    VECTOR_FOR_EACH (piece, &orderer->pieces)
        piece->pull -= piece->pull / 4;
    VECTOR_FOR_EACH (use, &orderer->uses) {
        size_t at = VECTOR_BISECT(index, &use->pieces, *index < chosen);
        if (at < use->pieces.count && use->pieces.items[at] == chosen)
            VECTOR_FOR_EACH (index, &use->pieces)
                count_add(&orderer->pieces.items[*index].pull, use->count);
    }
}

// A large piece must be worth the room that it takes from others.
static double merit(const struct piece *piece) {
    return ((double)piece->pull + (double)piece->heat / 2) / (double)max_u64(piece->size, 8);
}

// What is fixed stays at its end of the struct, and what was never used keeps its order.
static void choose_order(struct orderer *orderer) {
    size_t first_free = 0;
    for (size_t i = 0; i + 1 < orderer->pieces.count; i++)
        first_free = orderer->pieces.items[i].is_fixed ? i + 1 : first_free;
    for (size_t i = 0; i < first_free; i++)
        choose(orderer, i);
    while (orderer->order.count < orderer->pieces.count) {
        struct piece *best = NULL;
        VECTOR_FOR_EACH (piece, &orderer->pieces)
            if (!piece->is_placed && (!best || (!piece->is_fixed && merit(piece) > merit(best))))
                best = piece;
        choose(orderer, best - orderer->pieces.items);
    }
}

// A later piece that fits the hole before the next one goes there. Returns the end.
static uint64_t lay_out(struct orderer *orderer) {
    uint64_t end = 0;
    size_t *order = orderer->order.items;
    for (size_t i = 0; i < orderer->order.count; i++) {
        const struct piece *next = &orderer->pieces.items[order[i]];
        uint64_t hole_end = align_up(end, next->alignment);
        for (size_t j = i + 1; !next->is_fixed && end < hole_end && j < orderer->order.count; j++) {
            const struct piece *filler = &orderer->pieces.items[order[j]];
            if (filler->is_fixed || align_up(end, filler->alignment) + filler->size > hole_end)
                continue;
            size_t index = order[j];
            memmove(order + i + 1, order + i, (j - i) * sizeof(*order));
            order[i] = index;
            break;
        }
        struct piece *piece = &orderer->pieces.items[order[i]];
        bool stays = piece->is_fixed && order[i] + 1 < orderer->pieces.count;
        piece->new_offset = stays ? piece->offset : align_up(end, piece->alignment);
        end = piece->new_offset + piece->size;
    }
    return end;
}

// Which part of a large piece was used is not kept, so each counts for the line that it starts on.
static uint64_t replay(const struct orderer *orderer, bool is_moved) {
    uint64_t lines = 0;
    SCOPED(vector_deinit) VECTOR(uint64_t) seen = {0};
    VECTOR_FOR_EACH (use, &orderer->uses) {
        seen.count = 0;
        VECTOR_FOR_EACH (index, &use->pieces) {
            const struct piece *piece = &orderer->pieces.items[*index];
            uint64_t line =
                (use->start + (is_moved ? piece->new_offset : piece->offset)) / CACHE_LINE;
            size_t at = VECTOR_BISECT(other, &seen, *other < line);
            if (at == seen.count || seen.items[at] != line)
                *VECTOR_INSERT(&seen, at) = line;
        }
        count_add(&lines, saturating_multiply(seen.count, use->count));
    }
    return lines;
}

struct field_order field_order_of(const struct profile *profile, const struct hot_type *type) {
    struct field_order order = {0};
    SCOPED(orderer_deinit) struct orderer orderer = {0};
    cut_into_pieces(&orderer, type);
    VECTOR_FOR_EACH (visit, &type->visits) {
        read_visit(&orderer, *visit, text_from(names_string(&profile->names, (*visit)->offsets)));
        count_add(&order.visits, (*visit)->count);
    }
    if (order.visits < LEAST_VISITS || orderer.pieces.count > MOST_PIECES)
        return order;
    choose_order(&orderer);
    order.size = align_up(lay_out(&orderer), max_u64(type->row->alignment, 1));
    order.lines_before = replay(&orderer, false);
    order.lines_after = replay(&orderer, true);
    if ((double)order.lines_after * 100 >= (double)order.lines_before * (100 - LEAST_SAVED_PERCENT))
        return order;
    VECTOR_FOR_EACH (index, &orderer.order) {
        const struct piece *piece = &orderer.pieces.items[*index];
        for (size_t i = piece->first; i < piece->end; i++)
            VECTOR_PUSH(&order, (struct moved_field){type->fields.items[i],
                                                     piece->new_offset - piece->offset +
                                                         type->fields.items[i]->offset});
    }
    return order;
}
