/* What the player aims at: bumpers, banks, the wheel, holes and triggers. */
#include "pen.h"

#define HUB_X 100
#define HUB_Y 165
#define CAROUSEL_X 96
#define CAROUSEL_Y 62
#define OTHER_BALL_RADIUS 12

typedef struct {
    i16 x, y;
} Point;

static Point wheel_holes[5] = { { 0, 30 }, { -29, 9 }, { -18, -24 }, { 18, -24 }, { 29, 9 } };
static Point wheel_posts[5] = { { -21, 29 }, { -34, -11 }, { 0, -36 }, { 34, -11 }, { 21, 29 } };
static Point carousel_targets[6] = {
    { 0, -30 }, { 26, -15 }, { 26, 15 }, { 0, 30 }, { -26, 15 }, { -26, -15 }
};
static i16 diamond_bases[4] = { 186, 196, 196, 186 };
static i16 letter_heights[8] = { 272, 264, 259, 256, 256, 259, 264, 272 };

static void lay_out_bumpers_and_posts(Pen *pen)
{
    pen_style(pen, MATERIAL_BUMPER, FLAG_BUMPER, 100);
    circle_at(pen, 48, 172, 96, 16);
    circle_at(pen, 49, 232, 96, 16);
    circle_at(pen, 50, 202, 136, 16);

    pen_style(pen, MATERIAL_RUBBER, 0, 0);
    circle_at(pen, 68, 262, 124, 7);
    circle_at(pen, 69, 155, 440, 4);
    circle_at(pen, 105, 64, 110, 7);
    circle_at(pen, 106, 140, 118, 7);

    /* It turns a falling ball away from the gap between the flippers, and lets shots through. */
    circle_at(pen, 155, 155, LAYER_BORDER, 8);
    records[155].layers = LAYER_UPPER;
}

static void lay_out_banks(Pen *pen)
{
    i16 group, id;

    pen_style(pen, MATERIAL_PLASTIC, FLAG_BUMPER_BANK, 500);
    pen_at(pen, 302, 224);
    for (id = 90; id <= 104; id += 3) {
        line_by(pen, id, -6, -5);
        line_by(pen, id + 1, 0, -10);
        line_by(pen, id + 2, 6, -5);
    }

    pen_style(pen, MATERIAL_PLASTIC, FLAG_DIAMOND_BANK | FLAG_THIN, 1500);
    for (group = 0; group < 4; group++) {
        id = 109 + 3 * group;
        pen_at(pen, 180 + 30 * group, diamond_bases[group]);
        line_by(pen, id, -22, 0);
        line_by(pen, id + 1, 11, -19);
        line_by(pen, id + 2, 11, 19);
    }
}

static void lay_out_wheel(Pen *pen)
{
    i16 n;

    pen_style(pen, MATERIAL_RUBBER, 0, 0);
    for (n = 0; n < 5; n++)
        circle_at(pen, 121 + n, HUB_X + wheel_posts[n].x, HUB_Y + wheel_posts[n].y, 7);
    circle_at(pen, 134, HUB_X, HUB_Y, 10);
    pen_style(pen, MATERIAL_PLASTIC, FLAG_LOCK, 0);
    for (n = 0; n < 5; n++)
        round_at(pen, 129 + n, KIND_HOLE, HUB_X + wheel_holes[n].x, HUB_Y + wheel_holes[n].y, 8);
}

/* The rotating targets, round a square that stands on its corner. */
static void lay_out_carousel(Pen *pen)
{
    Point *target;
    i16 id = 135;

    pen_style(pen, MATERIAL_NONE, FLAG_ROTATING, 1000);
    for (target = carousel_targets; target < &carousel_targets[6]; target++)
        round_at(pen, id++, KIND_TRIGGER, CAROUSEL_X + target->x, CAROUSEL_Y + target->y, 7);
    pen_style(pen, MATERIAL_RUBBER, 0, 50);
    pen_at(pen, CAROUSEL_X, CAROUSEL_Y - 12);
    line_by(pen, 162, 12, 12);
    line_by(pen, 163, -12, 12);
    line_by(pen, 164, -12, -12);
    line_by(pen, 165, 12, -12);
}

static void lay_out_triggers(Pen *pen)
{
    i16 n;

    pen_style(pen, MATERIAL_NONE, 0, 500);
    for (n = 0; n < 3; n++)
        round_at(pen, 87 + n, KIND_TRIGGER, 170 + 30 * n, 48, 7);
    round_at(pen, 126, KIND_TRIGGER, 22, 160, 7);
    round_at(pen, 127, KIND_TRIGGER, 294, 50, 7);
    round_at(pen, 128, KIND_TRIGGER, 284, 113, 7);
    round_at(pen, 141, KIND_TRIGGER, 15, 318, 7);
    round_at(pen, 142, KIND_TRIGGER, 46, 318, 7);
    round_at(pen, 143, KIND_TRIGGER, 264, 318, 7);
    round_at(pen, 144, KIND_TRIGGER, 295, 318, 7);
    for (n = 0; n < 4; n++)
        round_at(pen, 149 + n, KIND_TRIGGER, 19, 114 - 20 * n, 7);

    pen_style(pen, MATERIAL_NONE, FLAG_EFFECT, 1000);
    round_at(pen, 145, KIND_TRIGGER, 58, 222, 7);
    round_at(pen, 146, KIND_TRIGGER, 158, 148, 7);
    round_at(pen, 147, KIND_TRIGGER, 214, 218, 7);

    pen_style(pen, MATERIAL_NONE, FLAG_LETTER, 100);
    for (n = 0; n < 8; n++)
        round_at(pen, 166 + n, KIND_TRIGGER, 85 + 20 * n, letter_heights[n], 4);
}

void lay_out_features(Pen *pen)
{
    i16 id;

    lay_out_bumpers_and_posts(pen);
    lay_out_banks(pen);
    lay_out_wheel(pen);
    lay_out_carousel(pen);
    lay_out_triggers(pen);

    pen_style(pen, MATERIAL_PLASTIC, FLAG_CLAW, 5000);
    round_at(pen, 108, KIND_HOLE, 284, 100, 9);
    pen_style(pen, MATERIAL_PLASTIC, FLAG_SPECIAL, 5000);
    round_at(pen, 148, KIND_HOLE, 17, 23, 8);

    pen_style(pen, MATERIAL_NONE, 0, 0);
    magnet_at(pen, 6, 8, 340, 14, 100);
    magnet_at(pen, 153, 288, 340, 14, 100);
    magnet_at(pen, 154, 143, 405, 24, 40);

    pen_style(pen, MATERIAL_RUBBER, 0, 0);
    for (id = 174; id <= 175; id++) {
        round_at(pen, id, KIND_BALL, 0, 0, OTHER_BALL_RADIUS);
        records[id].layers = LAYER_UPPER | LAYER_LOWER;
    }
}
