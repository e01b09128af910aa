/* What the Windows shell calls. */
#ifndef GAME_H
#define GAME_H

void game_initialize(void);
void game_timer(void);
void game_draw(void);

#endif
