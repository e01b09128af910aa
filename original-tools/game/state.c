/* The balls and the heap object. */
#include "state.h"
#include "../platform.h"

#define SERVE_X 330000L
#define SERVE_Y 429000L
#define FIRST_BUMPER_VALUE 1000

Ball balls[SLOT_COUNT];
static u32 session_pointer;

void session_load(Session *session)
{
    far_read(session, session_pointer, sizeof(Session));
}

void session_store(Session *session)
{
    far_write(session_pointer, session, sizeof(Session));
}

/* Puts a ball at rest just above the shooter stop. */
void serve_ball(Ball *ball)
{
    ball->x = SERVE_X;
    ball->y = SERVE_Y;
    ball->vx = 0;
    ball->vy = 0;
    real_from_long(&ball->spin, 0);
    ball->in_play = 1;
}

void state_initialize(void)
{
    Session session;

    session_pointer = far_alloc(sizeof(Session));
    session_load(&session);
    session.bumper_value = FIRST_BUMPER_VALUE;
    session_store(&session);
    serve_ball(&balls[0]);
}
