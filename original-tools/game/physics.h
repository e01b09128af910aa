/* One substep of one ball. Rule ids such as P1 are those of docs/table.md. */
#ifndef PHYSICS_H
#define PHYSICS_H

#include "state.h"
#include "table.h"

#define SPEED_LIMIT 3800L

enum { STEP_MOVED, STEP_HIT, STEP_DRAINED, STEP_LEFT_TABLE, STEP_NO_BALL };

/* A working copy of the ball, so that a runtime error leaves the state as it was. */
typedef struct {
    Ball ball;
    i32 next_x, next_y;
} Motion;

typedef struct {
    Record *record;
    i32 dx, dy; /* the surface's direction; its open side is on the left as seen on screen */
} Collision;

/* Returns one of the STEP_ values. */
i16 substep(i16 slot);

/* Whether the motion meets a record; if so, fills in the first. */
i16 scan_records(Motion *motion, Collision *first);

/* Changes the ball's velocity and spin. Returns whether the record kicked. */
i16 respond(Ball *ball, Collision *collision, i16 tilted);

/* The length of a vector, and its square. */
void vector_length(Real *length, i32 x, i32 y);
void vector_square(Real *square, i32 x, i32 y);

#endif
