// A merged profile may hold several builds, each of which laid its data out differently.
#pragma once

#include "profile/profile.h"

// The ID of the most sampled build among those whose layout the profile knows, or the zero name.
struct name profile_main_build(const struct profile *profile);
