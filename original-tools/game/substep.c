/* The integrator: gravity, prediction, scan, response, publication. */
#include "rules.h"

#define GRAVITY 15L
/* A ball that leaves the shooter stop more slowly than this has come to rest. */
#define RESTING_SPEED 100L

static i16 too_fast(Ball *ball)
{
    /* The squares below are safe only for small components. */
    if (ball->vx > SPEED_LIMIT || ball->vx < -SPEED_LIMIT)
        return 1;
    if (ball->vy > SPEED_LIMIT || ball->vy < -SPEED_LIMIT)
        return 1;
    return ball->vx * ball->vx + ball->vy * ball->vy > SPEED_LIMIT * SPEED_LIMIT;
}

static i32 limited(i32 component, Real *speed)
{
    Real value, limit;

    real_from_long(&value, component);
    real_from_long(&limit, SPEED_LIMIT);
    real_mul(&value, &value, &limit);
    real_div(&value, &value, speed);
    return real_round(&value);
}

/* P1 */
static void predict(Motion *motion)
{
    Ball *ball = motion->ball;
    Real speed;

    ball->vy += GRAVITY;
    if (too_fast(ball)) {
        vector_length(&speed, ball->vx, ball->vy);
        ball->vx = limited(ball->vx, &speed);
        ball->vy = limited(ball->vy, &speed);
    }
    motion->next_x = ball->x + ball->vx;
    motion->next_y = ball->y + ball->vy;
}

/* P2 */
static i16 leaves_table(Motion *motion)
{
    if (motion->next_x <= 0 || motion->next_x > TABLE_WIDTH * MILLI)
        return 1;
    return motion->next_y <= 0 || motion->next_y > TABLE_HEIGHT * MILLI;
}

/* H8 */
static void settle_on_shooter_stop(Motion *motion)
{
    if (motion->slot == 2)
        lose_ball(motion->slot);
    else
        serve_ball(motion->ball);
}

static i16 resolve(Motion *motion)
{
    Ball *ball = motion->ball;
    Record *record = motion->candidate;
    Response response;

    respond(motion, &response);
    /* T6 */
    if (motion->slot == 1)
        game.last_hit = record - records;
    /* M3: a respawned ball goes on with the response of the one that drained. */
    if ((record->flags & FLAG_DRAIN) && !lose_ball(motion->slot))
        return STEP_DRAINED;
    ball->vx = response.vx;
    ball->vy = response.vy;
    ball->x += ball->vx;
    ball->y += ball->vy;
    if (record->flags & FLAG_DRAIN)
        return STEP_DRAINED;
    reward_hit(record, response.kicked);
    if ((record->flags & FLAG_SHOOTER_STOP) && ball->vy > -RESTING_SPEED)
        settle_on_shooter_stop(motion);
    return STEP_HIT;
}

i16 substep(i16 slot)
{
    Ball *ball = ball_in_slot(slot);
    Motion motion;
    i16 outcome = STEP_MOVED;

    if (!ball || ball->waiting)
        return STEP_NO_BALL;
    motion.ball = ball;
    motion.slot = slot;
    motion.hole = 0;
    motion.candidate = 0;
    predict(&motion);
    if (leaves_table(&motion)) {
        lose_ball(slot);
        return STEP_LEFT_TABLE;
    }
    scan_records(&motion);
    if (ball->capture_age < 0)
        ball->capture_age++;
    else if (!motion.hole)
        ball->capture_age = 0;

    if (motion.candidate) {
        outcome = resolve(&motion);
    } else {
        ball->x = motion.next_x;
        ball->y = motion.next_y;
    }
    if (!motion.hole)
        return outcome;
    finish_hold(&motion);
    return STEP_CAPTURED;
}
