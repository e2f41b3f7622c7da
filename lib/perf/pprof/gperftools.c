// What gperftools writes for CPUPROFILE: records of 64-bit words, and then /proc/self/maps. A record
// is a count, a depth and that many addresses. The first and the last have a count of 0.
#include "perf/pprof/stacks.h"

static bool gperftools_recognizes(struct text head) {
    static const uint64_t start[] = {0, 3, 0};
    return head.size >= sizeof(start) && memcmp(head.data, start, sizeof(start)) == 0;
}

static void read_stack(struct stack_list *stacks, struct cursor words, uint64_t count) {
    for (uint64_t i = 0, ip = 0; cursor_left(&words); i++) {
        uint64_t address = cursor_u64(&words);
        if (i != 1 || address != ip) // some unwinders find the interrupted instruction again
            VECTOR_PUSH(&stacks->addresses, address);
        ip = address;
    }
    stacks_add(stacks, count);
}

// "55d0c8a00000-55d0c8a21000 r-xp 00002000 08:01 1234 /usr/bin/app"
static void read_mapping(struct recording *recording, struct text line) {
    struct change mapping = {0};
    struct text permissions, offset, device, inode;
    uint64_t end;
    if (!text_take_hex(&line, &mapping.start) || !text_take_prefix(&line, "-") ||
        !text_take_hex(&line, &end) || !text_take_word(&line, &permissions) ||
        !text_take_word(&line, &offset) || !text_to_hex(offset, &mapping.offset) ||
        !text_take_word(&line, &device) || !text_take_word(&line, &inode) || end < mapping.start ||
        !memchr(permissions.data, 'x', permissions.size))
        return;
    mapping.size = end - mapping.start;
    line = text_trim(line);
    stacks_add_mapping(recording, mapping, line.size ? line : text_from("//anon"));
}

static struct error *gperftools_open(struct recording *recording) {
    SCOPED(buffer_deinit) struct buffer input = {0};
    TRY(stacks_open(recording, &input));
    struct cursor words = cursor_over(input.items, input.count);
    for (int ends = 0; ends < 2;) {
        uint64_t count = cursor_u64(&words);
        struct cursor addresses =
            cursor_slice(&words, saturating_multiply(cursor_u64(&words), sizeof(uint64_t)));
        if (words.overrun)
            return error_hint(error_new("the profile from gperftools is cut short"),
                              "let the program exit by itself, or call ProfilerStop");
        ends += !count;
        if (count)
            read_stack(recording->reader, addresses, count);
    }
    struct text maps = text_skip(buffer_text(&input), words.pos);
    for (struct text line; text_take_line(&maps, &line);)
        read_mapping(recording, line);
    return NULL;
}

const struct recording_format gperftools_format = {
    .name = "gperftools",
    .is_complete = true,
    .recognizes = gperftools_recognizes,
    .open = gperftools_open,
    .read_chunk = stacks_read_chunk,
    .next_sample = stacks_next_sample,
    .close = stacks_close,
};
