// usage: flow-graph RECORDING
//
// Prints each block that the recording's program has in a function that ran: its count, and the
// number and count of each successor.
#include "common/diagnostics.h"
#include "execution/flow_graph.h"
#include "tally/tally.h"

#include <inttypes.h>
#include <stdio.h>

static void print_graph(void *context, const struct flow_graph *graph) {
    (void)context;
    VECTOR_FOR_EACH (block, graph) {
        printf("%td: %" PRIu64, block - graph->items, block->count);
        VECTOR_FOR_EACH (edge, &block->successors)
            printf(" ->%" PRIu32 ":%" PRIu64, edge->to, edge->count);
        putchar('\n');
    }
}

static struct error *run(const char *path) {
    SCOPED(stream_closep) struct stream *input = NULL;
    SCOPED(tally_closep) struct tally *tally = NULL;
    TRY(stream_open(path, &input));
    TRY(tally_open(&(struct tally_options){0}, &tally));
    TRY(tally_add(tally, input));
    TRY(tally_finish(tally));
    struct target *target = tally_target(tally, 0);
    SCOPED(execution_deinit) struct execution execution =
        execution_of(target->binary, &target->counts, 1);
    execution_visit_flow_graphs(&execution, print_graph, NULL);
    return NULL;
}

int main(int count, char **words) {
    return count == 2 ? diagnose(run(words[1])) : 2;
}
