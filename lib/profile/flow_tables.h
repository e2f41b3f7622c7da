// Tables of the control flow that a line profile cannot hold.
#pragma once

#include "profile/table.h"

#define FLOW_TABLES(X)
