/* The memory and sound calls of platform.h. */
#include "../platform.h"
#include "shell.h"

/* Borland's number for a heap overflow. */
#define EXIT_NO_MEMORY 203

u32 far_alloc(u16 size)
{
    Handle block = api_GlobalAlloc(GMEM_MOVEABLE | GMEM_ZEROINIT, size);

    if (!block)
        exit_program(EXIT_NO_MEMORY);
    return api_GlobalLock(block);
}

/* The program has no samples. The id goes to an import, where a harness can observe it. */
void play_sound(u16 id)
{
    api_MessageBeep(id);
}
