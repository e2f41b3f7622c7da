// Finds in what order each thread uses the locations that threads share, and what lies between.
//
// Locations that are only used under one lock cannot show a weak order, and are set apart. A trace
// may lie wholly inside a critical section, so an instruction that is mostly seen in one is taken to
// be there always.
#include "binary/machine/ordering.h"
#include "binary/types/paths.h"
#include "generate/data/locks.h"
#include "generate/data/typed.h"

#include <inttypes.h>

enum { RECENT_EVENTS = 8, GUARDED_PERCENT = 90 };

struct location_use {
    uint32_t thread;
    bool has_several_threads, is_written, is_lock, is_guarded;
    uint64_t accesses;
    uint64_t presumed; // of those, to be under a lock that was not seen
};

// A location, and a lock that was held or an instruction that used it with none.
struct guard {
    uint64_t location, by;
};

// An access, reduced to what tells events apart. Only those of the binary's own code are events.
struct event {
    uint64_t ip, address;
    uint16_t size, is_static;
    uint32_t is_write;
};

struct order {
    struct event first, second;
    uint32_t thread;
    uint16_t is_fenced, is_looped;
};

DEFINE_MAP(location_uses, uint64_t, struct location_use, hash_u64, u64_equal);
DEFINE_BYTES_MAP(guard_counts, struct guard, uint64_t);
DEFINE_BYTES_MAP(order_counts, struct order, uint64_t);
DEFINE_BYTES_MAP(range_fences, struct range, uint64_t);

struct orderer {
    struct typer *typer;
    struct binary *binary;
    const struct traces *traces;
    struct location_uses uses;
    const struct imports *imports;
    struct guard_counts guards, unguarded;
    struct u64_map inside, outside; // of critical sections, by instruction
    struct order_counts orders;
    struct range_fences fences; // 1 + whether the range has one
};

static void orderer_deinit(struct orderer *orderer) {
    location_uses_deinit(&orderer->uses);
    guard_counts_deinit(&orderer->guards);
    guard_counts_deinit(&orderer->unguarded);
    u64_map_deinit(&orderer->inside);
    u64_map_deinit(&orderer->outside);
    order_counts_deinit(&orderer->orders);
    range_fences_deinit(&orderer->fences);
}

static void note_uses(struct orderer *orderer, const struct trace *trace) {
    struct traced_accesses accesses = trace_accesses(orderer->traces, trace);
    VECTOR_FOR_EACH (access, &accesses) {
        if (!access->is_own)
            continue;
        struct location_use *use = location_uses_slot(&orderer->uses, access->address);
        use->has_several_threads |= use->accesses++ && use->thread != trace->thread;
        use->thread = trace->thread;
        use->is_written |= access->kind & ACCESS_WRITE;
    }
}

static struct location_use *shared_use(struct orderer *orderer,
                                       const struct traced_access *access) {
    struct location_use *use =
        access->is_own ? location_uses_find(&orderer->uses, access->address) : NULL;
    return use && use->has_several_threads && use->is_written ? use : NULL;
}

static void note_guards(struct orderer *orderer, const struct trace *trace) {
    struct traced_accesses accesses = trace_accesses(orderer->traces, trace);
    SCOPED(vector_deinit) struct critical_sections sections =
        critical_sections_of(orderer->binary, orderer->imports, accesses);
    SCOPED(freep) bool *is_inside = xcalloc(accesses.count, sizeof(*is_inside));
    VECTOR_FOR_EACH (section, &sections) {
        for (size_t i = section->first; i < section->end; i++) {
            if (section->is_shared && accesses.items[i].kind & ACCESS_WRITE)
                continue;
            struct guard guard = {accesses.items[i].address, section->lock};
            is_inside[i] = true;
            if (guard.location != guard.by && shared_use(orderer, &accesses.items[i]))
                ++*guard_counts_slot(&orderer->guards, guard);
        }
    }
    for (size_t i = 0; i < accesses.count; i++) {
        const struct traced_access *access = &accesses.items[i];
        if (!shared_use(orderer, access))
            continue;
        if (sections.count)
            ++*u64_map_slot(is_inside[i] ? &orderer->inside : &orderer->outside, access->ip);
        if (!is_inside[i])
            ++*guard_counts_slot(&orderer->unguarded, (struct guard){access->address, access->ip});
    }
}

static void settle_guards(struct orderer *orderer) {
    MAP_FOR_EACH (entry, &orderer->unguarded) {
        struct location_use *use = location_uses_slot(&orderer->uses, entry->key.location);
        if (*u64_map_slot(&orderer->inside, entry->key.by) >
            *u64_map_slot(&orderer->outside, entry->key.by))
            use->presumed += entry->value;
        use->is_guarded = use->presumed * 100 >= use->accesses * GUARDED_PERCENT;
    }
    MAP_FOR_EACH (guard, &orderer->guards) {
        struct location_use *use = location_uses_slot(&orderer->uses, guard->key.location);
        if ((guard->value + use->presumed) * 100 < use->accesses * GUARDED_PERCENT)
            continue;
        use->is_guarded = true;
        location_uses_slot(&orderer->uses, guard->key.by)->is_lock = true;
    }
}

// Follows a trace's branches in step with its accesses, and counts the fences and loops passed.
struct walk {
    const struct branch *next, *end;
    uint64_t at; // the first instruction not yet passed
    uint64_t fences, loops;
};

static void pass_code(struct orderer *orderer, struct walk *walk, uint64_t last) {
    if (walk->at == ADDRESS_EXTERNAL || last < walk->at)
        return;
    uint64_t *known = range_fences_slot(&orderer->fences, (struct range){walk->at, last});
    if (!*known)
        *known = 1 + binary_has_fence_within(orderer->binary, walk->at, last);
    walk->fences += *known - 1;
}

static void walk_to(struct orderer *orderer, struct walk *walk, uint64_t ip) {
    while (walk->next != walk->end &&
           (walk->at == ADDRESS_EXTERNAL || ip < walk->at || ip > walk->next->from)) {
        struct branch branch = *walk->next++;
        pass_code(orderer, walk, branch.from);
        const struct instruction *jump =
            branch.to <= branch.from ? binary_instruction_at(orderer->binary, branch.from) : NULL;
        walk->loops += jump && (jump->flow == FLOW_JUMP || jump->flow == FLOW_CONDITIONAL_JUMP);
        walk->at = branch.to;
    }
    pass_code(orderer, walk, ip);
    walk->at = ip + 1;
}

struct recent_event {
    struct event event;
    uint64_t fences, loops;
};

DEFINE_VECTOR(recent_events, struct recent_event);

// Each event follows the latest of each other kind.
static void add_event(struct orderer *orderer, struct recent_events *recent, uint32_t thread,
                      struct recent_event now, bool is_locked) {
    size_t kept = 0;
    VECTOR_FOR_EACH (earlier, recent) {
        bool is_elsewhere = earlier->event.address != now.event.address;
        if (is_elsewhere)
            ++*order_counts_slot(&orderer->orders,
                                 (struct order){earlier->event, now.event, thread,
                                                is_locked || earlier->fences != now.fences,
                                                earlier->loops != now.loops});
        if ((is_elsewhere || earlier->event.is_write != now.event.is_write) &&
            (earlier != recent->items || recent->count < RECENT_EVENTS))
            recent->items[kept++] = *earlier;
    }
    recent->count = kept;
    VECTOR_PUSH(recent, now);
}

static void note_orders(struct orderer *orderer, const struct trace *trace) {
    struct traced_accesses accesses = trace_accesses(orderer->traces, trace);
    const struct branch *branches = orderer->traces->branches.items + trace->first_branch;
    struct walk walk = {branches, branches + trace->branch_count,
                        .at = accesses.items->is_own ? accesses.items->ip : ADDRESS_EXTERNAL};
    SCOPED(vector_deinit) struct recent_events recent = {0};
    VECTOR_FOR_EACH (access, &accesses) {
        // An instruction may make several accesses, and a loop may make just that one.
        if (access->is_own && (walk.at != access->ip + 1 || access[-1].address == access->address))
            walk_to(orderer, &walk, access->ip);
        const struct location_use *use = shared_use(orderer, access);
        bool is_locked = access->kind & ACCESS_ATOMIC;
        // What a locked exchange reads is seldom of interest: it is how x86 spells an ordered store.
        for (unsigned kind = is_locked ? ACCESS_WRITE : ACCESS_READ;
             use && !use->is_lock && kind <= ACCESS_WRITE; kind++) {
            if (!(access->kind & kind))
                continue;
            struct event event = {access->ip, access->address, access->size, access->is_static,
                                  kind == ACCESS_WRITE};
            ++*order_counts_slot(&orderer->orders, (struct order){event, .thread = trace->thread});
            if (!use->is_guarded)
                add_event(orderer, &recent, trace->thread,
                          (struct recent_event){event, walk.fences, walk.loops}, is_locked);
        }
        walk.fences += is_locked;
    }
}

static struct name name_location(struct typer *typer, struct event event) {
    struct traced_access access = {event.ip, event.address, event.size, .is_own = true,
                                   .is_static = event.is_static};
    SCOPED(buffer_deinit) struct buffer name = {0};
    struct typed_place place = typer_place(typer, &access);
    size_t index;
    if (event.is_static && data_objects_find_named(&typer->keys->objects, event.address, &index)) {
        const struct data_object *object = &typer->keys->objects.named.items[index];
        const struct variable *variable =
            variables_find(&typer->keys->objects.variables, object->address, object->symbol);
        struct value whole = pointers_to_static(&typer->pointers, event.address);
        buffer_put_string(&name, variable ? variable->name : object->symbol);
        place = (struct typed_place){whole.type, whole.offset, true};
    } else {
        buffer_put_string(&name, place.type ? place.type->name : "unknown");
    }
    size_t bare = name.count;
    if (place.type)
        type_put_path(&typer->pointers.types, place, event.size, &name);
    if (name.count == bare && place.offset) // the path leaves out a library's private members
        buffer_printf(&name, "+%" PRIu64, place.offset);
    return names_intern_text(&typer->profile->names, buffer_text(&name));
}

static struct shared_event describe_event(struct typer *typer, struct event event) {
    if (!event.ip)
        return (struct shared_event){0};
    struct source_frame frame = accessing_frame(typer->execution->binary, event.ip, true);
    return (struct shared_event){event.address, name_location(typer, event),
                                 names_intern(&typer->profile->names, frame.file), frame.line,
                                 event.is_write};
}

// The turns of an unrolled loop have no branch between them, but the source still starts again.
static bool goes_back(struct binary *binary, const struct order *order) {
    if (!order->second.ip)
        return false;
    struct source_frame first = accessing_frame(binary, order->first.ip, true);
    struct source_frame second = accessing_frame(binary, order->second.ip, true);
    return second.line && second.line < first.line && strcmp(first.function, second.function) == 0;
}

static void add_process(struct typer *typer, const struct imports *imports,
                        struct process_traces process) {
    SCOPED(orderer_deinit) struct orderer orderer = {typer, typer->execution->binary,
                                                     .traces = &typer->execution->data.traces,
                                                     .imports = imports};
    VECTOR_FOR_EACH (trace, &process)
        note_uses(&orderer, trace);
    VECTOR_FOR_EACH (trace, &process)
        note_guards(&orderer, trace);
    settle_guards(&orderer);
    VECTOR_FOR_EACH (trace, &process)
        if (trace->is_in_burst)
            note_orders(&orderer, trace);
    MAP_FOR_EACH (entry, &orderer.orders) {
        const struct order *order = &entry->key;
        TABLE_ADD(&typer->profile->tables, orders, process.items->process, order->thread,
                  describe_event(typer, order->first), describe_event(typer, order->second),
                  order->is_fenced, order->is_looped || goes_back(orderer.binary, order),
                  location_uses_slot(&orderer.uses, order->first.address)->is_guarded,
                  entry->value);
    }
}

void generate_orders(struct typer *typer) {
    SCOPED(imports_deinit) struct imports imports = binary_imports(typer->execution->binary);
    for (struct process_traces process = {0};
         next_process(&typer->execution->data.traces, &process);)
        if (has_several_threads(process))
            add_process(typer, &imports, process);
}
