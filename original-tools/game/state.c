/* The variables, and the object on the heap. */
#include "state.h"
#include "../platform.h"

Game game;
Ball balls[SLOT_COUNT];
Player players[MAX_PLAYERS];
static u32 mechanisms;

void mechanisms_allocate(void)
{
    mechanisms = far_alloc(2 * MECHANISM_COUNT);
}

i16 mechanism(i16 word)
{
    i16 value;

    far_read(&value, mechanisms + (u32)(2 * word), 2);
    return value;
}

void set_mechanism(i16 word, i16 value)
{
    far_write(mechanisms + (u32)(2 * word), &value, 2);
}
