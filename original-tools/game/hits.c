/* What a collision is worth: bumpers, rails and the two banks. */
#include "rules.h"

#define FLASH_CALLBACKS 5
#define GROUP_LINES 3
#define BUMPER_STEP 1000
#define MAX_BUMPER_VALUE 6000
#define FULL_BUMPER_BANK_AWARD 50000L
#define DIAMOND_AWARD 10000L
#define DOUBLING_DIAMOND_BANK 9
#define LATE_DIAMOND_AWARD 100000L

/* R5. Returns whether this completed the bank. */
static i16 drop_group(Record *hit, Record *bank, i16 lines)
{
    i16 first = (i16)(hit - bank) / GROUP_LINES * GROUP_LINES;
    i16 line;

    sound(SOUND_BANK_TARGET);
    for (line = first; line < first + GROUP_LINES; line++)
        bank[line].active = 0;
    for (line = 0; line < lines; line++) {
        if (bank[line].active)
            return 0;
    }
    for (line = 0; line < lines; line++)
        bank[line].active = 1;
    sound(SOUND_BANK_COMPLETE);
    return 1;
}

/* R6 */
static void complete_bumper_bank(Player *player)
{
    if (player->bumper_value >= MAX_BUMPER_VALUE) {
        add_score(FULL_BUMPER_BANK_AWARD);
        return;
    }
    player->bumper_value += BUMPER_STEP;
    player->lit_items |= lamps(FIRST_BUMPER_LAMP, player->bumper_value / BUMPER_STEP - 1);
}

/* R7 to R9 */
static void complete_diamond_bank(Player *player)
{
    player->diamond_banks++;
    add_score((i32)player->diamond_banks * DIAMOND_AWARD % 65536L);
    if (player->diamond_banks < DOUBLING_DIAMOND_BANK)
        return;
    if (player->diamond_banks == DOUBLING_DIAMOND_BANK) {
        records[RIGHT_MAGNET].active = 1;
        records[LEFT_MAGNET].active = 1;
        records[MIDDLE_MAGNET].active = 1;
    } else if (game.double_scoring) {
        player->secondary_score += LATE_DIAMOND_AWARD;
    }
    game.double_scoring = 1;
}

void reward_hit(Record *record, i16 kicked)
{
    if (game.tilted)
        return;
    /* R4 */
    if (kicked && (record->flags & FLAG_BUMPER)) {
        record->countdown = FLASH_CALLBACKS;
        sound(SOUND_BUMPER);
        add_score(PLAYER->bumper_value);
        return;
    }
    if (kicked && (record->flags & FLAG_RAIL))
        sound(SOUND_RAIL);
    if (record->flags & FLAG_BUMPER_BANK) {
        if (drop_group(record, &records[BUMPER_BANK], BUMPER_BANK_LINES))
            complete_bumper_bank(PLAYER);
    } else if (record->flags & FLAG_DIAMOND_BANK) {
        if (drop_group(record, &records[DIAMOND_BANK], DIAMOND_BANK_LINES))
            complete_diamond_bank(PLAYER);
    }
    /* R1 */
    if (record->score)
        add_score(record->score);
}
