// Keeps the history of mappings that processes.h describes. "Order" stands for time throughout: it
// is a record's timestamp where all have one, and otherwise its position in the input.
#include "tally/spaces/processes.h"

#include "tally/spaces/image.h"

#include <assert.h>

static const struct space empty_space = {.number = UINT64_MAX};

static const struct binary_info *module_binary(const struct module *module) {
    return binary_info(module->candidate->target.binary);
}

bool pid_is_wanted(const struct tally_options *options, uint32_t pid) {
    for (size_t i = 0; i < options->pid_count; i++)
        if (options->pids[i] == pid)
            return true;
    return !options->pid_count || pid == PID_UNKNOWN;
}

// A change that is no later than the last replaces it, which keeps the history fit to bisect.
static void add_version(struct processes *processes, uint32_t id, struct space_version version) {
    struct history *history = histories_slot(&processes->histories, id);
    if (history->count && VECTOR_LAST(history)->order >= version.order)
        version.order = history->items[--history->count].order;
    assert(!history->count || VECTOR_LAST(history)->order < version.order);
    VECTOR_PUSH(history, version);
}

static void set_space(struct processes *processes, uint32_t pid, uint64_t order,
                      struct space space) {
    add_version(
        processes, pid,
        (struct space_version){order, arena_copy(&processes->arena, &space, sizeof(space)), pid});
}

static const struct space *latest_space(const struct processes *processes, uint32_t pid) {
    const struct history *history = histories_find(&processes->histories, pid);
    return history ? VECTOR_LAST(history)->space : NULL;
}

// A copy of the space of `pid`, or the best guess at one that was never seen.
static struct space inherit_space(struct processes *processes, uint32_t pid) {
    const struct space *known = latest_space(processes, pid);
    if (!known)
        known = processes->recording->format->is_complete ? &empty_space
                                                          : latest_space(processes, PID_UNKNOWN);
    assert(known); // the gathered space exists from the start
    struct space space = *known;
    space.number = ++processes->space_count;
    return space;
}

void space_add_image(struct space *space, struct arena *arena, const struct module *module,
                     uint64_t bias) {
    const struct binary_info *binary = module_binary(module);
    struct span image = {bias + image_start(binary), bias + image_end(binary), module, bias};
    image.start = image.start > bias + binary->code_base ? 0 : image.start; // it would wrap
    if (tag_of(image_start(binary)) || tag_of(image_end(binary)) || image.start >= image.end)
        return;
    uint64_t end = max_u64(space->images_start + space->images_size, image.end);
    space->images_start = space->images ? min_u64(space->images_start, image.start) : image.start;
    space->images_size = end - space->images_start;
    space->images = span_tree_put(arena, space->images, image);
}

static void add_mapping(struct processes *processes, struct space *space,
                        const struct module *module, const struct change *mapping) {
    struct span span = {mapping->start, saturating_add(mapping->start, mapping->size), module, 0};
    space->mappings = span_tree_put(&processes->arena, space->mappings, span);
    if (!module->candidate)
        return;
    struct span image = span_tree_find(space->images, mapping->start);
    if (image.module == module && image_explains(module_binary(module), image.bias, mapping))
        return;
    uint64_t bias;
    if (image_find_bias(module_binary(module), mapping, &bias))
        space_add_image(space, &processes->arena, module, bias);
}

// Its mapping has no file offset, and starts where its code does.
static void move_kernel(struct processes *processes, const struct change *mapping) {
    struct text name = text_from(mapping->name);
    if (!text_take_prefix(&name, "[kernel.kallsyms]") ||
        (name.size && !text_is(name, "_text") && !text_is(name, "_stext")))
        return;
    const struct module *module = processes->catalog->assumed.items[0];
    struct space space = {0};
    space_add_image(&space, &processes->arena, module,
                    mapping->start - module_binary(module)->code_base);
    set_space(processes, PID_UNKNOWN, mapping->order, space);
    processes->has_kernel_mapping = true;
}

static void apply_mapping(struct processes *processes, const struct change *mapping) {
    if (processes->catalog->options->is_kernel) {
        move_kernel(processes, mapping);
        return;
    }
    if (mapping->pid == PID_UNKNOWN)
        return; // the kernel's
    const struct module *module = catalog_module(processes->catalog, processes->recording, mapping);
    const struct space *known = latest_space(processes, mapping->pid);
    struct space space = known ? *known : inherit_space(processes, mapping->pid);
    add_mapping(processes, &space, module, mapping);
    set_space(processes, mapping->pid, mapping->order, space);

    if (!pid_is_wanted(processes->catalog->options, mapping->pid) ||
        (processes->recording->format->is_complete && !module->candidate))
        return;
    struct space gathered = *latest_space(processes, PID_UNKNOWN);
    add_mapping(processes, &gathered, module, mapping);
    set_space(processes, PID_UNKNOWN, mapping->order, gathered);
}

void processes_apply(struct processes *processes, const struct change *change) {
    pthread_mutex_lock(&processes->lock);
    if (change->kind == CHANGE_MAP)
        apply_mapping(processes, change);
    else if (change->pid == PID_UNKNOWN)
        ;
    else if (change->kind == CHANGE_EXEC)
        set_space(processes, change->pid, change->order,
                  (struct space){.number = ++processes->space_count});
    else if (change->kind == CHANGE_FORK && change->parent != change->pid)
        set_space(processes, change->pid, change->order, inherit_space(processes, change->parent));
    if (change->tid != change->pid && change->tid != PID_UNKNOWN &&
        !processes->recording->format->is_complete)
        add_version(processes, change->tid,
                    (struct space_version){change->order, NULL, change->pid});
    pthread_mutex_unlock(&processes->lock);
}

// The version of `id` at `order`, or null. Narrows the span to the orders that give the same.
static const struct space_version *find_version(const struct processes *processes, uint32_t id,
                                                uint64_t order, struct space_span *space_span) {
    const struct history *history = histories_find(&processes->histories, id);
    if (!history)
        return NULL;
    size_t next = VECTOR_BISECT(version, history, version->order <= order);
    if (next < history->count)
        space_span->last_order = min_u64(space_span->last_order, history->items[next].order - 1);
    if (!next)
        return NULL;
    space_span->first_order = max_u64(space_span->first_order, history->items[next - 1].order);
    return &history->items[next - 1];
}

struct space_span processes_find(struct processes *processes, const struct sample *sample) {
    struct space_span space_span = {.pid = sample->pid, .last_order = UINT64_MAX};
    pthread_mutex_lock(&processes->lock);
    const struct space_version *version = NULL;
    if (sample->pid == PID_UNKNOWN &&
        (version = find_version(processes, sample->tid, sample->order, &space_span)))
        space_span.pid = version->pid;
    version = find_version(processes, space_span.pid, sample->order, &space_span);
    if (processes->catalog->options->is_kernel ||
        (!(version && version->space) && !processes->recording->format->is_complete))
        version = find_version(processes, PID_UNKNOWN, sample->order, &space_span);
    space_span.space = version && version->space ? version->space : &empty_space;
    pthread_mutex_unlock(&processes->lock);
    assert(space_span.first_order <= sample->order && sample->order <= space_span.last_order);
    return space_span;
}

void processes_init(struct processes *processes, struct catalog *catalog,
                    struct recording *recording) {
    *processes = (struct processes){
        .catalog = catalog, .recording = recording, .lock = PTHREAD_MUTEX_INITIALIZER};
    struct space gathered = {0};
    VECTOR_FOR_EACH (module, &catalog->assumed)
        space_add_image(&gathered, &processes->arena, *module, 0);
    set_space(processes, PID_UNKNOWN, 0, gathered);
}

void processes_deinit(struct processes *processes) {
    MAP_FOR_EACH (entry, &processes->histories)
        vector_deinit(&entry->value);
    histories_deinit(&processes->histories);
    arena_deinit(&processes->arena);
    pthread_mutex_destroy(&processes->lock);
}

static void place_narrow(struct place *place, uint64_t start, uint64_t end) {
    end = min_u64(end, place->start + place->size);
    place->start = max_u64(place->start, start);
    place->size = end - place->start;
}

static void place_in_image(struct place *place, struct span image, uint64_t address) {
    VECTOR_FOR_EACH (segment, &module_binary(image.module)->segments) {
        uint64_t start = image.bias + segment->address, end = start + segment->memory_size;
        start = start > end ? 0 : start; // a negative bias can make it wrap
        if (address < start) {
            place_narrow(place, 0, start);
        } else if (address >= end) {
            place_narrow(place, end, UINT64_MAX);
        } else {
            place_narrow(place, start, end);
            place->module = image.module;
            place->to_tagged = image.module->tag - image.bias;
            place->is_code = segment->executable;
            return;
        }
    }
}

// Anonymous memory within an image is its .bss, or its code moved onto huge pages. Another file
// there has replaced it, unless the space gathers the mappings of several processes.
struct place space_place(const struct space *space, uint64_t address) {
    struct span mapping = span_tree_find(space->mappings, address);
    struct span image = span_tree_find(space->images, address);
    struct place place = {mapping.start, mapping.end - mapping.start, mapping.module, 0, false};
    place_narrow(&place, image.start, image.end);
    if (image.module && (!mapping.module || !mapping.module->is_file || !space->number ||
                         mapping.module->path == image.module->path))
        place_in_image(&place, image, address);
    return place;
}
