// Orders the functions of a tree of contexts so that callers come before their callees.
#pragma once

#include "generate/contexts/context_tree.h"
#include "profile/order.h"

// Calls made at most `cold` times are left out, so that chance does not sway the order. The caller
// releases the list.
struct name_list callers_first(const struct context_tree *tree, uint64_t cold);
