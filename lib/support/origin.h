// The words for where counts came from, shared by the converter and the profile. Profiles store
// them, so they must not change.
#pragma once

// A run's method, where it is another profiler.
#define METHOD_TIMER "timer samples"
#define METHOD_CACHEGRIND "Cachegrind"
#define METHOD_CALLGRIND "Callgrind"
#define METHOD_VTUNE "VTune"

// Stands for the kernel among the binaries that time is spent in.
#define KERNEL_NAME "[kernel]"
