/* P9: a magnet brakes a falling ball, and throws it back up once. */
#include "rules.h"

#define BRAKING 600L
#define THROWING_SPEED 3400L
#define CENTRING_SUBSTEPS 16L

static i16 covers(Record *magnet, i32 x, i32 y)
{
    if (x < magnet->left * MILLI || x > magnet->right * MILLI)
        return 0;
    return y >= magnet->top * MILLI && y <= magnet->bottom * MILLI;
}

i16 meet_magnet(Motion *motion, Record *magnet)
{
    Ball *ball = motion->ball;
    i32 centre = (magnet->left + magnet->right) * (MILLI / 2);

    if (!covers(magnet, ball->x, ball->y))
        return 0;
    ball->vx = (centre - ball->x) / CENTRING_SUBSTEPS;
    ball->vy = ball->vy > BRAKING ? ball->vy - BRAKING : -THROWING_SPEED;
    motion->next_x = ball->x + ball->vx;
    motion->next_y = ball->y + ball->vy;
    if (!covers(magnet, motion->next_x, motion->next_y)) {
        magnet->active = 0;
        sound(SOUND_MAGNET);
    }
    return 1;
}
