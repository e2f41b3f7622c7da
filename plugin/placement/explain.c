#include "placement/explain.h"

#include "ir.h"
#include "support/containers/buffer.h"

#include <inttypes.h>

static void put_subject(struct buffer *message, LLVMValueRef global) {
    struct text name = value_name(global);
    if (text_starts_with(name, ".str"))
        buffer_put_string(message, "string literal");
    else
        buffer_printf(message, "'%.*s'", TEXT_ARGS(name));
}

static void put_heat(struct buffer *message, const struct plan *plan,
                     const struct hot_object *hot) {
    buffer_printf(message,
                  " is hot, rank %" PRIu32 " of %zu (%" PRIu64 " read%s, %" PRIu64 " write%s)",
                  hot->rank, plan->hot.count, hot->reads, plural(hot->reads), hot->writes,
                  plural(hot->writes));
    if (hot->follows_partner)
        buffer_put_string(message, "; kept near data that it is used with");
    if (hot->sharing == SHARING_ONE_THREAD)
        buffer_put_string(message, "; shares its cache line only with data of the same thread");
    else if (hot->sharing != SHARING_NONE)
        buffer_put_string(message, "; has its own cache line, since several threads use it");
}

PRINTF_LIKE(3) static void missed(LLVMValueRef global, const char *name, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    SCOPED(freep) char *rest = xvasprintf(format, arguments);
    va_end(arguments);
    SCOPED(buffer_deinit) struct buffer message = {0};
    put_subject(&message, global);
    buffer_printf(&message, " %s", rest);
    bridge_remark(global, REMARK_MISSED, name, buffer_string(&message));
}

static void explain_placed(LLVMValueRef global, const struct plan *plan, struct verdict verdict) {
    SCOPED(buffer_deinit) struct buffer message = {0};
    put_subject(&message, global);
    if (verdict.hot)
        put_heat(&message, plan, verdict.hot);
    else
        buffer_put_string(&message, " is cold: no sample touched it");
    bridge_remark(global, REMARK_PASSED, verdict.hot ? "Hot" : "Cold", buffer_string(&message));
}

void explain_global(LLVMValueRef global, const struct plan *plan, struct verdict verdict,
                    const char *obstacle) {
    if (verdict.heat == HEAT_UNKNOWN && LLVMGetLinkage(global) == LLVMPrivateLinkage)
        return; // a profile lists only the literals that were touched
    if (obstacle)
        missed(global, "Respected", "is not placed: %s", obstacle);
    else if (verdict.heat == HEAT_QUIET)
        missed(global, "TooFewSamples", "is not placed: too few samples to call it cold");
    else if (verdict.heat == HEAT_UNKNOWN)
        missed(global, "NotInProfile", "is not placed: %s",
               plan->hot.count ? "it is not in the profile" : "the profile has no data accesses");
    else
        explain_placed(global, plan, verdict);

    if (verdict.hot && verdict.hot->sharing == SHARING_WITHIN)
        missed(global, "SharedInside",
               "has parts on one cache line that different threads write: pad them in the source");
}
