#include "profile/format/text.h"
#include "profile/order.h"

#include <inttypes.h>

struct text_writer {
    const struct profile *profile;
    const struct profile_order *order;
    struct buffer *out;
};

static void put_name(const struct text_writer *writer, struct name name) {
    buffer_put_string(writer->out, names_string(&writer->profile->names, name));
}

static void put_location(const struct text_writer *writer, struct location at) {
    buffer_printf(writer->out, at.discriminator ? "%u.%u" : "%u", at.line, at.discriminator);
}

static void begin_line(const struct text_writer *writer, int depth, struct location at) {
    buffer_printf(writer->out, "%*s", depth, "");
    put_location(writer, at);
    buffer_put_string(writer->out, ": ");
}

static void put_name_count(const struct text_writer *writer, struct name name, uint64_t count) {
    put_name(writer, name);
    buffer_printf(writer->out, ":%" PRIu64, count);
}

static void put_vtables(const struct text_writer *writer, const struct samples *samples, int depth,
                        struct location at) {
    size_t i = VECTOR_BISECT(site, &samples->vtable_sites, location_compare(site->at, at) < 0);
    if (i == samples->vtable_sites.count)
        return;
    const struct vtable_site *site = &samples->vtable_sites.items[i];
    if (location_compare(site->at, at) || !site->vtables.count)
        return;
    begin_line(writer, depth, at);
    buffer_put_string(writer->out, "vtables ");
    SCOPED(vector_deinit) struct name_counts vtables = order_by_name(writer->order, &site->vtables);
    VECTOR_FOR_EACH (vtable, &vtables) {
        put_name_count(writer, vtable->name, vtable->count);
        buffer_put_u8(writer->out, ' ');
    }
    buffer_put_u8(writer->out, '\n');
}

static void put_line(const struct text_writer *writer, const struct body_line *line, int depth) {
    begin_line(writer, depth, line->at);
    buffer_printf(writer->out, "%" PRIu64, line->count);
    SCOPED(vector_deinit) struct name_counts targets =
        order_by_count(writer->order, &line->targets);
    VECTOR_FOR_EACH (target, &targets) {
        buffer_put_u8(writer->out, ' ');
        put_name_count(writer, target->name, target->count);
    }
    buffer_put_u8(writer->out, '\n');
}

static void put_body(const struct text_writer *writer, const struct samples *samples, int depth) {
    VECTOR_FOR_EACH (line, &samples->lines) {
        put_line(writer, line, depth);
        put_vtables(writer, samples, depth, line->at);
    }
    SCOPED(vector_deinit) struct inlinee_list inlinees = order_inlinees(writer->order, samples);
    VECTOR_FOR_EACH (inlinee, &inlinees) {
        begin_line(writer, depth, inlinee->at);
        put_name_count(writer, inlinee->samples->name, inlinee->samples->total);
        buffer_put_u8(writer->out, '\n');
        put_body(writer, inlinee->samples, depth + 1);
        if (inlinee == VECTOR_LAST(&inlinees) || location_compare(inlinee->at, inlinee[1].at))
            put_vtables(writer, samples, depth, inlinee->at);
    }
    if (writer->profile->traits.probes)
        buffer_printf(writer->out, "%*s!CFGChecksum: %" PRIu64 "\n", depth, "", samples->checksum);
    if (samples->attributes)
        buffer_printf(writer->out, "%*s!Attributes: %u\n", depth, "", samples->attributes);
}

static void put_context(const struct text_writer *writer, struct context context) {
    buffer_put_u8(writer->out, '[');
    for (size_t i = 0; i + 1 < context.depth; i++) {
        put_name(writer, context.frames[i].function);
        buffer_put_u8(writer->out, ':');
        put_location(writer, context.frames[i].call);
        buffer_put_string(writer->out, " @ ");
    }
    put_name(writer, context.frames[context.depth - 1].function);
    buffer_put_u8(writer->out, ']');
}

void text_profile_encode(const struct profile *profile, struct buffer *out) {
    SCOPED(profile_order_deinit) struct profile_order order = profile_order_of(profile);
    struct text_writer writer = {profile, &order, out};
    VECTOR_FOR_EACH (root, &order.roots) {
        if (profile->traits.full_contexts)
            put_context(&writer, root->context);
        else
            put_name(&writer, root->samples->name);
        buffer_printf(out, ":%" PRIu64 ":%" PRIu64 "\n", root->samples->total, root->samples->head);
        put_body(&writer, root->samples, 1);
    }
}
