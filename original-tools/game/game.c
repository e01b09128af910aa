/* Start-up and the timer callback. The program takes no keys, so it launches each ball itself. */
#include "game.h"
#include "physics.h"

#define SUBSTEPS_PER_CALLBACK 6
#define LAUNCH_SPREAD 200

void game_initialize(void)
{
    table_initialize();
    state_initialize();
}

static void run_slot(i16 slot)
{
    i16 count;

    for (count = 0; count < SUBSTEPS_PER_CALLBACK; count++) {
        if (substep(slot) != STEP_MOVED)
            return;
    }
}

static void run_countdowns(void)
{
    Record *record;

    for (record = &records[1]; record <= &records[RECORD_COUNT]; record++) {
        if (record->countdown)
            record->countdown--;
    }
}

static void launch_from_shooter_stop(void)
{
    Session session;

    session_load(&session);
    if (session.last_hit != SHOOTER_STOP)
        return;
    session.last_hit = 0;
    session_store(&session);
    balls[0].vy = (i32)random_below(LAUNCH_SPREAD) - SPEED_LIMIT;
}

void game_timer(void)
{
    i16 slot;

    for (slot = 1; slot <= SLOT_COUNT; slot++)
        run_slot(slot);
    run_countdowns();
    launch_from_shooter_stop();
    if (!balls[0].in_play)
        serve_ball(&balls[0]);
}
