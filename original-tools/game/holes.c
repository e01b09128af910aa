/* P7: holes take a ball, hold it, and then send it on. */
#include "rules.h"

#define HOLD_CALLBACKS 20
#define CLAW_HOLD_CALLBACKS 40
#define CLAW_REST_CALLBACKS 100
#define CLAW_THROW 700
#define CLAW_SPREAD 1200
#define CLAW_DROP 300L
#define ESCAPE_SUBSTEPS 30
#define SPECIAL_CONTACT 2

static i16 accepts(Record *hole, Motion *motion)
{
    if (motion->ball->capture_age < 0 || hole->contact == CONTACT_FILLED)
        return 0;
    if (motion->ball->capture_age > 0 || hole->contact == 0)
        return 1;
    /* H1: a lock that was made in multiball still takes a ball of its owner's number. */
    return (hole->flags & FLAG_LOCK) && hole->contact == (u16)motion->slot;
}

static i16 is_complete(Record *hole, Ball *ball)
{
    return ball->capture_age >= (hole->flags & FLAG_CLAW ? CLAW_HOLD_CALLBACKS : HOLD_CALLBACKS);
}

/* H5 */
static void complete_special(Record *hole)
{
    hole->contact = SPECIAL_CONTACT;
    if (game.tilted)
        return;
    PLAYER->lit_items |= lamps(SPECIAL_LAMP, 1);
    PLAYER->effect = MULTIBALL_EFFECT;
}

static void complete_capture(Record *hole, i16 slot)
{
    if (hole->flags & FLAG_CLAW) {
        hole->contact = CONTACT_FILLED;
        set_mechanism(CLAW_REST, CLAW_REST_CALLBACKS);
        sound(SOUND_CLAW);
    } else if (hole->flags & FLAG_SPECIAL) {
        complete_special(hole);
    } else {
        if (!is_multiball(slot))
            hole->contact = CONTACT_FILLED;
        reward_lock();
    }
    if (hole->score && !game.tilted)
        add_score(hole->score);
}

void meet_hole(Motion *motion, Record *hole)
{
    Ball *ball = motion->ball;

    if (!is_inside(hole, ball->x, ball->y)) {
        if (hole->contact && !accepts(hole, motion))
            meet_circle(motion, hole, hole->x * MILLI, hole->y * MILLI);
        return;
    }
    if (!accepts(hole, motion))
        return;
    if (ball->capture_age == 0)
        sound(SOUND_CAPTURE);
    motion->hole = hole;
    hole->contact = motion->slot;
    ball->capture_age++;
    if (is_complete(hole, ball))
        complete_capture(hole, motion->slot);
}

static void release_from_claw(Ball *ball)
{
    ball->vx = -(i32)random_below(CLAW_SPREAD) - CLAW_THROW;
    ball->vy = CLAW_DROP;
    ball->capture_age = -ESCAPE_SUBSTEPS;
}

/* H3 and H4 */
static void take_ball(Motion *motion)
{
    if (is_multiball(motion->slot)) {
        lose_ball(motion->slot);
        return;
    }
    start_panel_if_full();
    if (game.tilted)
        lose_ball(motion->slot);
    else
        serve_ball(motion->ball);
}

/* This comes after the scan and the response, because a capture ends neither. */
void finish_hold(Motion *motion)
{
    Ball *ball = motion->ball;
    Record *hole = motion->hole;

    ball->x = hole->x * MILLI;
    ball->y = hole->y * MILLI;
    ball->vx = 0;
    ball->vy = 0;
    if (!is_complete(hole, ball))
        return;
    if (hole->flags & FLAG_CLAW)
        release_from_claw(ball);
    else
        take_ball(motion);
}

void rest_claw(void)
{
    i16 rest = mechanism(CLAW_REST);

    if (rest == 0)
        return;
    set_mechanism(CLAW_REST, rest - 1);
    if (rest == 1)
        records[CLAW_HOLE].contact = 0;
}
