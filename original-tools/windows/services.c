/* The memory, sound and help calls of platform.h. */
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

u8 help_is_shown;
static u8 sound_is_off;

void show_help(void)
{
    help_is_shown = !help_is_shown;
}

void toggle_sound(void)
{
    sound_is_off = !sound_is_off;
}

/* The program has no samples. The id goes to an import, where a harness can observe it. */
void play_sound(u16 id)
{
    if (!sound_is_off)
        api_MessageBeep(id);
}
