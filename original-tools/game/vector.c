/* Lengths of integer vectors, in Real arithmetic. */
#include "physics.h"

void vector_square(Real *square, i32 x, i32 y)
{
    Real y_part;

    real_from_long(square, x);
    real_sqr(square, square);
    real_from_long(&y_part, y);
    real_sqr(&y_part, &y_part);
    real_add(square, square, &y_part);
}

void vector_length(Real *length, i32 x, i32 y)
{
    vector_square(length, x, y);
    real_sqrt(length, length);
}
