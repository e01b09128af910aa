/* The calls of runtime/borland.h that the game makes, answered by crates/borland-c. */
#include <borland.h>
#include <string.h>

#include "../runtime/borland.h"
#include "host.h"

u32 RandSeed;
jmp_buf run_error;
int run_error_number;

static borland_context context = {BORLAND_BP7, 0};

static void raise_any_error(void)
{
    if (!context.error)
        return;
    run_error_number = context.error;
    context.error = 0;
    longjmp(run_error, 1);
}

static borland_real load(const Real *real)
{
    borland_real value;

    memcpy(&value, real, sizeof value);
    return value;
}

static void store(Real *result, borland_real value)
{
    raise_any_error();
    memcpy(result, &value, sizeof value);
}

void real_add(Real *result, Real *left, Real *right)
{
    store(result, borland_add(&context, load(left), load(right)));
}

void real_sub(Real *result, Real *left, Real *right)
{
    store(result, borland_sub(&context, load(left), load(right)));
}

void real_mul(Real *result, Real *left, Real *right)
{
    store(result, borland_mul(&context, load(left), load(right)));
}

void real_div(Real *result, Real *left, Real *right)
{
    store(result, borland_div(&context, load(left), load(right)));
}

void real_sqr(Real *result, Real *value)
{
    store(result, borland_sqr(&context, load(value)));
}

void real_sqrt(Real *result, Real *value)
{
    store(result, borland_sqrt(&context, load(value)));
}

i16 real_compare(Real *left, Real *right)
{
    return (i16)borland_compare(load(left), load(right));
}

void real_from_long(Real *result, i32 value)
{
    store(result, borland_from_long(value));
}

i32 real_round(Real *value)
{
    i32 rounded = borland_round(&context, load(value));

    raise_any_error();
    return rounded;
}

u16 random_below(u16 limit)
{
    return borland_random(&context, &RandSeed, limit);
}
