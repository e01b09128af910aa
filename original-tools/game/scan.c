/* P5: one pass over the records, in id order. */
#include "rules.h"

#define BROADPHASE_MARGIN 5

/* P4, turned round so that the loop compares whole pixels. */
typedef struct {
    i16 max_left, max_top, min_right, min_bottom;
} Reach;

static void find_reach(Motion *motion, Reach *reach)
{
    reach->max_left = (i16)(motion->next_x / MILLI) + BROADPHASE_MARGIN;
    reach->max_top = (i16)(motion->next_y / MILLI) + BROADPHASE_MARGIN;
    reach->min_right = (i16)((motion->next_x + MILLI - 1) / MILLI) - BROADPHASE_MARGIN;
    reach->min_bottom = (i16)((motion->next_y + MILLI - 1) / MILLI) - BROADPHASE_MARGIN;
}

static void meet(Motion *motion, Record *record, Reach *reach)
{
    if (record->kind == KIND_LINE)
        meet_line(motion, record);
    else if (record->kind == KIND_CIRCLE)
        meet_circle(motion, record, record->x * MILLI, record->y * MILLI);
    else if (record->kind == KIND_HOLE)
        meet_hole(motion, record);
    else if (record->kind == KIND_TRIGGER)
        meet_trigger(motion, record);
    else if (meet_magnet(motion, record))
        find_reach(motion, reach);
}

/* The last two records stand for the balls, and their bounds are wherever those are. */
static void meet_other_ball(Motion *motion)
{
    i16 index = motion->slot == 1 ? 1 : 0;
    Record *record = &records[FIRST_BALL_RECORD + index];
    Ball *other = &balls[index];
    i32 reach = (record->size + BROADPHASE_MARGIN) * MILLI;
    i32 across = motion->next_x - other->x;
    i32 down = motion->next_y - other->y;

    if (across < -reach || across > reach || down < -reach || down > reach)
        return;
    if (record->active)
        meet_circle(motion, record, other->x, other->y);
}

void scan_records(Motion *motion)
{
    register Record *record;
    Reach reach;
    /* P3 */
    i16 layer = motion->ball->y < LAYER_BORDER * MILLI ? LAYER_UPPER : LAYER_LOWER;

    find_reach(motion, &reach);
    for (record = &records[1]; record < &records[FIRST_BALL_RECORD]; record++) {
        if (record->top > reach.max_top || record->bottom < reach.min_bottom)
            continue;
        if (record->left > reach.max_left || record->right < reach.min_right)
            continue;
        if (record->active && (record->layers & layer))
            meet(motion, record, &reach);
    }
    if (game.ball_count == 2)
        meet_other_ball(motion);
}
