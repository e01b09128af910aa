/* T5: a flipper swings in one callback, and kicks the balls that are in its way. */
#include "rules.h"

/* After its pivot come three records at rest, then the same three raised. */
#define POSE_RECORDS 3
/* In millipixels from the pivot. Each pose slopes by RISE in RUN. */
#define LENGTH 46000L
#define RISE 20L
#define RUN 38L
#define REACH_ABOVE 11000L
#define CLEARANCE 9000L

FlipperKey flipper_keys[2];

/* N4 */
void clear_key_flags(void)
{
    flipper_keys[LEFT].key_flag = 0;
    flipper_keys[RIGHT].key_flag = 0;
}

/* The further out, the harder the shot and the more it goes across the table. */
static void kick(Ball *ball, Record *pivot, i32 inward)
{
    i32 out = (ball->x - pivot->x * MILLI) * inward;
    i32 below = ball->y - pivot->y * MILLI;
    i32 slope;

    if (out < 0 || out > LENGTH)
        return;
    slope = out * RISE / RUN;
    if (below > slope || below < -slope - REACH_ABOVE)
        return;
    ball->y = pivot->y * MILLI - slope - CLEARANCE;
    ball->vx = ball->vx / 8L + (out / 16L - 700L) * inward;
    ball->vy = -3400L - out / 100L;
}

static void move_flipper(Record *pivot, i16 raised, i32 inward, i16 may_kick)
{
    Record *at_rest = pivot + 1;
    Record *up = at_rest + POSE_RECORDS;
    Ball *ball;
    i16 n;

    if (up->active == raised)
        return;
    for (n = 0; n < POSE_RECORDS; n++) {
        at_rest[n].active = !raised;
        up[n].active = raised;
    }
    sound(raised ? SOUND_FLIPPER_UP : SOUND_FLIPPER_DOWN);
    if (!raised || !may_kick)
        return;
    for (ball = balls; ball < &balls[game.ball_count]; ball++)
        kick(ball, pivot, inward);
}

void move_flippers(i16 may_kick)
{
    move_flipper(&records[LEFT_PIVOT], flipper_keys[LEFT].key_flag, 1, may_kick);
    move_flipper(&records[RIGHT_PIVOT], flipper_keys[RIGHT].key_flag, -1, may_kick);
}
