/* The sound and score of a hit. */
#include "rules.h"
#include "../platform.h"

#define SOUND_RAIL 2002
#define SOUND_BUMPER 2006
#define FLASH_CALLBACKS 5

void reward_hit(Session *session, Record *record, i16 kicked)
{
    if (session->tilted)
        return;
    if (kicked && (record->flags & FLAG_BUMPER)) {
        record->countdown = FLASH_CALLBACKS;
        play_sound(SOUND_BUMPER);
        session->score += session->bumper_value;
        return;
    }
    if (kicked && (record->flags & FLAG_RAIL))
        play_sound(SOUND_RAIL);
    session->score += (i32)record->score;
}
