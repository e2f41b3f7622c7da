// Opens split DWARF that libdw does not find by itself: in a .dwp package, in the object file
// (-gsplit-dwarf=single), or moved along with the binary. Private to this folder.
#pragma once

#include "binary/dwarf/debug_info.h"
#include "binary/elf_file.h"

// A handle of its own for one split unit. All zero is closed.
struct split_unit {
    Dwarf_Die root; // `addr` is null if the unit was not found
    Dwarf *dwarf;
    Elf *elf;
    char *skeleton; // the bytes that `elf` points into
};

// The .dwp file of `binary`, or null. The caller closes it.
struct elf_file *split_package_open(struct binary *binary);

// `die` is the skeleton. `package` may be null.
struct split_unit split_unit_open(struct binary *binary, const struct elf_file *package,
                                  Dwarf_Die *die);
void split_unit_close(struct split_unit *unit);

// The file that `skeleton` says its unit is in.
const char *split_file_name(Dwarf_Die *skeleton);
