// Reads, on several threads, the instructions and DWARF that `counts` will need.
#pragma once

#include "binary/binary.h"
#include "execution/counts.h"

void prefetch_code(struct binary *binary, const struct counts *counts, unsigned threads);
