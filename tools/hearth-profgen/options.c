// LLVM's spellings are not getopt's: a name takes one dash or two and is never abbreviated, and a
// switch takes a value, but only after "=".
#include "hearth-profgen/options.h"

#include "common/diagnostics.h"
#include "hearth-profgen/quirks.h"
#include "profile/summary.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

// From libiberty, whose header declares an xmalloc that differs from Hearth's.
void expandargv(int *argc, char ***argv);

// The options, and what is needed only to settle them.
struct settings {
    struct options options;
    const char *format;
    bool functions_from_symbols;
    bool merge_cold_is_given;
};

enum flag_type { FLAG_HEADING, FLAG_SWITCH, FLAG_STRING, FLAG_INTEGER, FLAG_REAL };

struct flag {
    const char *name, *alias;
    const char *value; // its placeholder in the help
    const char *help;
    enum flag_type type;
    size_t offset;
    int64_t least, most;
};

#define HEADING(title) {.help = (title)}
#define FLAG(flag_name, placeholder, field, ...)                                                   \
    {.name = (flag_name),                                                                          \
     .value = (placeholder),                                                                       \
     .type = _Generic(((struct settings *)0)->field,                                               \
         bool: FLAG_SWITCH,                                                                        \
         const char *: FLAG_STRING,                                                                \
         int64_t: FLAG_INTEGER,                                                                    \
         double: FLAG_REAL),                                                                       \
     .offset = offsetof(struct settings, field),                                                   \
     .help = __VA_ARGS__}
#define SWITCH(name, field, ...) FLAG(name, NULL, field, __VA_ARGS__)
#define PATH(name, field, ...) FLAG(name, "FILE", field, __VA_ARGS__)
#define NUMBER(name, field, low, high, help)                                                       \
    FLAG(name, "N", field, help, .least = (low), .most = (high))

static const struct flag flags[] = {
    HEADING("input"),
    PATH("binary", options.binary, "the program or library that was recorded"),
    PATH("debug-binary", options.binary_options.debug_binary, "where its DWARF is"),
    PATH("dwp", options.binary_options.package, "its package of split DWARF, if not BINARY.dwp"),
    PATH("perfscript", options.perf_script, "the output of perf script", .alias = "ps"),
    PATH("perfdata", options.perf_data, "a recording made with perf record -b", .alias = "pd"),
    PATH("unsymbolized-profile", options.unsymbolized, "what --skip-symbolization wrote",
         .alias = "up"),
    PATH("llvm-sample-profile", options.profile, "a profile to trim, pre-inline and nest"),
    PATH("data-access-perftrace", options.accesses, "data addresses, for vtable counts"),
    NUMBER("pid", options.pid, 0, INT32_MAX, "take this process alone"),
    SWITCH("kernel", options.is_kernel, "the binary is vmlinux, wherever it was loaded"),
    SWITCH("ignore-stack-samples", options.ignore_stacks, "count without calling contexts"),
    SWITCH("use-dwarf-correlation", options.binary_options.ignore_probes,
           "go by lines even where there are probes"),
    SWITCH("load-function-from-symbol", functions_from_symbols,
           "with probes, take functions that DWARF lacks from the symbols"),

    HEADING("output"),
    PATH("output", options.output, "the profile to write; - is standard output", .alias = "o"),
    FLAG("format", "extbinary|binary|text", format, "extbinary by default"),
    SWITCH("use-md5", options.write.md5_names, "write hashes for names (extbinary)"),
    SWITCH("compress-all-sections", options.write.compress, "compress with zlib (extbinary)"),
    SWITCH("populate-profile-symbol-list", options.code.list_symbols,
           "list every function of the binary (extbinary)"),
    SWITCH("extbinary-write-vtable-type-prof", options.write.llvm_vtables,
           "keep vtable counts, which only clang 22 and later can read (extbinary)"),
    SWITCH("skip-symbolization", options.skip_symbolization, "write counts by address, as text"),
    SWITCH("use-offset", options.use_offset, "such addresses count from the start of the code"),
    SWITCH("use-first-loadable-segment-as-base", options.base_is_first_segment,
           "they count from the start of the image", .alias = "use-loadable-segment-as-base"),

    HEADING("counts"),
    SWITCH("update-total-samples", options.code.totals_from_lines,
           "make each total the sum of its lines"),
    SWITCH("fill-zero-for-all-funcs", options.code.fill_all_functions,
           "give zero counts to functions that were never sampled"),
    SWITCH("trim-cold-profile", options.code.trim_cold, "leave out cold functions and contexts"),
    NUMBER("profile-summary-hot-count", options.code.hot_count, 0, INT64_MAX,
           "the least hot count"),
    NUMBER("profile-summary-cold-count", options.code.cold_count, 0, INT64_MAX,
           "the largest cold count"),
    NUMBER("profile-summary-cutoff-hot", options.code.hot_cutoff, 0, SUMMARY_COLD_CUTOFF,
           "or else the share of samples that is hot, per million"),
    NUMBER("profile-summary-cutoff-cold", options.code.cold_cutoff, 0, SUMMARY_COLD_CUTOFF,
           "and the share that is not cold"),

    HEADING("calling contexts (-1 is no limit)"),
    SWITCH("gen-cs-nested-profile", options.code.contexts.nest, "write callees inside callers"),
    SWITCH("generate-merged-base-profiles", options.code.contexts.copy_into_base,
           "add a nested callee to its own function too"),
    SWITCH("infer-missing-frames", options.code.contexts.infer_tail_calls,
           "with probes, restore the frames that tail calls removed"),
    NUMBER("max-search-depth", options.code.contexts.most_tail_calls, -1, UINT32_MAX,
           "the most tail calls in a row"),
    NUMBER("compress-recursion", options.code.contexts.most_recursion, -1, INT32_MAX,
           "fold repeated runs of up to N frames"),
    NUMBER("csprof-max-context-depth", options.code.contexts.most_depth, -1, INT32_MAX,
           "keep the innermost N callers"),
    NUMBER("csprof-max-unsymbolized-context-depth", options.code.contexts.most_stack_depth, -1,
           INT32_MAX, "with probes, keep the innermost N calls that were not inlined"),
    SWITCH("csprof-merge-cold-context", options.code.contexts.merge_cold,
           "shorten cold contexts; on by default without the pre-inliner"),
    NUMBER("csprof-max-cold-context-depth", options.code.contexts.cold_depth, 1, UINT32_MAX,
           "the frames that a cold context keeps"),

    HEADING("pre-inliner"),
    SWITCH("csspgo-preinliner", options.code.preinliner.enabled,
           "keep only the contexts that are worth inlining"),
    SWITCH("use-context-cost-for-preinliner", options.code.preinliner.use_code_sizes,
           "measure sizes in bytes of code, not in lines"),
    SWITCH("csspgo-replay-preinline", options.code.preinliner.replay,
           "inline just what the recorded build did"),
    SWITCH("mark-all-context-preinlined", options.code.mark_all_inlined,
           "have the compiler inline every inlinee of the profile"),
    SWITCH("sort-profiled-scc-member", options.code.preinliner.sort_recursion,
           "order functions that call each other by their hottest calls"),
    NUMBER("csspgo-preinliner-multiplier-for-previous-inlining",
           options.code.preinliner.replay_bonus, 0, INT32_MAX,
           "how much to favour what the recorded build inlined"),
    NUMBER("sample-profile-hot-inline-threshold", options.code.preinliner.hot_threshold, 0,
           INT32_MAX, "a hundredth of the limit on size at the hottest calls"),
    NUMBER("sample-profile-cold-inline-threshold", options.code.preinliner.cold_threshold, 0,
           INT32_MAX, "the limit on size at cold calls"),
    NUMBER("sample-profile-inline-growth-limit", options.code.preinliner.growth, 0, INT32_MAX,
           "a caller may grow to N times its size"),
    NUMBER("sample-profile-inline-limit-min", options.code.preinliner.least_limit, 0, INT32_MAX,
           "or to this size"),
    NUMBER("sample-profile-inline-limit-max", options.code.preinliner.most_limit, 0, INT32_MAX,
           "but not past this one"),

    HEADING("messages"),
    SWITCH("show-density", options.show_density, "print the samples per line of hot functions"),
    FLAG("profile-density-threshold", "N", options.least_density, "warn below this density"),
    NUMBER("profile-density-cutoff-hot", options.density_cutoff, 0, SUMMARY_SCALE,
           "the share of samples, per million, whose functions are hot"),
    SWITCH("show-mmap-events", options.show_mappings, "print each mapping of the recording"),
    SWITCH("show-detailed-warning", options.show_details, "say why each sample was dropped"),
};

static struct settings settings_default(void) {
    struct settings settings = {
        .options = {.pid = -1,
                    .use_offset = true,
                    .least_density = 50,
                    .density_cutoff = SUMMARY_HOT_CUTOFF,
                    .binary_options.quirks = llvm_profgen_binary_quirks,
                    .code = code_options_default(),
                    .write.omit_tables = true},
        .format = "extbinary",
        .functions_from_symbols = true,
    };
    settings.options.code.describe_sources = false;
    return settings;
}

static void *flag_field(const struct flag *flag, struct settings *settings) {
    return (char *)settings + flag->offset;
}

static void print_flag(const struct flag *flag, const void *initial) {
    printf("  --%s%s%s", flag->name, flag->value ? "=" : "", flag->value ? flag->value : "");
    if (flag->alias)
        printf(", %s%s", flag->alias[1] ? "--" : "-", flag->alias);
    printf("\n        %s", flag->help);
    if (flag->type == FLAG_SWITCH && *(const bool *)initial)
        fputs(" (on)", stdout);
    else if (flag->type == FLAG_INTEGER && *(const int64_t *)initial >= flag->least)
        printf(" (%" PRId64 ")", *(const int64_t *)initial);
    else if (flag->type == FLAG_REAL)
        printf(" (%g)", *(const double *)initial);
    putchar('\n');
}

static void print_help(void) {
    puts("usage: hearth-profgen --binary FILE --perfdata FILE -o FILE [OPTION]...\n\n"
         "Takes llvm-profgen's options and writes the profile that it would. An option has one\n"
         "dash or two, and a switch is turned off with =0 or =false. Defaults are in brackets.\n"
         "@FILE stands for the words in that file.");
    struct settings initial = settings_default();
    for (const struct flag *flag = flags; flag < flags + ARRAY_COUNT(flags); flag++) {
        if (flag->type == FLAG_HEADING)
            printf("\n%s:\n", flag->help);
        else
            print_flag(flag, flag_field(flag, &initial));
    }
}

static _Noreturn void refuse(struct error *err) {
    diagnose(error_hint(err, "see hearth-profgen --help"));
    exit(EXIT_BAD_USAGE);
}

static bool is_one_of(struct text word, const char *choices) {
    struct text rest = text_from(choices);
    for (struct text choice; text_take_word(&rest, &choice);)
        if (text_equal(word, choice))
            return true;
    return false;
}

static bool parse_value(const struct flag *flag, const char *value, void *field) {
    char *end = NULL;
    errno = 0;
    switch (flag->type) {
    case FLAG_SWITCH:
        *(bool *)field = is_one_of(text_from(value), "1 true True TRUE");
        return *(bool *)field || is_one_of(text_from(value), "0 false False FALSE");
    case FLAG_INTEGER:
        *(int64_t *)field = strtoll(value, &end, 0);
        return *value && !*end && !errno && *(int64_t *)field >= flag->least &&
               *(int64_t *)field <= flag->most;
    case FLAG_REAL:
        *(double *)field = strtod(value, &end);
        return *value && !*end && *(double *)field >= 0;
    default:
        *(const char **)field = *value ? value : NULL;
        return true;
    }
}

static void set_flag(struct settings *settings, const struct flag *flag, const char *value) {
    void *field = flag_field(flag, settings);
    settings->merge_cold_is_given |= field == &settings->options.code.contexts.merge_cold;
    if (parse_value(flag, value, field))
        return;
    if (flag->type == FLAG_INTEGER)
        refuse(error_new("--%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                         flag->name, flag->least, flag->most, value));
    refuse(error_new("--%s takes %s, not '%s'", flag->name,
                     flag->type == FLAG_SWITCH ? "0, 1, false or true" : "a number", value));
}

static const struct flag *find_flag(struct text name) {
    for (const struct flag *flag = flags; flag < flags + ARRAY_COUNT(flags); flag++)
        if (flag->name &&
            (text_is(name, flag->name) || (flag->alias && text_is(name, flag->alias))))
            return flag;
    if (is_one_of(name, "h help help-hidden help-list help-list-hidden"))
        print_help();
    else if (text_is(name, "version"))
        puts("hearth-profgen " HEARTH_VERSION);
    else
        refuse(error_new("option --%.*s is not supported", TEXT_ARGS(name)));
    exit(0);
}

// Returns the word after the option.
static char **read_option(struct settings *settings, char **words) {
    struct text word = text_skip_bom(text_from(*words++));
    if (!word.size)
        return words;
    if (text_take_prefix(&word, "@"))
        refuse(error_hint(error_new("%s: cannot read this file of options", word.data),
                          "check the path after the @"));
    if (!text_take_prefix(&word, "--") && !text_take_prefix(&word, "-"))
        refuse(error_new("unexpected argument '%s'", word.data));
    const char *equals = strchr(word.data, '=');
    const struct flag *flag = find_flag((struct text){word.data, strcspn(word.data, "=")});
    if (equals)
        set_flag(settings, flag, equals + 1);
    else if (flag->type == FLAG_SWITCH)
        set_flag(settings, flag, "true");
    else if (*words)
        set_flag(settings, flag, *words++);
    else
        refuse(error_new("--%s needs a value", flag->name));
    return words;
}

static enum profile_format format_named(const char *name) {
    static const char *const names[] = {
        [PROFILE_EXTBINARY] = "extbinary", [PROFILE_TEXT] = "text", [PROFILE_BINARY] = "binary"};
    for (size_t i = 0; name && i < ARRAY_COUNT(names); i++)
        if (names[i] && strcmp(name, names[i]) == 0)
            return (enum profile_format)i;
    refuse(error_new("--format takes extbinary, binary or text, not '%s'", name ? name : ""));
}

static void check_options(const struct options *options) {
    if (!options->binary || !options->output)
        refuse(error_new("--%s is required", options->binary ? "output" : "binary"));
    bool has_recording = options->perf_script || options->perf_data;
    if (!!options->perf_script + !!options->perf_data + !!options->unsymbolized +
            !!options->profile !=
        1)
        refuse(error_new("give exactly one of --perfscript, --perfdata, --unsymbolized-profile "
                         "and --llvm-sample-profile"));
    if (options->skip_symbolization && !has_recording)
        refuse(error_new("--skip-symbolization needs --perfscript or --perfdata"));
    if (options->accesses && (options->skip_symbolization || options->profile))
        refuse(error_new("--data-access-perftrace cannot go with --%s",
                         options->profile ? "llvm-sample-profile" : "skip-symbolization"));
}

struct options options_parse(int argc, char **argv) {
    static char **expanded; // which the options borrow
    expanded = argv;
    expandargv(&argc, &expanded);
    struct settings settings = settings_default();
    for (char **words = expanded + 1; words < expanded + argc;)
        words = read_option(&settings, words);
    struct options options = settings.options;
    options.write.format = format_named(settings.format);
    options.binary_options.dwarf_functions_only = !settings.functions_from_symbols;
    options.binary_options.addresses_only = options.skip_symbolization;
    if (!settings.merge_cold_is_given)
        options.code.contexts.merge_cold = !options.code.preinliner.enabled;
    check_options(&options);
    return options;
}
