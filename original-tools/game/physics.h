/* One substep of one ball. */
#ifndef PHYSICS_H
#define PHYSICS_H

#include "state.h"
#include "table.h"

#define SPEED_LIMIT 3800L

enum { STEP_MOVED, STEP_HIT, STEP_DRAINED, STEP_LEFT_TABLE, STEP_NO_BALL, STEP_CAPTURED };

/* What the scan works on. P5: the prediction is kept apart from the ball's velocity. */
typedef struct {
    Ball *ball;
    i16 slot;
    i32 next_x, next_y;
    Record *hole;      /* that holds the ball */
    Record *candidate; /* the first collision */
    i32 dx, dy;        /* its surface's direction; the open side is on the left as seen on screen */
} Motion;

typedef struct {
    i32 vx, vy;
    i16 kicked;
} Response;

/* Returns one of the STEP_ values. */
i16 substep(i16 slot);

void scan_records(Motion *motion);

/* contact.c. Each may make its record the candidate. */
void meet_line(Motion *motion, Record *line);
void meet_circle(Motion *motion, Record *record, i32 centre_x, i32 centre_y);
i16 is_inside(Record *round, i32 x, i32 y);

/* Returns whether it changed the prediction. */
i16 meet_magnet(Motion *motion, Record *magnet);

/* Works out the ball's new velocity, and changes its spin and the other ball. */
void respond(Motion *motion, Response *response);

/* The length of a vector, and its square. */
void vector_length(Real *length, i32 x, i32 y);
void vector_square(Real *square, i32 x, i32 y);

#endif
