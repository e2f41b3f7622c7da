#include "tally/spaces/image.h"

#include "support/machine.h"

enum { LARGEST_PAGE = 64 << 10 };

static bool overlaps_in_file(const struct segment *segment, const struct change *mapping) {
    return mapping->offset < segment->offset + segment->file_size &&
           segment->offset < saturating_add(mapping->offset, mapping->size);
}

static uint64_t bias_if_segment(const struct segment *segment, const struct change *mapping) {
    return mapping->start - mapping->offset + segment->offset - segment->address;
}

static bool has_segment_shape(const struct segment *segment, const struct change *mapping) {
    for (uint64_t page = SMALL_PAGE; page <= LARGEST_PAGE; page *= 4)
        if (mapping->offset == align_down(segment->offset, page) &&
            mapping->size == align_up(segment->address % page + segment->file_size, page))
            return true;
    return false;
}

bool image_find_bias(const struct binary_info *binary, const struct change *mapping,
                     uint64_t *bias) {
    *bias = mapping->start;
    if (mapping->starts_at_link_zero)
        return true;
    // A program that reads its own file maps more of it than the loader does.
    if (!mapping->executable &&
        mapping->size > align_up(image_end(binary) - image_start(binary), SMALL_PAGE))
        return false;
    int best = -1;
    VECTOR_FOR_EACH (segment, &binary->segments) {
        if (segment->executable != mapping->executable || !overlaps_in_file(segment, mapping))
            continue;
        bool starts_alike = mapping->offset == align_down(segment->offset, SMALL_PAGE);
        int likeness = 2 * starts_alike + (segment->writable == mapping->writable);
        if (likeness > best)
            *bias = bias_if_segment(segment, mapping);
        best = likeness > best ? likeness : best;
    }
    return best >= 0;
}

bool image_explains(const struct binary_info *binary, uint64_t bias, const struct change *mapping) {
    VECTOR_FOR_EACH (segment, &binary->segments)
        if (bias_if_segment(segment, mapping) == bias &&
            (segment->executable || !mapping->executable))
            return true;
    return false;
}

bool image_has_shape(const struct binary_info *binary, const struct change *mapping) {
    VECTOR_FOR_EACH (segment, &binary->segments)
        if (segment->executable && has_segment_shape(segment, mapping))
            return true;
    return false;
}
