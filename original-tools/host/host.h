/* What the files of the host's build share. */
#ifndef HOST_H
#define HOST_H

#include <setjmp.h>

#include "../runtime/types.h"

/* A runtime error jumps here, as it jumps to RunError in the 16-bit program. */
extern jmp_buf run_error;
extern int run_error_number;

/* The game keeps one block on the heap, so a far pointer is an offset into this. */
#define HEAP_WORDS 16
extern i16 heap[HEAP_WORDS];

#endif
