/* The outline, the launcher lane and the lane dividers. */
#include "pen.h"

#define ARCH_LINES 12
#define DIVIDER_RADIUS 7

/* A quarter circle of radius 90: how far left each line goes, and in reverse order how far up. */
static i16 arch_steps[ARCH_LINES] = { 1, 2, 4, 5, 7, 7, 9, 10, 11, 11, 11, 12 };

static void lay_out_outline(Pen *pen)
{
    i16 line;

    pen_style(pen, MATERIAL_GUIDE, 0, 0);
    pen_at(pen, 332, 440);
    line_by(pen, 4, 0, -340);
    for (line = 0; line < ARCH_LINES; line++)
        line_by(pen, 11 + line, -arch_steps[line], -arch_steps[ARCH_LINES - 1 - line]);
    pen_style(pen, MATERIAL_WALL, 0, 0);
    line_by(pen, 1, -220, 0);
    line_by(pen, 23, -10, 4);
    line_by(pen, 24, -4, 10);
    line_by(pen, 3, 0, 434);

    pen_style(pen, MATERIAL_DRAIN, FLAG_DRAIN, 0);
    pen_at(pen, 2, 452);
    line_by(pen, 2, 306, 0);
}

static void lay_out_launcher_lane(Pen *pen)
{
    pen_style(pen, MATERIAL_WALL, 0, 0);
    pen_at(pen, 302, 458);
    line_by(pen, 8, 0, -358);
    circle_at(pen, 9, 310, 100, 8);
    pen_skip(pen, 16, 0);
    line_by(pen, 5, 0, 340);

    /* The gate: a launched ball passes it from behind, and cannot come back. */
    pen_at(pen, 304, 95);
    line_by(pen, 10, 26, -30);

    pen_style(pen, MATERIAL_FELT, FLAG_SHOOTER_STOP, 0);
    pen_at(pen, 313, 430);
    line_by(pen, SHOOTER_STOP, 24, 0);
}

/* They turn a ball that falls along a side wall away from the outlane. */
static void lay_out_deflectors(Pen *pen)
{
    pen_style(pen, MATERIAL_RAIL, FLAG_RAIL, 10);
    pen_at(pen, 8, 205);
    line_by(pen, 107, 20, 45);
    pen_style(pen, MATERIAL_WALL, 0, 0);
    line_by(pen, 25, -20, 22);

    pen_at(pen, 302, 272);
    line_by(pen, 26, -30, -18);
    line_by(pen, 27, 30, -28);
}

/* An upright bar with round ends, in four records. */
static void lay_out_divider(Pen *pen, i16 id, i16 x, i16 top, i16 length)
{
    circle_at(pen, id, x, top, DIVIDER_RADIUS);
    pen_at(pen, x + DIVIDER_RADIUS, top);
    line_by(pen, id + 1, 0, length);
    circle_at(pen, id + 2, x, top + length, DIVIDER_RADIUS);
    pen_skip(pen, -2 * DIVIDER_RADIUS, 0);
    line_by(pen, id + 3, 0, -length);
}

void lay_out_walls(Pen *pen)
{
    i16 divider;

    lay_out_outline(pen);
    lay_out_launcher_lane(pen);
    lay_out_deflectors(pen);

    pen_style(pen, MATERIAL_WALL, 0, 0);
    lay_out_divider(pen, 28, 37, 52, 62);
    for (divider = 0; divider < 4; divider++)
        lay_out_divider(pen, 32 + 4 * divider, 155 + 30 * divider, 42, 12);
}
