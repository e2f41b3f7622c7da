#pragma once

struct plan;

// Has code generation order and split blocks by a second round's counts. Only the first call acts.
void register_block_layout(const plan *(*get_plan)());
