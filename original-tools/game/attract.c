/* A1 and A2: the lamp cycles between games. */
#include "rules.h"

#define DARK (-1)
#define FULL_PANEL 9

Attract attract;

void start_attract(void)
{
    game.mode = MODE_ATTRACT;
    attract.tick = 0;
    attract.targets = DARK;
    attract.word = DARK;
    attract.strip = DARK;
    attract.chase = DARK;
    attract.panel = 0;
}

static i16 phase(i32 period, i32 ticks_per_phase)
{
    return (i16)(attract.tick % period / ticks_per_phase);
}

/* The first cycle stays dark through phase zero. */
static i16 lamp_phase(i32 period, i32 ticks_per_phase)
{
    return attract.tick < ticks_per_phase ? DARK : phase(period, ticks_per_phase);
}

void attract_tick(void)
{
    i16 step;

    attract.tick++;
    attract.targets = lamp_phase(32, 2);
    attract.word = lamp_phase(32, 4);
    attract.strip = lamp_phase(40, 4);
    attract.chase = lamp_phase(16, 4);
    step = phase(144, 8);
    attract.panel = step <= FULL_PANEL ? step : 2 * FULL_PANEL - step;
}
