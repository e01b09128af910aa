/* The integrator: gravity, prediction, scan, response, publication. */
#include "physics.h"
#include "rules.h"

#define GRAVITY 15L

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
    Ball *ball = &motion->ball;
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

static i16 resolve(Ball *ball, Collision *collision, i16 slot)
{
    Session session;
    i16 kicked;

    session_load(&session);
    kicked = respond(ball, collision, session.tilted);
    ball->x += ball->vx;
    ball->y += ball->vy;
    if (slot == 1)
        session.last_hit = collision->record - records;
    reward_hit(&session, collision->record, kicked);
    session_store(&session);
    if (!(collision->record->flags & FLAG_DRAIN))
        return STEP_HIT;
    ball->in_play = 0;
    return STEP_DRAINED;
}

i16 substep(i16 slot)
{
    Ball *ball;
    Motion motion;
    Collision collision;
    i16 outcome = STEP_MOVED;

    if (slot < 1 || slot > SLOT_COUNT)
        return STEP_NO_BALL;
    ball = &balls[slot - 1];
    if (!ball->in_play)
        return STEP_NO_BALL;

    motion.ball = *ball;
    predict(&motion);
    if (leaves_table(&motion)) {
        ball->in_play = 0;
        return STEP_LEFT_TABLE;
    }
    if (scan_records(&motion, &collision)) {
        outcome = resolve(&motion.ball, &collision, slot);
    } else {
        motion.ball.x = motion.next_x;
        motion.ball.y = motion.next_y;
    }
    *ball = motion.ball;
    return outcome;
}
