// pprof's protocol buffer, with or without gzip.
//
// A profile of a fleet has mappings from many processes, which may overlap, and each location names
// its own. So every mapping is moved to a slot of one made-up address space.
#include "perf/pprof/stacks.h"
#include "support/io/file.h"

#include <pprof.pb-c.h>
#define ZLIB_CONST
#include <zlib.h>

#define SLOT_SIZE ((uint64_t)1 << 32)

enum { NOWHERE = 1, WIRE_NUMBER = 0, WIRE_BYTES = 2, LAST_FIELD = 15 };

static bool is_gzip(struct text bytes) {
    return text_starts_with(bytes, "\x1f\x8b");
}

// Gives as much as it can, up to about `most_bytes`, and says whether that was all.
static bool gunzip(struct text packed, uint64_t most_bytes, struct buffer *out) {
    z_stream stream = {.next_in = (const Bytef *)packed.data, .avail_in = packed.size};
    int status = inflateInit2(&stream, MAX_WBITS + 16);
    while (status == Z_OK && out->count < most_bytes) {
        Bytef piece[1 << 16];
        stream.next_out = piece;
        stream.avail_out = sizeof(piece);
        status = inflate(&stream, Z_NO_FLUSH);
        buffer_put(out, piece, sizeof(piece) - stream.avail_out);
        if (status == Z_STREAM_END && stream.avail_in) // a file may have several members
            status = inflateReset(&stream);
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END;
}

// The format has no magic number, but little else begins with a few of its fields and no others.
static bool pprof_recognizes(struct text head) {
    SCOPED(buffer_deinit) struct buffer unpacked = {0};
    if (is_gzip(head)) {
        gunzip(head, 1, &unpacked);
        head = buffer_text(&unpacked);
    }
    struct cursor bytes = cursor_over(head.data, head.size);
    unsigned fields = 0;
    for (; cursor_left(&bytes); fields++) {
        uint8_t key = cursor_u8(&bytes), field = key >> 3;
        bool has_bytes = field <= 6 || field == 11 || (field == 13 && key % 8 == WIRE_BYTES);
        if (!field || field > LAST_FIELD || key % 8 != (has_bytes ? WIRE_BYTES : WIRE_NUMBER))
            return false;
        uint64_t number = cursor_uleb(&bytes);
        cursor_skip(&bytes, has_bytes ? number : 0);
    }
    return fields >= 3;
}

static void pprof_freep(Pprof__Profile **profile) {
    pprof__profile__free_unpacked(*profile, NULL);
}

static const char *string_at(const Pprof__Profile *profile, int64_t index) {
    return (uint64_t)index < profile->n_strings ? profile->strings[index] : "";
}

// Which of a sample's values counts it, and in what unit. Some profilers give only the time.
static struct error *choose_value(const Pprof__Profile *profile, size_t *index, uint64_t *unit) {
    const char *kind = profile->period_type ? string_at(profile, profile->period_type->type) : "";
    *index = SIZE_MAX;
    for (size_t i = profile->n_sample_types; i-- > 0;) {
        struct text type = text_from(string_at(profile, profile->sample_types[i]->type));
        bool is_count = text_is(type, "samples") || text_is(type, "sample") ||
                        text_ends_with(type, "_sample"); // from perf_to_profile
        if (is_count || (*index == SIZE_MAX && text_starts_with(type, "cpu")))
            *index = i;
        kind = *kind ? kind : type.data;
    }
    if (*index == SIZE_MAX || strcmp(kind, "space") == 0)
        return error_hint(
            error_new("the pprof profile is of '%s', and not of processor time", kind),
            "give a CPU profile");
    *unit = 0;
    for (size_t i = 0; i < profile->n_samples; i++) {
        const Pprof__Sample *sample = profile->samples[i];
        if (sample->n_values != profile->n_sample_types)
            return error_hint(error_new("the pprof profile is damaged"), "fetch it again");
        if (sample->values[*index] < 0)
            return error_hint(error_new("the pprof profile is a difference of two"),
                              "give the newer one alone");
        *unit = common_divisor(*unit, sample->values[*index]);
    }
    bool is_time = strstr(string_at(profile, profile->sample_types[*index]->unit), "seconds");
    bool period_fits = profile->period > 1 && *unit % profile->period == 0;
    *unit = !is_time || !*unit ? 1 : period_fits ? (uint64_t)profile->period : *unit;
    return NULL;
}

// As in pprof itself, a mapping from 0 with no bounds holds link-time addresses.
static bool is_unbounded(const Pprof__Mapping *mapping) {
    return !mapping->start && !mapping->offset && (!mapping->limit || mapping->limit == UINT64_MAX);
}

static uint64_t size_of(const Pprof__Mapping *mapping) {
    return is_unbounded(mapping) ? SLOT_SIZE : min_u64(mapping->limit - mapping->start, SLOT_SIZE);
}

static void place_mappings(struct recording *recording, const Pprof__Profile *profile,
                           struct u64_map *slots) {
    for (size_t i = 0; i < profile->n_mappings; i++) {
        const Pprof__Mapping *mapping = profile->mappings[i];
        const char *file = string_at(profile, mapping->file);
        *u64_map_slot(slots, mapping->id) = i + 1;
        stacks_add_mapping(recording,
                           (struct change){.start = (i + 1) * SLOT_SIZE,
                                           .size = size_of(mapping),
                                           .offset = mapping->offset,
                                           .starts_at_link_zero = is_unbounded(mapping),
                                           .build_id = build_id_parse(
                                               text_from(string_at(profile, mapping->build_id)))},
                           text_from(*file ? file : "unnamed"));
    }
}

static uint64_t place_location(const Pprof__Profile *profile, struct u64_map *slots,
                               const Pprof__Location *location) {
    if (!location->address || location->address >> 63) // the kernel is known by its addresses
        return location->address;
    uint64_t slot = *u64_map_slot(slots, location->mapping_id);
    const Pprof__Mapping *mapping = slot ? profile->mappings[slot - 1] : NULL;
    return mapping && location->address - mapping->start < size_of(mapping)
               ? slot * SLOT_SIZE + location->address - mapping->start
               : NOWHERE;
}

static struct error *read_profile(struct recording *recording, const Pprof__Profile *profile) {
    size_t value;
    uint64_t unit = 1, any_address = 0;
    TRY(choose_value(profile, &value, &unit));
    SCOPED(u64_map_deinit) struct u64_map slots = {0}, addresses = {0};
    place_mappings(recording, profile, &slots);
    for (size_t i = 0; i < profile->n_locations; i++)
        any_address |= *u64_map_slot(&addresses, profile->locations[i]->id) =
            place_location(profile, &slots, profile->locations[i]);
    if (profile->n_locations && !any_address)
        return error_hint(error_new("the pprof profile has names and lines, but no addresses"),
                          "fetch it as it was recorded, before its addresses were dropped");
    struct stack_list *stacks = recording->reader;
    for (size_t i = 0; i < profile->n_samples; i++) {
        const Pprof__Sample *sample = profile->samples[i];
        // A caller's address has been moved back by one, into its call.
        for (size_t depth = 0; depth < sample->n_location_ids; depth++)
            VECTOR_PUSH(&stacks->addresses,
                        *u64_map_slot(&addresses, sample->location_ids[depth]) + (depth > 0));
        stacks_add(stacks, sample->values[value] / unit);
    }
    return NULL;
}

static struct error *pprof_open(struct recording *recording) {
    SCOPED(buffer_deinit) struct buffer input = {0}, unpacked = {0};
    TRY(stacks_open(recording, &input));
    struct text bytes = buffer_text(&input);
    bool is_whole = !is_gzip(bytes) || gunzip(bytes, FILE_MOST_BYTES, &unpacked);
    bytes = is_gzip(bytes) ? buffer_text(&unpacked) : bytes;
    SCOPED(pprof_freep) Pprof__Profile *profile =
        is_whole ? pprof__profile__unpack(NULL, bytes.size, (const uint8_t *)bytes.data) : NULL;
    if (!profile || !profile->n_strings)
        return error_hint(error_new("the pprof profile is damaged or cut short"), "fetch it again");
    return read_profile(recording, profile);
}

const struct recording_format pprof_format = {
    .name = "pprof",
    .is_complete = true,
    .recognizes = pprof_recognizes,
    .open = pprof_open,
    .read_chunk = stacks_read_chunk,
    .next_sample = stacks_next_sample,
    .close = stacks_close,
};
