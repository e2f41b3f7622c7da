// The flags that put the heap, and hot code, somewhere faster.
#include "hearth/flags/flags.h"

// A program that allocates only through libraries names nothing of mimalloc's.
void flags_for_mimalloc(struct flags *flags) {
    flags_add(&flags->link, "%s-Wl,--push-state,--no-as-needed,-lmimalloc,--pop-state",
              flags_link_prefix(flags));
}

struct error *flags_for_huge_pages(struct flags *flags) {
    SCOPED(freep) char *object = NULL;
    TRY(error_hint(find_beside_program("huge-pages.o", &object), "install Hearth again"));
    flags_add_linker(flags, "%s", object);
    flags_add(&flags->link, "%s-Wl,-z,max-page-size=0x200000,-z,separate-code",
              flags_link_prefix(flags));
    return NULL;
}
