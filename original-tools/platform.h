/* What the game needs from the system that it runs on. */
#ifndef PLATFORM_H
#define PLATFORM_H

#include "runtime/types.h"

#define FRAME_WIDTH 640
#define FRAME_HEIGHT 460

/* A zeroed block on the global heap, as selector:offset. The program ends if there is no room. */
u32 far_alloc(u16 size);
void far_read(void *to, u32 from, u16 size);
void far_write(u32 to, void *from, u16 size);

void play_sound(u16 id);

/* What F1 and F12 ask of the shell. */
extern u8 help_is_shown;
void show_help(void);
void toggle_sound(void);

enum {
    COLOUR_BLACK,
    COLOUR_WHITE,
    COLOUR_GREY,
    COLOUR_RED,
    COLOUR_GREEN,
    COLOUR_BLUE,
    COLOUR_YELLOW,
    COLOUR_CYAN,
    COLOUR_MAGENTA,
    COLOUR_COUNT
};

/* Only for use inside game_draw. Coordinates are pixels; the frame starts out black. */
void draw_line(i16 x1, i16 y1, i16 x2, i16 y2, u16 colour);
void draw_circle(i16 x, i16 y, i16 radius, u16 colour);
void draw_disc(i16 x, i16 y, i16 radius, u16 colour);
void draw_box(i16 left, i16 top, i16 right, i16 bottom, u16 colour);
void draw_text(i16 x, i16 y, char *text, u16 colour);

#endif
