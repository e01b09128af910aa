/* The two slots: how balls enter and leave them. A slot that is vacated is cleared. */
#include "rules.h"

#define SERVE_X 330000L
#define SERVE_Y 429000L
#define SPAWN_SPEED 3040L
#define SPAWN_ESCAPE_SUBSTEPS 30

/* T3: a promoted survivor answers to the number 2 as well. */
Ball *ball_in_slot(i16 slot)
{
    if (slot < 1 || slot > SLOT_COUNT || game.ball_count == 0)
        return 0;
    return &balls[game.ball_count == 1 ? 0 : slot - 1];
}

i16 is_multiball(i16 slot)
{
    return game.ball_count == 2 || slot == 2;
}

Ball *waiting_ball(void)
{
    Ball *ball;

    for (ball = balls; ball < &balls[game.ball_count]; ball++) {
        if (ball->waiting)
            return ball;
    }
    return 0;
}

void clear_ball(Ball *ball)
{
    ball->x = 0;
    ball->y = 0;
    ball->vx = 0;
    ball->vy = 0;
    real_from_long(&ball->spin, 0);
    ball->capture_age = 0;
    ball->waiting = 0;
}

void serve_ball(Ball *ball)
{
    clear_ball(ball);
    ball->x = SERVE_X;
    ball->y = SERVE_Y;
    ball->waiting = 1;
}

static void place_at_special_hole(Ball *ball)
{
    clear_ball(ball);
    ball->x = records[SPECIAL_HOLE].x * MILLI;
    ball->y = records[SPECIAL_HOLE].y * MILLI;
    ball->vy = SPAWN_SPEED;
    sound(SOUND_SPAWN);
}

/* H6 */
void spawn_ball_two(void)
{
    place_at_special_hole(&balls[1]);
    balls[1].capture_age = -SPAWN_ESCAPE_SUBSTEPS;
    game.ball_count = 2;
}

/* H7 */
static void respawn(void)
{
    u32 lamp = lamps(SPECIAL_LAMP, 1);

    records[SPECIAL_HOLE].contact = 0;
    records[SPECIAL_HOLE].active = 0;
    PLAYER->lit_items -= PLAYER->lit_items & lamp;
    place_at_special_hole(&balls[0]);
}

i16 lose_ball(i16 slot)
{
    if (game.ball_count == 2) {
        if (slot == 1)
            balls[0] = balls[1];
        clear_ball(&balls[1]);
        game.ball_count = 1;
        return 0;
    }
    if (records[SPECIAL_HOLE].contact) {
        respawn();
        return 1;
    }
    end_turn();
    return 0;
}
