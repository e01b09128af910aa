/* H6: the player effects, and the word whose letters arm the seventh. */
#include "rules.h"

#define LAST_PLAIN_EFFECT 6
#define WORD_AWARD 20000L

void light_letter(i16 letter)
{
    Player *player = PLAYER;
    u32 word = lamps(FIRST_LETTER, LETTER_COUNT);

    player->lit_items |= lamps(FIRST_LETTER + letter, 1);
    if ((player->lit_items & word) != word)
        return;
    player->lit_items -= word;
    player->effect = MULTIBALL_EFFECT;
    sound(SOUND_LAMPS_COMPLETE);
    add_score(WORD_AWARD);
}

static void spot_letter(void)
{
    i16 letter = 0;

    while (letter < LETTER_COUNT - 1 && (PLAYER->lit_items & lamps(FIRST_LETTER + letter, 1)))
        letter++;
    light_letter(letter);
}

void run_effect(i16 slot)
{
    Player *player = PLAYER;
    i16 effect = player->effect;

    /* The seventh stays armed until there is room for its ball. */
    if (effect == MULTIBALL_EFFECT && is_multiball(slot))
        return;
    player->effect = effect < LAST_PLAIN_EFFECT ? effect + 1 : 1;
    if (effect == 1)
        add_score(5000L);
    else if (effect == 2)
        player->secondary_score += 10000L;
    else if (effect == 3)
        records[LEFT_MAGNET].active = records[RIGHT_MAGNET].active = 1;
    else if (effect == 4)
        spot_letter();
    else if (effect == 5)
        add_score(15000L);
    else if (effect == 6)
        records[MIDDLE_MAGNET].active = 1;
    else if (effect == MULTIBALL_EFFECT)
        spawn_ball_two();
}
