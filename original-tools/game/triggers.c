/* Triggers, which a ball rolls over, and the rotating targets among them. */
#include "rules.h"

#define JITTER 80
#define FLASH_CALLBACKS 8
#define ROTATION_PHASES 6
#define LIT_TARGET_AWARD 10000L
#define TOP_LANES_AWARD 15000L

static i32 jitter(void)
{
    return (i32)random_below(2 * JITTER + 1) - JITTER;
}

static void light_top_lane(i16 lane)
{
    Player *player = PLAYER;
    u32 all = lamps(FIRST_LANE_LAMP, LANE_LAMP_COUNT);

    player->lit_items |= lamps(FIRST_LANE_LAMP + lane, 1);
    if ((player->lit_items & all) != all)
        return;
    player->lit_items -= all;
    sound(SOUND_LAMPS_COMPLETE);
    raise_multiplier();
    add_score(TOP_LANES_AWARD);
}

/* No trigger has a lower id than the top lanes. */
static void reward_trigger(Record *trigger, i16 slot)
{
    i16 id = trigger - records;

    trigger->countdown = FLASH_CALLBACKS;
    sound(SOUND_TRIGGER);
    if (trigger->flags & FLAG_EFFECT)
        run_effect(slot);
    else if (trigger->flags & FLAG_LETTER)
        light_letter(id - FIRST_LETTER_TRIGGER);
    else if (id == FIRST_ROTATING_TARGET + mechanism(ROTATION_PHASE))
        add_score(LIT_TARGET_AWARD);
    else if (id < FIRST_TOP_LANE + LANE_LAMP_COUNT)
        light_top_lane(id - FIRST_TOP_LANE);
    /* R1 */
    add_score(trigger->score);
}

/* The contact word keeps a ball from firing it again before it has left. */
void meet_trigger(Motion *motion, Record *trigger)
{
    /* H7 */
    if (!records[SPECIAL_HOLE].active)
        records[SPECIAL_HOLE].active = 1;
    if (!is_inside(trigger, motion->next_x, motion->next_y)) {
        if (trigger->contact == (u16)motion->slot || game.ball_count == 1)
            trigger->contact = 0;
        return;
    }
    if (trigger->contact)
        return;
    trigger->contact = motion->slot;
    /* P8 */
    motion->ball->vx += jitter();
    motion->ball->vy += jitter();
    if (!game.tilted)
        reward_trigger(trigger, motion->slot);
}

void rotate_targets(void)
{
    set_mechanism(ROTATION_PHASE, (mechanism(ROTATION_PHASE) + 1) % ROTATION_PHASES);
}
