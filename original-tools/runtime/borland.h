/* Borland Pascal 7 arithmetic for C. The operators * / % on i32 also go through this runtime.
 * A division by zero, an overflow or an invalid operation ends the program. */
#ifndef RUNTIME_BORLAND_H
#define RUNTIME_BORLAND_H

#include "types.h"

/* A six-byte Real in memory order: the low byte of words[0] is the exponent. */
typedef struct {
    u16 words[3];
} Real;

extern u32 RandSeed;

/* A result may be one of the operands. */
void real_add(Real *result, Real *left, Real *right);
void real_sub(Real *result, Real *left, Real *right);
void real_mul(Real *result, Real *left, Real *right);
void real_div(Real *result, Real *left, Real *right);
void real_sqr(Real *result, Real *value);
void real_sqrt(Real *result, Real *value);

/* -1, 0 or 1 as left is less than, equal to or greater than right. */
i16 real_compare(Real *left, Real *right);

void real_from_long(Real *result, i32 value);
i32 real_round(Real *value);
i32 real_trunc(Real *value);

/* Pascal's Random(limit) and Random. */
u16 random_below(u16 limit);
void random_real(Real *result);

#endif
