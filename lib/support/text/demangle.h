// Symbols as their source spells them.
#pragma once

#include "support/base.h"

// A C++ or Rust symbol in readable form, and any other unchanged. The caller frees the result.
MUST_USE char *demangle(const char *symbol);

// The same without a function's parameters and return type.
MUST_USE char *demangle_briefly(const char *symbol);
