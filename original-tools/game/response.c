/* How a surface changes a ball's velocity and spin: P10 to P13. */
#include "physics.h"

#define BALL_GIVE 1000L

static Real spin_grip = { { 0xCD7F, 0xCCCC, 0x4CCC } }; /* 0.4 */
static Real spin_gain = { { 0x717B, 0x0A3D, 0x23D7 } }; /* 0.02 */
static Real one = { { 0x0081, 0x0000, 0x0000 } };

typedef struct {
    Real dx, dy, length;
} Surface;

static void times(Real *product, i32 whole, Real *factor)
{
    real_from_long(product, whole);
    real_mul(product, product, factor);
}

/* Round((a*dx + b*dy) / length) */
static i32 rounded_sum(Surface *surface, i32 a, i32 b)
{
    Real left, right;

    times(&left, a, &surface->dx);
    times(&right, b, &surface->dy);
    real_add(&left, &left, &right);
    real_div(&left, &left, &surface->length);
    return real_round(&left);
}

/* Round((a*dx - b*dy) / length) */
static i32 rounded_difference(Surface *surface, i32 a, i32 b)
{
    Real left, right;

    times(&left, a, &surface->dx);
    times(&right, b, &surface->dy);
    real_sub(&left, &left, &right);
    real_div(&left, &left, &surface->length);
    return real_round(&left);
}

static i32 tangential_impulse(Ball *ball, Record *record, i32 tv, i32 nv)
{
    Real impulse, friction;
    i32 pressure = nv < 0 ? -nv : nv;

    real_mul(&impulse, &ball->spin, &spin_grip);
    times(&friction, tv < 0 ? -pressure : pressure, &record->tangent);
    real_sub(&impulse, &impulse, &friction);
    return real_round(&impulse);
}

static i32 normal_impulse(Record *record, i32 nv)
{
    Real rebound, impulse;

    real_add(&rebound, &one, &record->normal);
    times(&impulse, -nv, &rebound);
    return real_round(&impulse);
}

static void add_spin(Ball *ball, Record *record, i32 tv)
{
    Real gain;

    times(&gain, tv, &spin_gain);
    real_mul(&gain, &gain, &record->tangent);
    real_add(&ball->spin, &ball->spin, &gain);
}

/* P13. Returns the normal velocity that the mover responds with. */
static i32 push_other_ball(Surface *surface, Ball *other, i32 nv)
{
    if (other->capture_age > 0)
        return nv;
    other->vx += rounded_difference(surface, 0, nv);
    other->vy += rounded_sum(surface, nv, 0);
    return nv - BALL_GIVE;
}

void respond(Motion *motion, Response *response)
{
    Ball *ball = motion->ball;
    Record *record = motion->candidate;
    Surface surface;
    i32 tv, nv, tangential, normal;

    real_from_long(&surface.dx, motion->dx);
    real_from_long(&surface.dy, motion->dy);
    vector_length(&surface.length, motion->dx, motion->dy);
    tv = rounded_sum(&surface, ball->vx, ball->vy);
    nv = rounded_difference(&surface, ball->vy, ball->vx);
    if (record->kind == KIND_BALL)
        nv = push_other_ball(&surface, &balls[record - &records[FIRST_BALL_RECORD]], nv);

    tangential = tangential_impulse(ball, record, tv, nv);
    normal = normal_impulse(record, nv);
    response->kicked = record->kick != 0 && nv > (i32)record->threshold && !game.tilted;
    if (response->kicked)
        normal -= (i32)record->kick;

    add_spin(ball, record, tv);
    response->vx = ball->vx + rounded_difference(&surface, tangential, normal);
    response->vy = ball->vy + rounded_sum(&surface, normal, tangential);
}
