/* Start-up and the timer callback. */
#include "game.h"
#include "rules.h"

#define DEFAULT_SPEED 3
#define FEWEST_SUBSTEPS 3
#define CALLBACKS_PER_PHASE 12

static Real spin_kept = { { 0x0080, 0x0000, 0x4000 } }; /* 0.75 */

void game_initialize(void)
{
    table_initialize();
    mechanisms_allocate();
    game.speed = DEFAULT_SPEED;
    game.player_count = 1;
    start_attract();
}

/* T1 to T3 */
static void move_balls(void)
{
    i16 ball_count = game.ball_count;
    i16 slot, count;

    for (slot = 1; slot <= ball_count; slot++) {
        for (count = 0; count < FEWEST_SUBSTEPS + game.speed; count++) {
            if (substep(slot) != STEP_MOVED)
                break;
        }
    }
}

static void run_countdowns(void)
{
    register Record *record;

    for (record = &records[1]; record <= &records[RECORD_COUNT]; record++) {
        if (record->countdown)
            record->countdown--;
    }
    if (game.tilt_meter > 0)
        game.tilt_meter--;
    rest_claw();
}

static void run_rotation(void)
{
    i16 clock = (mechanism(ROTATION_CLOCK) + 1) % CALLBACKS_PER_PHASE;
    Ball *ball;

    set_mechanism(ROTATION_CLOCK, clock);
    if (clock != 0)
        return;
    rotate_targets();
    /* Otherwise spin could grow until it held a ball on a slope. */
    for (ball = balls; ball < &balls[game.ball_count]; ball++)
        real_mul(&ball->spin, &ball->spin, &spin_kept);
}

void game_timer(void)
{
    i16 ball_is_active = 0;

    if (game.mode == MODE_ATTRACT) {
        attract_tick();
    } else if (mechanism(WHEEL_PANEL_FRAME)) {
        advance_panel();
    } else {
        move_balls();
        ball_is_active = game.ball_count > 0 && !waiting_ball();
    }
    /* T4 */
    if (ball_is_active) {
        run_rotation();
        run_countdowns();
    }
    move_flippers(ball_is_active);
}
