/* What the drawing files share. They read the game's state and never write it. */
#ifndef DRAW_H
#define DRAW_H

#include "../platform.h"
#include "rules.h"

/* Whether one of the current player's lit items shows. */
i16 item_is_lit(i16 item);
void draw_lamp(i16 x, i16 y, i16 radius, i16 lit, u16 colour);

void draw_panel(void);

#endif
