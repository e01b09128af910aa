/* The wheel's five locks, and the panel that replaces it when it is full. */
#include "rules.h"

#define FIRST_LOCK_AWARD 10000L
#define PANEL_FRAMES 281

static i16 count_locks(void)
{
    i16 lock, count = 0;

    for (lock = 0; lock < LOCK_COUNT; lock++) {
        if (records[FIRST_LOCK + lock].contact)
            count++;
    }
    return count;
}

/* H1 and H2 */
void reward_lock(void)
{
    Player *player = PLAYER;
    i16 locks = count_locks();

    if (game.tilted)
        return;
    player->secondary_score += FIRST_LOCK_AWARD << (locks - 1);
    if (locks < LOCK_COUNT)
        return;
    sound(SOUND_FIFTH_LOCK);
    add_score(player->secondary_score * (i32)player->multiplier);
    player->secondary_score = 0;
    raise_multiplier();
    player->markers++;
}

/* H3 */
void start_panel_if_full(void)
{
    if (count_locks() == LOCK_COUNT)
        set_mechanism(WHEEL_PANEL_FRAME, 1);
}

void advance_panel(void)
{
    i16 frame = mechanism(WHEEL_PANEL_FRAME);
    i16 lock;

    if (frame < PANEL_FRAMES) {
        set_mechanism(WHEEL_PANEL_FRAME, frame + 1);
        return;
    }
    set_mechanism(WHEEL_PANEL_FRAME, 0);
    for (lock = 0; lock < LOCK_COUNT; lock++)
        records[FIRST_LOCK + lock].contact = 0;
}
