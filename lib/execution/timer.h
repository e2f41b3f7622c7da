// Turns samples of single instructions into the ranges and branches that they stand for.
#pragma once

#include "binary/binary.h"
#include "execution/counts.h"

// Adds to `ranges` and `branches`, and empties `ips`.
void spread_timer_samples(struct binary *binary, struct counts *counts);
