// The binary behind a mapping.
#pragma once

#include "binary/elf_file.h"
#include "record/process/memory.h"

// The mapped binary, or null.
struct elf_file *mapping_open(const struct mapping *mapping, pid_t tid);

// Some servers copy their code onto huge pages, which takes the file's name off its mapping. If
// `code` is such a copy, this gives it the path and offset that it would have had.
struct mapping mapping_find_original(struct memory *memory, struct mapping code);
