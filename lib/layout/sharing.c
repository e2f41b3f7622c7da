// Decides which objects may share a cache line.
//
// A write takes its whole line away from every other core. So objects that one thread alone writes
// go only with each other, and one that passes between threads goes with nothing. A mistake one way
// costs some padding and the other way a slow program, so one sampled write is enough, and so is a
// doubt.
#include "layout/usage.h"

struct thread_id {
    uint64_t process, thread;
};

// One thread's use of one object.
struct touch {
    size_t usage;
    struct thread_id by;
    uint64_t offset;
    bool may_write, writes;
};

DEFINE_VECTOR(touches, struct touch);

struct threads {
    struct u64_map first;    // process -> a thread + 1
    struct u64_map threaded; // the processes that had another
    bool sees_stores;        // as a timer does, but not hardware that samples loads alone
};

static void threads_deinit(struct threads *threads) {
    u64_map_deinit(&threads->first);
    u64_map_deinit(&threads->threaded);
}

static void threads_note(struct threads *threads, struct thread_id id, uint32_t kind) {
    uint64_t *first = u64_map_slot(&threads->first, id.process);
    if (!*first)
        *first = id.thread + 1;
    else if (*first != id.thread + 1)
        u64_map_slot(&threads->threaded, id.process);
    threads->sees_stores |= (kind & (ACCESS_READ | ACCESS_WRITE)) == ACCESS_WRITE;
}

static int touch_compare(const void *left, const void *right) {
    const struct touch *a = left, *b = right;
    if (a->usage != b->usage)
        return COMPARE(a->usage, b->usage);
    if (a->by.process != b->by.process)
        return COMPARE(a->by.process, b->by.process);
    return a->offset != b->offset ? COMPARE(a->offset, b->offset)
                                  : COMPARE(a->by.thread, b->by.thread);
}

// Only writable objects matter, and only in processes that had several threads.
static void collect_touches(const struct usages *usages, const struct profile *profile,
                            struct touches *touches) {
    SCOPED(threads_deinit) struct threads threads = {0};
    TABLE_FOR_EACH (run, &profile->tables, runs)
        if (strstr(names_string(&profile->names, run->event), "-clock"))
            threads.sees_stores = true;
    TABLE_FOR_EACH (row, &profile->tables, traffic)
        threads_note(&threads, (struct thread_id){row->process, row->thread}, row->kind);
    TABLE_FOR_EACH (row, &profile->tables, accesses)
        threads_note(&threads, (struct thread_id){row->process, row->thread}, row->kind);

    TABLE_FOR_EACH (row, &profile->tables, accesses) {
        if (!u64_map_find(&threads.threaded, row->process))
            continue;
        const struct usage *usage = usages_find(usages, profile, row->object);
        if (usage && usage->is_writable)
            *VECTOR_APPEND(touches) = (struct touch){
                .usage = usage - usages->items,
                .by = {row->process, row->thread},
                .offset = row->offset,
                .may_write = row->kind != ACCESS_READ || !threads.sees_stores,
                .writes = row->kind & ACCESS_WRITE,
            };
    }
    VECTOR_SORT(touches, touch_compare);
}

static bool write_side_by_side(const struct touch *a, const struct touch *b) {
    return a->by.process == b->by.process && a->by.thread != b->by.thread &&
           a->offset != b->offset && b->offset - a->offset < CACHE_LINE;
}

// Threads that write the same bytes share them truly, whatever else they write.
static bool is_falsely_shared_inside(const struct touch *touches, size_t count) {
    const struct touch *previous = NULL;
    bool found = false;
    for (const struct touch *touch = touches; touch != touches + count; touch++) {
        if (!touch->writes)
            continue;
        if (previous && previous->by.process == touch->by.process &&
            previous->offset == touch->offset && previous->by.thread != touch->by.thread)
            return false;
        found |= previous && write_side_by_side(previous, touch);
        previous = touch;
    }
    return found;
}

static void classify(struct usage *usage, const struct touch *touches, size_t count) {
    bool may_write = false, is_shared = false;
    uint64_t users = 0;
    for (size_t i = 0; i < count; i++) {
        may_write |= touches[i].may_write;
        if (i && touches[i].by.process == touches[i - 1].by.process)
            is_shared |= touches[i].by.thread != touches[i - 1].by.thread;
        else
            users = hash_combine(hash_combine(users, touches[i].by.process), touches[i].by.thread);
    }
    if (is_shared && !may_write)
        return;
    usage->sharing = !is_shared                                 ? SHARING_ONE_THREAD
                     : is_falsely_shared_inside(touches, count) ? SHARING_INSIDE
                                                                : SHARING_CONTENDED;
    // What one thread was seen only to read, others may read too. And a large array would push the
    // rest of its group far from the other hot data.
    bool goes_alone = is_shared || usage->size > SMALL_PAGE;
    usage->owner = (goes_alone ? usage->key : hash_combine(users, may_write)) | 1;
}

void usages_find_sharing(struct usages *usages, const struct profile *profile) {
    SCOPED(vector_deinit) struct touches touches = {0};
    collect_touches(usages, profile, &touches);
    for (size_t first = 0, end; first < touches.count; first = end) {
        size_t index = touches.items[first].usage;
        for (end = first; end < touches.count && touches.items[end].usage == index;)
            end++;
        classify(&usages->items[index], &touches.items[first], end - first);
    }
}
