/* What the Windows shell calls. */
#ifndef GAME_H
#define GAME_H

#include "../runtime/types.h"

void game_initialize(void);
void game_timer(void);
void game_draw(void);

/* The code is the high word of the message's long parameter. */
void key_down(u16 code);
void key_up(u16 code);

#endif
