/* Points, extra balls and sounds. */
#include "../platform.h"
#include "rules.h"

#define THRESHOLD_COUNT 3
#define MAX_MULTIPLIER 9

static i32 thresholds[THRESHOLD_COUNT] = { 500000L, 2000000L, 5000000L };

/* N3 */
void sound(u16 id)
{
    if (!game.tilted)
        play_sound(id);
}

void add_score(i32 points)
{
    Player *player = PLAYER;

    /* R9 */
    if (game.double_scoring)
        points += points;
    if (game.ball_count == 2)
        points += points;
    player->score += points;

    /* R2 */
    while (player->thresholds_passed < THRESHOLD_COUNT &&
           player->score >= thresholds[player->thresholds_passed]) {
        player->thresholds_passed++;
        player->markers++;
        sound(SOUND_EXTRA_BALL);
    }
}

void raise_multiplier(void)
{
    if (PLAYER->multiplier < MAX_MULTIPLIER)
        PLAYER->multiplier++;
}

/* The bits of `count` lamps in a row. */
u32 lamps(i16 first, i16 count)
{
    return (((u32)1 << count) - 1) << first;
}
