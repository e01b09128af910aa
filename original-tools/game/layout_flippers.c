/* The bottom of the table: inlanes, outlanes, slingshots and flippers. */
#include "pen.h"

static void lay_out_left_lanes(Pen *pen)
{
    pen_style(pen, MATERIAL_RUBBER, 0, 0);
    circle_at(pen, 51, 29, 300, 7);
    pen_style(pen, MATERIAL_GUIDE, 0, 0);
    pen_at(pen, 22, 458);
    line_by(pen, 52, 0, -158);
    pen_skip(pen, 14, 0);
    line_by(pen, 53, 0, 38);
    line_by(pen, 156, 2, 9);
    line_by(pen, 157, 5, 8);
    line_by(pen, 158, 7, 5);
    line_by(pen, 54, 54, 30);
    pen_at(pen, 101, 397);
    line_by(pen, 67, 0, 61);
}

static void lay_out_right_lanes(Pen *pen)
{
    pen_style(pen, MATERIAL_RUBBER, 0, 0);
    circle_at(pen, 75, 281, 300, 7);
    pen_style(pen, MATERIAL_GUIDE, 0, 0);
    pen_at(pen, 206, 390);
    line_by(pen, 78, 54, -30);
    line_by(pen, 161, 7, -5);
    line_by(pen, 160, 5, -8);
    line_by(pen, 159, 2, -9);
    line_by(pen, 77, 0, -38);
    pen_skip(pen, 14, 0);
    line_by(pen, 76, 0, 158);
    pen_at(pen, 209, 458);
    line_by(pen, 86, 0, -61);
}

static void lay_out_left_slingshot(Pen *pen)
{
    pen_style(pen, MATERIAL_RAIL, FLAG_RAIL, 10);
    pen_at(pen, 70, 292);
    line_by(pen, 55, 43, 68);
    pen_style(pen, MATERIAL_SLINGSHOT, 0, 0);
    pen_skip(pen, -9, 10);
    line_by(pen, 57, -47, -26);
    line_by(pen, 59, 0, -48);
    pen_style(pen, MATERIAL_RUBBER, 0, 0);
    circle_at(pen, 56, 107, 364, 7);
    circle_at(pen, 58, 64, 296, 7);
}

static void lay_out_right_slingshot(Pen *pen)
{
    pen_style(pen, MATERIAL_SLINGSHOT, 0, 0);
    pen_at(pen, 253, 296);
    line_by(pen, 70, 0, 52);
    line_by(pen, 72, -47, 22);
    pen_style(pen, MATERIAL_RAIL, FLAG_RAIL, 10);
    pen_skip(pen, -9, -10);
    line_by(pen, 74, 43, -68);
    pen_style(pen, MATERIAL_RUBBER, 0, 0);
    circle_at(pen, 71, 246, 296, 7);
    circle_at(pen, 73, 203, 364, 7);
}

/* A flipper is a pivot, then a top, tip and underside at rest, then the same three raised. */
static void lower_flipper(i16 pivot)
{
    i16 id;

    for (id = pivot + 4; id <= pivot + 6; id++)
        records[id].active = 0;
}

static void lay_out_left_flipper(Pen *pen)
{
    pen_style(pen, MATERIAL_GUIDE, FLAG_LEFT_FLIPPER, 0);
    circle_at(pen, 60, 101, 397, 7);
    pen_at(pen, 104, 390);
    line_by(pen, 61, 38, 21);
    circle_at(pen, 62, 139, 417, 7);
    pen_skip(pen, -6, 12);
    line_by(pen, 63, -38, -20);
    pen_at(pen, 98, 391);
    line_by(pen, 64, 38, -20);
    circle_at(pen, 65, 139, 377, 7);
    pen_skip(pen, 6, 12);
    line_by(pen, 66, -38, 20);
    lower_flipper(60);
}

static void lay_out_right_flipper(Pen *pen)
{
    pen_style(pen, MATERIAL_GUIDE, FLAG_RIGHT_FLIPPER, 0);
    circle_at(pen, 79, 209, 397, 7);
    pen_at(pen, 212, 403);
    line_by(pen, 82, -38, 20);
    circle_at(pen, 81, 171, 417, 7);
    pen_skip(pen, -6, -12);
    line_by(pen, 80, 38, -21);
    pen_at(pen, 206, 403);
    line_by(pen, 85, -38, -20);
    circle_at(pen, 84, 171, 377, 7);
    pen_skip(pen, 6, -12);
    line_by(pen, 83, 38, 20);
    lower_flipper(79);
}

void lay_out_flipper_area(Pen *pen)
{
    lay_out_left_lanes(pen);
    lay_out_left_slingshot(pen);
    lay_out_left_flipper(pen);
    lay_out_right_lanes(pen);
    lay_out_right_slingshot(pen);
    lay_out_right_flipper(pen);
}
