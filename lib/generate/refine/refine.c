#include "generate/refine/refine.h"

struct samples *record_of_scope(struct generator *generator, const struct source_scope *scope) {
    struct name name = generator_name(generator, scope->function);
    if (!scope->caller)
        return profile_find_function(generator->profile, name);
    const struct samples *caller = record_of_scope(generator, scope->caller);
    struct location call = generator_location(generator, scope->caller, scope->call);
    return caller ? samples_find_inlinee(caller, call, name) : NULL;
}

void refine_lines(struct generator *generator) {
    // Probes and flow-sensitive discriminators already tell copies apart.
    if (generator->profile->traits.probes || generator->profile->traits.flow_sensitive)
        return;
    add_up_copies(generator);
    share_out_merged_calls(generator);
}
