/* Gathers the data that Hearth's plugin ranked. For lld and GNU ld; it adds to their own layout.

   Ranked sections are named .KIND.hot.RANK. and .KIND.unlikely.0.SYMBOL. LLVM names sections too,
   with no number, by the heat of the code that uses them. Its verdict is taken for constants only:
   it knows nothing of threads, and packing variables by it could put two writers on one line.

   Each anchor is a section that both linkers make for every program, even if it stays empty. */

SECTIONS {
  .rodata.unlikely : { *(.rodata.unlikely.* .rodata.cst*.unlikely* .rodata.str*.unlikely*) }
  .rodata.hot : ALIGN(4096) {
    *(SORT_BY_NAME(.rodata.hot.[0-9]*))
    *(.rodata.hot.* .rodata.cst*.hot* .rodata.str*.hot*)
  }
} INSERT BEFORE .eh_frame;

/* lld protects a section after relocation only if it knows its name. */
SECTIONS {
  .data.rel.ro : {
    *(.data.rel.ro.unlikely.*)
    *(SORT_BY_NAME(.data.rel.ro.hot.[0-9]*))
    *(.data.rel.ro.hot.*)
  }
} INSERT BEFORE .got;

/* Programs find their variables by _edata, __bss_start and _end, so each kind stays within its own
   bounds. Each hot section starts a page, so that its hottest take as few as they can. */
SECTIONS {
  .data.unlikely : { *(.data.unlikely.0.*) }
  .data.hot : ALIGN(4096) {
    *(SORT_BY_NAME(.data.hot.[0-9]*))
    PROVIDE(_edata = .); /* GNU ld would put it before these */
    PROVIDE(edata = .);
  }
} INSERT BEFORE .bss;

SECTIONS {
  .bss.hot : ALIGN(4096) { *(SORT_BY_NAME(.bss.hot.[0-9]*)) }
  .bss.unlikely : { *(.bss.unlikely.0.*) }
} INSERT AFTER .bss;
