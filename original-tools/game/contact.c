/* Whether a motion meets a line or a circle. */
#include "physics.h"

/* A response moves the ball unchecked, and in a corner that can put it behind the other wall.
 * So a line still holds a ball that is this many millipixels behind it. */
#define LINE_DEPTH 5000L
/* At a sharp outer corner that much would reach through the other side, and trap a ball. */
#define THIN_LINE_DEPTH 20L

/* P6: the first candidate wins. */
static void collect(Motion *motion, Record *record, i32 dx, i32 dy)
{
    if (motion->candidate)
        return;
    motion->candidate = record;
    motion->dx = dx;
    motion->dy = dy;
}

/* Depths and distances along the line are multiplied by its length. */
void meet_line(Motion *motion, Record *line)
{
    i32 dx = line->dx;
    i32 dy = line->dy;
    i32 start_x = line->x * MILLI;
    i32 start_y = line->y * MILLI;
    i32 next_depth, depth, reach, next_along, along, end;

    next_depth = (motion->next_y - start_y) * dx - (motion->next_x - start_x) * dy;
    if (next_depth <= 0)
        return;
    depth = (motion->ball->y - start_y) * dx - (motion->ball->x - start_x) * dy;
    reach = line->flags & FLAG_THIN ? THIN_LINE_DEPTH : LINE_DEPTH;
    if (depth >= next_depth || depth > line->size * reach)
        return;

    along = (motion->ball->x - start_x) * dx + (motion->ball->y - start_y) * dy;
    next_along = (motion->next_x - start_x) * dx + (motion->next_y - start_y) * dy;
    end = (dx * dx + dy * dy) * MILLI;
    if ((along < 0 && next_along < 0) || (along > end && next_along > end))
        return;
    collect(motion, line, dx, dy);
}

static i16 is_within(i32 x, i32 y, i16 radius)
{
    Real distance, limit;

    vector_square(&distance, x, y);
    real_from_long(&limit, radius * MILLI);
    real_sqr(&limit, &limit);
    return real_compare(&distance, &limit) < 0;
}

i16 is_inside(Record *round, i32 x, i32 y)
{
    return is_within(x - round->x * MILLI, y - round->y * MILLI, round->size);
}

/* The surface is the tangent nearest to the position before the move. */
void meet_circle(Motion *motion, Record *record, i32 centre_x, i32 centre_y)
{
    Ball *ball = motion->ball;
    i32 dx = centre_y - ball->y;
    i32 dy = ball->x - centre_x;

    if ((motion->next_y - ball->y) * dx - (motion->next_x - ball->x) * dy <= 0)
        return;
    if (is_within(motion->next_x - centre_x, motion->next_y - centre_y, record->size))
        collect(motion, record, dx, dy);
}
