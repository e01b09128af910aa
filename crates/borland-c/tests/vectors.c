/* Valid as C and as C++. Reads lines of OPERATION COLUMN INPUT INPUT, and prints each result
 * as golden/borland spells it. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "borland.h"

#define IS(name) (!strcmp(operation, name))
#define UNARY(name) if (IS(#name)) return print_real(borland_##name(&c, real(a)))
#define BINARY(name) if (IS(#name)) return print_real(borland_##name(&c, real(a), real(b)))

static borland_context c;

static borland_real real(const char *digits) {
    char text[64];
    snprintf(text, sizeof text, "0x%.12s", digits);
    return borland_parse(&c, text);
}

static int same(borland_real a, borland_real b) { return !memcmp(&a, &b, sizeof a); }

static int print_error(void) {
    return c.error == BORLAND_DIVIDE_FAULT ? printf("FAULT") : printf("E%d", (int)c.error);
}

static int print_integer(long long value) {
    return c.error ? print_error() : printf("%lld", value);
}

static int print_real(borland_real x) {
    if (c.error) return print_error();
    borland_text printed = borland_print(&c, x);
    assert(same(borland_parse(&c, printed.text), x) && !c.error);
    const uint8_t *b = x.bytes;
    return printf("%02x%02x%02x%02x%02x%02x", b[0], b[1], b[2], b[3], b[4], b[5]);
}

static int print_result(const char *operation, const char *column, const char *a, const char *b) {
    static const char *const orders[] = {"lt", "eq", "gt"};
    int32_t m = (int32_t)atoll(a), n = (int32_t)atoll(b);
    uint32_t seed = (uint32_t)m;
    BINARY(add); BINARY(sub); BINARY(mul); BINARY(div);
    UNARY(sqr); UNARY(sqrt); UNARY(int); UNARY(frac);
    UNARY(sin); UNARY(cos); UNARY(ln); UNARY(exp); UNARY(arctan);
    if (IS("cmp")) return printf("%s", orders[1 + borland_compare(real(a), real(b))]);
    if (IS("round")) return print_integer(borland_round(&c, real(a)));
    if (IS("trunc")) return print_integer(borland_trunc(&c, real(a)));
    if (IS("float")) return print_real(borland_from_long(m));
    if (IS("longmul")) return print_integer(borland_long_mul(m, n));
    if (IS("longdiv") && strstr(column, "rem")) return print_integer(borland_long_mod(&c, m, n));
    if (IS("longdiv")) return print_integer(borland_long_div(&c, m, n));
    int wants_seed = !strcmp(column, "next_seed");
    if (IS("random_int")) {
        uint16_t drawn = borland_random(&c, &seed, (uint16_t)n);
        return print_integer(wants_seed ? seed : drawn);
    }
    assert(IS("random_real"));
    borland_real drawn = borland_random_real(&seed);
    return wants_seed ? print_integer(seed) : print_real(drawn);
}

static void check_what_no_vector_covers(void) {
    borland_context k = {BORLAND_BP7, 0}, unset = {0, 0};
    borland_real x = borland_parse(&k, "-1.5"), zero = borland_from_long(0);
    assert(borland_to_double(x) == -1.5 && borland_to_double(borland_abs(x)) == 1.5);
    assert(same(borland_neg(borland_abs(x)), x) && !k.error);
    borland_text pi = borland_print(&k, borland_pi());
    assert(!strncmp(pi.text, "3.141592653", 11));

    borland_ln(&k, borland_div(&k, x, zero));
    assert(k.error == BORLAND_DIVISION_BY_ZERO);

    const char *const refused[] = {NULL, "", "1,5", "1e99", "\xff"};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        k.error = 0;
        assert(same(borland_parse(&k, refused[i]), zero) && k.error == BORLAND_BAD_ARGUMENT);
    }
    uint32_t seed = 7;
    assert(!borland_random(&unset, &seed, 9) && seed == 7 && unset.error == BORLAND_BAD_ARGUMENT);
}

static void check_other_generators(void) {
    borland_context bp7 = {BORLAND_BP7, 0}, tpw = {BORLAND_TPW, 0};
    uint32_t seed = 1234567890, other = seed;
    assert(borland_random_x87(&bp7, &seed) == 0.9372915092390031);
    assert(borland_random_x87(&tpw, &other) == 0.8745830184780061);
    assert(seed == other && seed == 1234567890u * 134775813u + 1);
    borland_srand(&seed, 1);
    assert(borland_rand_microsoft(&seed) == 41 && borland_rand_microsoft(&seed) == 18467);
    borland_srand(&seed, 1);
    assert(borland_rand_borland(&seed) == 346 && borland_rand_borland(&seed) == 130);
}

int main(void) {
    char operation[32], column[32], a[32], b[32];
    check_what_no_vector_covers();
    check_other_generators();
    while (scanf("%31s %31s %31s %31s", operation, column, a, b) == 4) {
        c.error = 0;
        c.compiler = strstr(column, "tpw")   ? BORLAND_TPW
                     : strstr(column, "tp5") ? BORLAND_TP5
                     : strstr(column, "386") ? BORLAND_BP7_386
                                             : BORLAND_BP7;
        print_result(operation, column, a, b);
        putchar('\n');
    }
    return 0;
}
