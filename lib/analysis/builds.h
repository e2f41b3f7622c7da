// A profile may hold several binaries, and several builds of each, which all lay out their own data.
#pragma once

#include "profile/profile.h"

// The ID of the most sampled build among those whose layout the profile knows, or the zero name.
struct name profile_main_build(const struct profile *profile);

DEFINE_MAP(placement_map, struct name, struct placement_row, name_hash, name_equal);

// For each object, where it lay in the most sampled build that has it.
struct placement_map profile_placements(const struct profile *profile);
