/* What changes during play, apart from the records. */
#ifndef STATE_H
#define STATE_H

#include "../runtime/borland.h"

#define MILLI 1000L
#define SLOT_COUNT 2

/* Positions are millipixels, velocities millipixels a substep; y grows downward. */
typedef struct {
    i32 x, y;
    i32 vx, vy;
    Real spin;
    u8 in_play;
    u8 padding;
} Ball;

/* This lives on the global heap: work on a copy, between session_load and session_store. */
typedef struct {
    i32 score;
    i32 bumper_value;
    u16 last_hit;
    u8 tilted;
    u8 padding;
} Session;

/* Slot n is balls[n - 1]. */
extern Ball balls[SLOT_COUNT];

void state_initialize(void);
void serve_ball(Ball *ball);
void session_load(Session *session);
void session_store(Session *session);

#endif
