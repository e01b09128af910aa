/* Finds the record that a motion meets. */
#include "physics.h"

#define BROADPHASE_MARGIN 5

/* A response moves the ball unchecked, and in a corner that can put it behind the other wall.
 * So a line still holds a ball that is this many millipixels behind it. */
#define LINE_DEPTH 5000L
/* At a sharp outer corner that much would reach through the other side, and trap a ball. */
#define THIN_LINE_DEPTH 20L

/* Depths and distances along the line are multiplied by its length. */
static i16 meets_line(Motion *motion, Record *line, Collision *collision)
{
    i32 dx = line->dx;
    i32 dy = line->dy;
    i32 start_x = line->x * MILLI;
    i32 start_y = line->y * MILLI;
    i32 next_depth, depth, reach, next_along, along, end;

    next_depth = (motion->next_y - start_y) * dx - (motion->next_x - start_x) * dy;
    if (next_depth <= 0)
        return 0;
    depth = (motion->ball.y - start_y) * dx - (motion->ball.x - start_x) * dy;
    reach = line->flags & FLAG_THIN ? THIN_LINE_DEPTH : LINE_DEPTH;
    if (depth >= next_depth || depth > line->size * reach)
        return 0;

    along = (motion->ball.x - start_x) * dx + (motion->ball.y - start_y) * dy;
    next_along = (motion->next_x - start_x) * dx + (motion->next_y - start_y) * dy;
    end = (dx * dx + dy * dy) * MILLI;
    if ((along < 0 && next_along < 0) || (along > end && next_along > end))
        return 0;
    collision->dx = dx;
    collision->dy = dy;
    return 1;
}

/* The surface is the tangent nearest to the position before the move. */
static i16 meets_circle(Motion *motion, Record *circle, Collision *collision)
{
    i32 centre_x = circle->x * MILLI;
    i32 centre_y = circle->y * MILLI;
    i32 dx = centre_y - motion->ball.y;
    i32 dy = motion->ball.x - centre_x;
    Real distance, radius;

    if (motion->ball.vy * dx - motion->ball.vx * dy <= 0)
        return 0;
    vector_square(&distance, motion->next_x - centre_x, motion->next_y - centre_y);
    real_from_long(&radius, circle->size * MILLI);
    real_sqr(&radius, &radius);
    if (real_compare(&distance, &radius) >= 0)
        return 0;
    collision->dx = dx;
    collision->dy = dy;
    return 1;
}

static i16 meets(Motion *motion, Record *record, Collision *collision)
{
    if (record->kind == KIND_LINE)
        return meets_line(motion, record, collision);
    if (record->kind == KIND_CIRCLE)
        return meets_circle(motion, record, collision);
    return 0;
}

i16 scan_records(Motion *motion, Collision *first)
{
    register Record *record;
    /* P3 */
    i16 layer = motion->ball.y < LAYER_BORDER * MILLI ? LAYER_UPPER : LAYER_LOWER;
    /* P4, turned round so that the loop compares whole pixels. The prediction is positive. */
    i16 max_left = (i16)(motion->next_x / MILLI) + BROADPHASE_MARGIN;
    i16 max_top = (i16)(motion->next_y / MILLI) + BROADPHASE_MARGIN;
    i16 min_right = (i16)((motion->next_x + MILLI - 1) / MILLI) - BROADPHASE_MARGIN;
    i16 min_bottom = (i16)((motion->next_y + MILLI - 1) / MILLI) - BROADPHASE_MARGIN;

    /* P5 and P6: id order, and the first candidate wins. */
    for (record = &records[1]; record <= &records[RECORD_COUNT]; record++) {
        if (record->left > max_left || record->right < min_right)
            continue;
        if (record->top > max_top || record->bottom < min_bottom)
            continue;
        if (record->active && (record->layers & layer) && meets(motion, record, first)) {
            first->record = record;
            return 1;
        }
    }
    return 0;
}
