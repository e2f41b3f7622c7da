// The fields that perf script prints before a branch stack. Any may be absent, but their order is
// fixed:
//
//     comm pid/tid [cpu] time: period event: addr data_src |decoded| weight ip sym (dso) registers
#include "perf/data_source.h"
#include "perf/script/reader.h"

enum {
    MOST_WORDS = 96,
    LEAST_IP_DIGITS = 4,
    PERIOD_WIDTH = 10, // the padding tells bare numbers apart, when nothing else does
    ADDRESS_WIDTH = 16,
};

struct words {
    struct text items[MOST_WORDS];
    size_t count;
    const char *line;
};

static size_t padded_width(const struct words *words, size_t i) {
    const struct text *before = i ? &words->items[i - 1] : NULL;
    const char *start = before ? before->data + before->size + 1 : words->line;
    return words->items[i].data + words->items[i].size - start;
}

// Symbols such as `face` are valid hex too, but have no digit.
static bool word_is_address(struct text word, uint64_t *address) {
    if (word.size < LEAST_IP_DIGITS || !text_to_hex(word, address))
        return false;
    for (size_t i = 0; i < word.size; i++)
        if (word.data[i] <= '9')
            return true;
    return false;
}

static void read_registers(struct sample_reader *reader, struct text rest) {
    static const char *const names[] = {"AX", "BX",    "CX",  "DX",  "SI",  "DI",  "BP",  "SP",
                                        "IP", "FLAGS", "CS",  "SS",  "DS",  "ES",  "FS",  "GS",
                                        "R8", "R9",    "R10", "R11", "R12", "R13", "R14", "R15"};
    for (struct text word; text_take_word(&rest, &word);)
        for (size_t i = 0; i < ARRAY_COUNT(names); i++) {
            struct text value = word;
            if (text_take_prefix(&value, names[i]) && text_take_prefix(&value, ":") &&
                text_to_hex(value, &reader->registers[i]))
                reader->sample.register_mask |= 1U << i;
        }
}

static void split_words(struct sample_reader *reader, struct text rest, struct words *words) {
    words->line = rest.data;
    words->count = 0;
    for (struct text word; words->count < MOST_WORDS && text_take_word(&rest, &word);) {
        if (text_is(word, "ABI:2"))
            read_registers(reader, rest);
        if (text_starts_with(word, "ABI:") || text_is(word, "insn:") || text_is(word, "ilen:"))
            break;
        words->items[words->count++] = word;
    }
}

// Reads the words before `end`, from the last backwards, since a command's name can be anything.
static void read_thread(struct sample *sample, const struct words *words, size_t end) {
    for (size_t back = 1; back <= min_u64(end, 3); back++) {
        struct text word = words->items[end - back];
        uint64_t tid;
        if (text_to_decimal(word, &tid) && tid < PID_UNKNOWN) {
            sample->tid = (uint32_t)tid;
            return;
        }
        if (script_take_ids(&word, &sample->pid, &sample->tid))
            return;
    }
}

// A lone number before the event is the period, unless it stands where only a thread would.
static size_t read_period(struct sample *sample, const struct words *words, size_t end,
                          bool follows_time) {
    uint64_t period, tid;
    if (!end || !text_to_decimal(words->items[end - 1], &period))
        return end;
    struct text before = end > 1 ? words->items[end - 2] : text_from("");
    bool follows_thread = text_take_decimal(&before, &tid) || text_starts_with(before, "[");
    if (!follows_time && !follows_thread && padded_width(words, end - 1) < PERIOD_WIDTH)
        return end;
    sample->period = period;
    return end - 1;
}

struct header {
    size_t end; // the first word after it; 0 when there is neither time nor event
    bool has_time, has_event;
};

static struct header read_header(struct sample_reader *reader, const struct words *words) {
    struct sample *sample = &reader->sample;
    struct header header = {0};
    for (size_t i = 0; i < words->count && !header.has_time; i++)
        if (script_word_is_time(words->items[i], &sample->time)) {
            header = (struct header){.end = i + 1, .has_time = true};
            read_thread(sample, words, i);
        }
    size_t event_limit = header.has_time ? min_u64(header.end + 2, words->count) : words->count;
    for (size_t i = header.end; i < event_limit && !header.has_event; i++) {
        struct text word = words->items[i];
        if (word.data[word.size - 1] != ':')
            continue;
        script_set_event(reader, (struct text){word.data, word.size - 1});
        size_t thread_end = read_period(sample, words, i, header.has_time);
        if (!header.has_time)
            read_thread(sample, words, thread_end);
        header.end = i + 1;
        header.has_event = true;
    }
    return header;
}

// The data address is the first word in [first, end) that can be nothing else; `end` if none is.
static size_t find_data_address(const struct words *words, struct header header, size_t end) {
    for (size_t i = header.end; i < end; i++) {
        uint64_t value;
        struct text word = words->items[i];
        if (!text_to_hex(word, &value))
            continue;
        bool is_padded = padded_width(words, i) >= ADDRESS_WIDTH;
        if (header.has_event || (is_padded && word.data[0] <= '9') || word.size > PERIOD_WIDTH ||
            (word_is_address(word, &value) && !text_to_decimal(word, &value)))
            return i;
    }
    return end;
}

static void read_access(struct sample_reader *reader, const struct words *words, size_t first,
                        size_t end) {
    struct access access = {.ip = reader->sample.ip};
    uint64_t data_source = 0, latency;
    size_t i = first + 1;
    for (; i < end && !text_is(words->items[i], "|OP"); i++)
        continue;
    if (i < end && (i == first + 1 || !text_to_hex(words->items[i - 1], &data_source)))
        return; // the first number was the data source itself
    for (; i < end && !access.latency; i++)
        if (text_to_decimal(words->items[i], &latency))
            access.latency = (uint32_t)latency;
    if (text_to_hex(words->items[first], &access.address) && access.address &&
        data_source_describe(data_source, &access))
        VECTOR_PUSH(&reader->accesses, access);
}

void script_read_symbol_offset(struct sample *sample, struct text rest) {
    const char *symbol = rest.data;
    uint64_t offset;
    if (!text_take_through(&rest, "+0x"))
        return;
    size_t symbol_size = rest.data - symbol - strlen("+0x");
    if (!text_take_hex(&rest, &offset))
        return;
    rest = text_trim(rest);
    const char *close = text_take_prefix(&rest, "(") ? memrchr(rest.data, ')', rest.size) : NULL;
    if (close)
        sample->symbol_offset = (struct symbol_offset){
            text_trim((struct text){symbol, symbol_size}), {rest.data, close - rest.data}, offset};
}

bool script_read_fields(struct sample_reader *reader, struct text fields, bool has_ip) {
    struct sample *sample = &reader->sample;
    struct words words;
    split_words(reader, fields, &words);
    struct header header = read_header(reader, &words);

    size_t end = words.count;
    uint64_t ip;
    for (size_t i = end; has_ip && !sample->ip && i-- > header.end;)
        if (word_is_address(words.items[i], &ip) ||
            (words.count == 1 && text_to_hex(words.items[i], &ip))) {
            sample->ip = ip;
            end = i;
            script_read_symbol_offset(
                sample, text_skip(fields, words.items[i].data + words.items[i].size - fields.data));
        }
    size_t address = find_data_address(&words, header, end);
    if (address < end)
        read_access(reader, &words, address, end);
    if (header.has_time && !header.has_event && address > header.end)
        read_period(sample, &words, header.end + 1, true);
    if (!header.end)
        read_thread(sample, &words, read_period(sample, &words, address, false));
    return header.has_time || sample->ip;
}
