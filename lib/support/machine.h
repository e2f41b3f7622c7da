// Sizes that the processors which Hearth supports have in common.
#pragma once

enum { CACHE_LINE = 64, SMALL_PAGE = 4096 };
