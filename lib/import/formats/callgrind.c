// Callgrind's format, of which Cachegrind's is a subset.
//
// "KEY: value" lines are a header, "KEY=name" lines say where the counts that follow belong, and a
// line of numbers is a position and a count for each event. "(7) name" defines an abbreviation that
// "(7)" uses, and a position may be relative to the one before. A call or a jump gives its target
// on one line and its source on the next.
#include "import/formats/formats.h"

#include <ctype.h>
#include <inttypes.h>

enum { MOST_EVENTS = 256 };

enum name_kind { NAME_OBJECT, NAME_FILE, NAME_FUNCTION, NAME_KIND_COUNT };
enum position_kind { POSITION_ADDRESS, POSITION_BLOCK, POSITION_LINE, POSITION_KIND_COUNT };

struct position {
    uint64_t parts[POSITION_KIND_COUNT];
};

struct parser {
    struct foreign_profile *profile;
    struct u64_map abbreviations[NAME_KIND_COUNT]; // to name ids
    bool has_position[POSITION_KIND_COUNT];
    VECTOR(uint32_t) events; // of the columns of this part

    struct foreign_site site, target;
    struct position position;
    struct foreign_branch *open_branch; // waits for its source

    // Of each part's first event.
    uint64_t counted, summary, totals;
    bool has_summary, has_totals;
};

static void parser_deinit(struct parser *parser) {
    for (int kind = 0; kind < NAME_KIND_COUNT; kind++)
        u64_map_deinit(&parser->abbreviations[kind]);
    vector_deinit(&parser->events);
}

// Takes a key of lower-case letters, and the ':' or '=' after it, which it returns. Otherwise 0.
static char take_key(struct text *line, struct text *key) {
    *key = (struct text){line->data, 0};
    while (key->size < line->size && islower((unsigned char)line->data[key->size]))
        key->size++;
    struct text rest = text_trim(text_skip(*line, key->size));
    if (!key->size || !rest.size || (rest.data[0] != ':' && rest.data[0] != '='))
        return 0;
    *line = text_trim(text_skip(rest, 1));
    return rest.data[0];
}

bool callgrind_recognizes(struct text head) {
    bool has_events = false;
    for (struct text line, key; text_take_line(&head, &line);) {
        line = text_trim(line);
        char mark = take_key(&line, &key);
        has_events |= mark == ':' && text_is(key, "events");
        if (has_events && ((mark == '=' && text_is(key, "fn")) || text_is(key, "totals") ||
                           text_is(key, "summary")))
            return true;
    }
    return false;
}

static bool to_number(struct text word, uint64_t *value) {
    *value = 0;
    if (text_is(word, "."))
        return true;
    return text_starts_with(word, "0x") ? text_to_hex(word, value) : text_to_decimal(word, value);
}

static struct error *read_events(struct parser *parser, struct text rest) {
    struct foreign_profile *profile = parser->profile;
    parser->events.count = 0;
    for (struct text word; text_take_word(&rest, &word);) {
        struct name event = names_intern_text(&profile->names, word);
        uint32_t index = 0;
        while (index < profile->events.count && !name_equal(profile->events.items[index], event))
            index++;
        if (index == MOST_EVENTS || parser->events.count == MOST_EVENTS)
            return error_new("there are more than %d events", MOST_EVENTS);
        if (index == profile->events.count)
            VECTOR_PUSH(&profile->events, event);
        VECTOR_PUSH(&parser->events, index);
    }
    return NULL;
}

static struct error *read_positions(struct parser *parser, struct text rest) {
    static const char *const kinds[POSITION_KIND_COUNT] = {"instr", "bb", "line"};
    struct text word = {0};
    bool has_word = text_take_word(&rest, &word);
    for (int kind = 0; kind < POSITION_KIND_COUNT; kind++)
        if ((parser->has_position[kind] = has_word && text_is(word, kinds[kind])))
            has_word = text_take_word(&rest, &word);
    return has_word ? error_new("unknown kind of position '%.*s'", TEXT_ARGS(word)) : NULL;
}

static struct error *read_header(struct parser *parser, struct text key, struct text rest) {
    if (text_is(key, "events"))
        return read_events(parser, rest);
    if (text_is(key, "positions"))
        return read_positions(parser, rest);
    struct text word = text_from("");
    uint64_t value;
    text_take_word(&rest, &word);
    bool is_number = to_number(word, &value);
    if (text_is(key, "cmd")) {
        parser->profile->program = names_intern_text(&parser->profile->names, word);
    } else if (text_is(key, "version")) {
        parser->profile->method = METHOD_CALLGRIND;
        if (is_number && value > 1)
            return error_new("the format has version %" PRIu64 ", and Hearth reads 1", value);
    } else if (text_is(key, "summary") && is_number) {
        count_add(&parser->summary, value);
        parser->has_summary = true;
    } else if (text_is(key, "totals") && is_number) {
        count_add(&parser->totals, value);
        parser->has_totals = true;
    }
    return NULL;
}

static struct name intern_name(struct parser *parser, enum name_kind kind, struct text text) {
    // Callgrind adds the depth of recursion, and on request the callers, after an apostrophe.
    const char *suffix = kind == NAME_FUNCTION ? memchr(text.data, '\'', text.size) : NULL;
    if (suffix && suffix != text.data)
        text.size = suffix - text.data;
    bool is_unknown = kind != NAME_FUNCTION && text_is(text, "???");
    return is_unknown ? (struct name){0} : names_intern_text(&parser->profile->names, text);
}

static struct error *read_name(struct parser *parser, enum name_kind kind, struct text text,
                               struct name *name) {
    struct text rest = text;
    uint64_t number;
    if (!text_take_prefix(&rest, "(") || !text_take_decimal(&rest, &number) ||
        !text_take_prefix(&rest, ")")) {
        *name = intern_name(parser, kind, text);
        return NULL;
    }
    if ((rest = text_trim(rest)).size)
        *u64_map_slot(&parser->abbreviations[kind], number) = intern_name(parser, kind, rest).id;
    const uint64_t *id = u64_map_find(&parser->abbreviations[kind], number);
    if (!id)
        return error_new("the name (%" PRIu64 ") was never defined", number);
    name->id = *id;
    return NULL;
}

// `position` holds the previous one, which the new one may be relative to.
static struct error *take_position(const struct parser *parser, struct text *rest,
                                   struct position *position, struct foreign_site *site) {
    for (int kind = 0; kind < POSITION_KIND_COUNT; kind++) {
        struct text word;
        uint64_t value, *part = &position->parts[kind];
        if (!parser->has_position[kind])
            continue;
        if (!text_take_word(rest, &word))
            return error_new("expected a position");
        if (text_is(word, "*"))
            continue;
        bool adds = word.data[0] == '+', subtracts = word.data[0] == '-';
        if (!to_number(text_skip(word, adds || subtracts), &value))
            return error_new("expected a position, not '%.*s'", (int)min_u64(word.size, 40),
                             word.data);
        *part = adds ? *part + value : subtracts ? *part - value : value;
    }
    site->address = position->parts[POSITION_ADDRESS];
    site->line = position->parts[POSITION_LINE];
    return NULL;
}

// The manual has "jcnd=EXECUTED TAKEN", and Callgrind writes "jcnd=TAKEN/EXECUTED".
static bool take_branch_count(struct text *rest, bool is_conditional, uint64_t *count) {
    uint64_t other = UINT64_MAX;
    if (!text_take_decimal(rest, count))
        return false;
    if (is_conditional) {
        text_take_prefix(rest, "/");
        *rest = text_trim(*rest);
        if (!text_take_decimal(rest, &other))
            return false;
    }
    *count = min_u64(*count, other);
    return true;
}

static struct error *read_branch(struct parser *parser, struct foreign_branches *list,
                                 bool is_conditional, struct text rest) {
    struct foreign_branch *branch = parser->open_branch = VECTOR_APPEND(list);
    const struct foreign_site *site = &parser->site, *target = &parser->target;
    branch->to.object = target->object.id ? target->object : site->object;
    branch->to.file = target->file.id ? target->file : site->file;
    branch->to.function = target->function.id ? target->function : site->function;
    parser->target = (struct foreign_site){0};
    parser->profile->method = METHOD_CALLGRIND;
    if (!take_branch_count(&rest, is_conditional, &branch->count))
        return error_new("expected a count");
    struct position position = parser->position;
    return take_position(parser, &rest, &position, &branch->to);
}

static struct error *read_assignment(struct parser *parser, struct text key, struct text rest) {
    struct foreign_site *site = &parser->site, *target = &parser->target;
    const struct {
        const char *key;
        enum name_kind kind;
        struct name *name;
    } names[] = {
        {"fn", NAME_FUNCTION, &site->function},
        {"fl", NAME_FILE, &site->file},
        {"fi", NAME_FILE, &site->file},
        {"fe", NAME_FILE, &site->file},
        {"ob", NAME_OBJECT, &site->object},
        {"cfn", NAME_FUNCTION, &target->function},
        {"cfi", NAME_FILE, &target->file},
        {"cfl", NAME_FILE, &target->file},
        {"cob", NAME_OBJECT, &target->object},
        {"jfi", NAME_FILE, &target->file},
        {"jfn", NAME_FUNCTION, &target->function},
    };
    for (size_t i = 0; i < ARRAY_COUNT(names); i++)
        if (text_is(key, names[i].key))
            return read_name(parser, names[i].kind, rest, names[i].name);
    if (text_is(key, "calls"))
        return read_branch(parser, &parser->profile->calls, false, rest);
    if (text_is(key, "jump") || text_is(key, "jcnd"))
        return read_branch(parser, &parser->profile->jumps, text_is(key, "jcnd"), rest);
    return error_new("unknown line '%.*s='", (int)min_u64(key.size, 40), key.data);
}

static struct error *read_counts(struct parser *parser, struct text rest) {
    struct foreign_profile *profile = parser->profile;
    struct foreign_cost cost = {parser->site, .first_count = profile->counts.count};
    struct text word;
    for (size_t column = 0; text_take_word(&rest, &word); column++) {
        uint64_t count;
        if (column == parser->events.count)
            return error_new("there are more counts than the %zu events", parser->events.count);
        if (word.data[0] == '-')
            return error_hint(error_new("a count is negative, as in a difference of two runs"),
                              "convert the output of one run");
        if (!to_number(word, &count))
            return error_new("expected a count, not '%.*s'", (int)min_u64(word.size, 40),
                             word.data);
        if (count)
            VECTOR_PUSH(&profile->counts,
                        (struct foreign_count){parser->events.items[column], count});
        count_add(&parser->counted, column ? 0 : count);
    }
    cost.end_count = profile->counts.count;
    if (cost.end_count != cost.first_count)
        VECTOR_PUSH(&profile->costs, cost);
    return NULL;
}

static struct error *read_line(struct parser *parser, struct text line) {
    struct text key;
    char mark = take_key(&line, &key);
    if (mark)
        return mark == ':' ? read_header(parser, key, line) : read_assignment(parser, key, line);
    // Before the events there may be a title, or what Valgrind printed.
    if (!line.size || line.data[0] == '#' || !parser->events.count)
        return NULL;
    TRY(take_position(parser, &line, &parser->position, &parser->site));
    if (!parser->site.function.id)
        return error_new("there are counts before any fn= line");
    if (!parser->open_branch)
        return read_counts(parser, line);
    // The counts after a call are the callee's, and are listed under it too.
    TAKE(parser->open_branch)->from = parser->site;
    return NULL;
}

// Cachegrind ends with "summary:". Callgrind starts with that, and ends with "totals:".
static struct error *check_end(const struct parser *parser, struct error **warning) {
    const char *hint = "let the program exit, and copy the whole file";
    uint64_t stated = parser->has_totals ? parser->totals : parser->summary;
    if (!parser->has_totals && parser->counted < stated)
        return error_hint(error_new("the file is cut short: its lines hold %" PRIu64
                                    " of the %" PRIu64 " counts that its summary gives",
                                    parser->counted, stated),
                          "%s", hint);
    if (!parser->has_totals && !parser->has_summary && parser->profile->program.id)
        *warning =
            error_hint(error_new("there is no summary, so the file may be cut short"), "%s", hint);
    else if ((parser->has_totals || parser->has_summary) && parser->counted != stated)
        *warning = error_new("the lines hold %" PRIu64 " counts, but the file's total is %" PRIu64,
                             parser->counted, stated);
    return NULL;
}

struct error *callgrind_parse(struct foreign_profile *profile, struct text text,
                              struct error **warning) {
    SCOPED(parser_deinit) struct parser parser = {profile, .has_position[POSITION_LINE] = true};
    profile->method = METHOD_CACHEGRIND;
    struct text line;
    for (size_t number = 1; text_take_line(&text, &line); number++)
        TRY(error_hint(error_wrap(read_line(&parser, text_trim(line)), "line %zu", number),
                       "pass the file as Valgrind wrote it"));
    return check_end(&parser, warning);
}
