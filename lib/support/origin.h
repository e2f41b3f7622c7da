// The words for where counts came from, shared by the converter and the profile. Profiles store
// them, so they must not change.
#pragma once

// A run's method, where it is another profiler.
#define METHOD_CACHEGRIND "Cachegrind"
#define METHOD_CALLGRIND "Callgrind"
#define METHOD_VTUNE "VTune"

// The kinds of code that time is spent in.
enum code_kind {
    CODE_UNREAD, // of a binary that the converter did not open, or of no file
    CODE_WITH_LINES,
    CODE_WITHOUT_LINES,
    CODE_IN_KERNEL,
};
