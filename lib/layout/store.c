// A stored plan is its version, a hash of the rest, and each vector as a count and its entries.
#include "layout/store.h"

#include "profile/format/sections.h"
#include "support/file.h"

// Raise this with any change to the entries, or to the decisions that they hold.
enum { PLAN_VERSION = 1 };

#define PLAN_VECTORS(X) X(hot) X(cold) X(quiet) X(functions) X(vtable_uses)

static void plan_encode(const struct plan *plan, struct buffer *out) {
    SCOPED(buffer_deinit) struct buffer body = {0};
#define PUT(vector)                                                                                \
    buffer_put_u64(&body, plan->vector.count);                                                     \
    buffer_put(&body, plan->vector.items, plan->vector.count * sizeof(*plan->vector.items));
    PLAN_VECTORS(PUT)
#undef PUT
    buffer_put_u64(out, PLAN_VERSION);
    buffer_put_u64(out, hash_bytes(body.items, body.count));
    buffer_put(out, body.items, body.count);
}

struct error *plan_write_profile(const struct profile *profile, const struct write_options *options,
                                 const char *path) {
    SCOPED(buffer_deinit) struct buffer bytes = {0};
    if (options->format == PROFILE_EXTBINARY && !options->omit_tables) {
        SCOPED(plan_deinit) struct plan plan = {0};
        plan_build(&plan, profile);
        plan_encode(&plan, &bytes);
    }
    struct write_options with_plan = *options;
    with_plan.plan = buffer_text(&bytes);
    return profile_write(profile, &with_plan, path);
}

static void *copy_entries(struct cursor *bytes, size_t entry_size, size_t *count) {
    uint64_t wanted = cursor_u64(bytes);
    struct cursor entries = cursor_slice(bytes, saturating_multiply(wanted, entry_size));
    *count = bytes->overrun ? 0 : wanted;
    return *count ? memcpy(xmalloc(entries.size), entries.data, entries.size) : NULL;
}

static struct error *plan_decode(struct plan *plan, struct cursor *bytes) {
    uint64_t hash = cursor_u64(bytes);
    if (hash != hash_bytes(bytes->data + bytes->pos, cursor_left(bytes)))
        return error_damaged("placement plan");
#define TAKE_ENTRIES(vector)                                                                       \
    plan->vector.items = copy_entries(bytes, sizeof(*plan->vector.items), &plan->vector.count);    \
    plan->vector.capacity = plan->vector.count;
    PLAN_VECTORS(TAKE_ENTRIES)
#undef TAKE_ENTRIES
    return bytes->overrun ? error_damaged("placement plan") : NULL;
}

static struct error *plan_derive(struct plan *plan, struct text bytes, uint64_t wanted) {
    SCOPED(profile_deinit) struct profile profile = {0};
    TRY(profile_decode_parts(&profile, bytes, wanted));
    plan_build(plan, &profile);
    return NULL;
}

static struct error *plan_load(struct plan *plan, struct text bytes) {
    // Reading no part of a profile still checks its frame, and the version of its tables.
    TRY(plan_derive(plan, bytes, 0));
    struct cursor file = cursor_over(bytes.data, bytes.size);
    if (cursor_uleb(&file) != MAGIC_EXTBINARY)
        return NULL;
    cursor_uleb(&file);
    SCOPED(vector_deinit) struct stored_sections sections = {0};
    TRY(sections_decode(&file, &sections));
    bool has_tables = false;
    VECTOR_FOR_EACH (section, &sections) {
        has_tables |= section->type == SECTION_HEARTH_TABLE;
        if (section->type != SECTION_HEARTH_PLAN)
            continue;
        SCOPED(buffer_deinit) struct buffer storage = {0};
        TRY(section_unpack(section, &storage));
        if (cursor_u64(&section->bytes) == PLAN_VERSION)
            return plan_decode(plan, &section->bytes);
    }
    return has_tables ? plan_derive(plan, bytes, UINT64_MAX) : NULL;
}

struct error *plan_read(struct plan *plan, const char *path) {
    SCOPED(file_unmap) struct text bytes = {0};
    TRY(file_map(path, &bytes));
    return error_wrap(plan_load(plan, bytes), "%s", path);
}
