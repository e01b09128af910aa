/* The arithmetic of 16-bit Borland Pascal, bit for bit, for C99 and C++.
 *
 *     cargo build --release -p borland-c
 *     cc -Icrates/borland-c/include game.c target/release/libborland_c.a -lpthread -ldl -lm
 *
 * A function that can fail, or that depends on the compiler, takes a context. When it fails it
 * gives zero and leaves its error there, so a formula needs one check at its end:
 *
 *     borland_context c = {BORLAND_BP7, 0};
 *     int32_t share = borland_round(&c, borland_div(&c, total, borland_from_long(players)));
 *     if (c.error) return c.error;
 *
 * C does not say which argument is evaluated first. Give each draw of Random, and each of two
 * operands that can fail differently, a statement of its own.
 *
 * There is no global state. A context or a seed must not be NULL. No function unwinds.
 */
#ifndef BORLAND_H
#define BORLAND_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A Real, in the program's memory order. Every pattern is valid. */
typedef struct borland_real {
    uint8_t bytes[6];
} borland_real;

/* Compilers. */
enum {
    BORLAND_BP7 = 1,     /* Pascal 7 and Delphi 1 */
    BORLAND_BP7_386 = 2, /* The same on its 386 path, where -2^31 div -1 faults */
    BORLAND_TPW = 3,     /* Turbo Pascal for Windows 1.5 */
    BORLAND_TP5 = 4      /* 5.5 and 6 for DOS: TPW's Real, with another Random(n) */
};

/* Errors. The positive ones are Borland's runtime errors. */
enum {
    BORLAND_DIVISION_BY_ZERO = 200,
    BORLAND_OVERFLOW = 205,
    BORLAND_INVALID_OPERATION = 207,
    BORLAND_DIVIDE_FAULT = -1,  /* The processor refuses the division */
    BORLAND_BAD_ARGUMENT = -2,  /* An unknown compiler, or text that is no Real */
    BORLAND_INTERNAL_ERROR = -3 /* A bug in this library */
};

typedef struct borland_context {
    int32_t compiler;
    int32_t error; /* The first error since you last set it to 0 */
} borland_context;

/* Every operation rounds, so keep the original's order. Underflow gives zero without an error. */
borland_real borland_add(borland_context *c, borland_real a, borland_real b);
borland_real borland_sub(borland_context *c, borland_real a, borland_real b);
borland_real borland_mul(borland_context *c, borland_real a, borland_real b);
borland_real borland_div(borland_context *c, borland_real a, borland_real b);

/* Pascal's functions of the same names. */
borland_real borland_sqr(borland_context *c, borland_real x);
borland_real borland_sqrt(borland_context *c, borland_real x);
borland_real borland_int(borland_context *c, borland_real x);
borland_real borland_frac(borland_context *c, borland_real x);
borland_real borland_sin(borland_context *c, borland_real x);
borland_real borland_cos(borland_context *c, borland_real x);
borland_real borland_ln(borland_context *c, borland_real x);
borland_real borland_exp(borland_context *c, borland_real x);
borland_real borland_arctan(borland_context *c, borland_real x);
int32_t borland_round(borland_context *c, borland_real x);
int32_t borland_trunc(borland_context *c, borland_real x);
borland_real borland_abs(borland_real x);
borland_real borland_pi(void);

borland_real borland_neg(borland_real x);
borland_real borland_from_long(int32_t value);
/* -1, 0 or 1. A zero with its sign bit set is less than one without. */
int32_t borland_compare(borland_real a, borland_real b);
/* The exact value. */
double borland_to_double(borland_real x);

typedef struct borland_text {
    char text[32];
} borland_text;

/* A decimal gives the nearest Real; 0x and 12 hex digits are its bytes. This is not Pascal's Val. */
borland_real borland_parse(borland_context *c, const char *text);
/* The shortest text that parses to the same bytes, with a terminating zero. */
borland_text borland_print(borland_context *c, borland_real x);

/* LongInt's *, div and mod, as compiled without overflow checks. */
int32_t borland_long_mul(int32_t a, int32_t b);
int32_t borland_long_div(borland_context *c, int32_t a, int32_t b);
int32_t borland_long_mod(borland_context *c, int32_t a, int32_t b);

/* Random(n) and Random. Each advances the seed once. */
uint16_t borland_random(borland_context *c, uint32_t *seed, uint16_t n);
borland_real borland_random_real(uint32_t *seed);
/* Random under {$N+}. The double holds the x87's value exactly. */
double borland_random_x87(borland_context *c, uint32_t *seed);

/* rand of Microsoft C and of Borland C++, and srand of both. Before any srand, the seed is 1. */
int16_t borland_rand_microsoft(uint32_t *seed);
int16_t borland_rand_borland(uint32_t *seed);
void borland_srand(uint32_t *seed, uint16_t value);

#ifdef __cplusplus
}
#endif

#endif
