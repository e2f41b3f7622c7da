// Pseudo-probes: the marks that -fpseudo-probe-for-profiling leaves on blocks and calls, which name
// them by number however the code was optimised.
#pragma once

#include "binary/binary.h"

bool binary_has_probes(struct binary *binary);
