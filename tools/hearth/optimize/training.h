// Records a project's run, again and again, until there is enough for a good profile.
#pragma once

#include "hearth/optimize/project.h"

// Writes `profile`. With `first_round`, that is a refinement of it. Finds the project's binaries, if
// they are not known yet.
MUST_USE struct error *train(struct project *project, const char *first_round, const char *profile);
