// Foresees which calls the compiler will inline, with the whole program in view. Contexts that
// are to be inlined stay apart and are marked. All others are merged into their function's base.
#pragma once

#include "generate/contexts/trimming.h"

void preinline(struct context_tree *tree, struct thresholds thresholds);
