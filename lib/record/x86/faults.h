// Catches the faults of emulated instructions, which run on the real processor.
#pragma once

#include "record/x86/native.h"

#include <setjmp.h>

// Where a fault in one of the stubs jumps to.
extern sigjmp_buf faults_landing;

void faults_catch(const struct native *native);
void faults_release(void);
