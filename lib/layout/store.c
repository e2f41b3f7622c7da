// A stored plan is its version, a hash of the rest, and each vector as a count and its entries.
#include "layout/store.h"

#include "profile/format/sections.h"
#include "support/io/file.h"

// Raise this with any change to the entries, or to the decisions that they hold.
enum { PLAN_VERSION = 5 };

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

static void *borrow_entries(struct cursor *bytes, size_t entry_size, size_t *count) {
    *count = cursor_u64(bytes);
    return (void *)cursor_slice(bytes, saturating_multiply(*count, entry_size)).data;
}

static struct error *plan_decode(struct plan *plan, struct cursor *bytes) {
    uint64_t hash = cursor_u64(bytes);
    if (hash != hash_bytes(bytes->data + bytes->pos, cursor_left(bytes)))
        return error_damaged("placement plan");
#define BORROW(vector)                                                                             \
    plan->vector.items = borrow_entries(bytes, sizeof(*plan->vector.items), &plan->vector.count);
    PLAN_VECTORS(BORROW)
#undef BORROW
    return bytes->overrun ? error_damaged("placement plan") : NULL;
}

// Reading no part of a profile still checks its frame, its checksum and the version of its tables.
static struct error *check_profile(struct text bytes) {
    SCOPED(profile_deinit) struct profile nothing = {0};
    return profile_decode_parts(&nothing, bytes, 0);
}

static struct error *plan_derive(struct plan_file *file) {
    SCOPED(profile_deinit) struct profile profile = {0};
    TRY(profile_decode(&profile, file->mapped));
    file->is_derived = true;
    plan_build(&file->plan, &profile);
    return NULL;
}

static struct error *plan_load(struct plan_file *file) {
    TRY(check_profile(file->mapped));
    struct cursor bytes = cursor_over(file->mapped.data, file->mapped.size);
    if (cursor_uleb(&bytes) != MAGIC_EXTBINARY)
        return NULL;
    cursor_uleb(&bytes); // LLVM's version
    SCOPED(vector_deinit) struct stored_sections sections = {0};
    TRY(sections_decode(&bytes, &sections));
    bool has_tables = false;
    VECTOR_FOR_EACH (section, &sections) {
        has_tables |= section->type == SECTION_HEARTH_TABLE;
        if (section->type != SECTION_HEARTH_PLAN)
            continue;
        TRY(section_unpack(section, &file->unpacked));
        if (cursor_u64(&section->bytes) == PLAN_VERSION)
            return plan_decode(&file->plan, &section->bytes);
    }
    return has_tables ? plan_derive(file) : NULL;
}

struct error *plan_file_open(struct plan_file *file, const char *path) {
    TRY(file_map(path, &file->mapped));
    return error_wrap(plan_load(file), "%s", path);
}

void plan_file_close(struct plan_file *file) {
    if (file->is_derived)
        plan_deinit(&file->plan);
    file_unmap(&file->mapped);
    buffer_deinit(&file->unpacked);
}
