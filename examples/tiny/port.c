/* A port of TINY.EXE in C:
 *
 *     cc -I../../crates/borland-c/include port.c -o tiny-port
 *     parity16 replay --port ./tiny-port
 */
#include "parity16_port.h"

static int16_t x;
static uint16_t limit;
static uint8_t speed[6];

static int call(const char *entry) {
    if (!strcmp(entry, "tick")) {
        x = (int16_t)(x + 1);
        p16_event("beep %d", x);
        p16_result(x);
    } else if (!strcmp(entry, "share")) {
        if (p16_arg(0) == 0) return P16_DIVIDE_FAULT;
        p16_result(limit / p16_arg(0));
    } else {
        return P16_UNKNOWN_ENTRY;
    }
    return P16_RETURNED;
}

int main(void) {
    P16_SIGNED(x, "x");
    P16_UNSIGNED(limit, "limit");
    P16_BYTES(speed, "speed");
    return p16_serve(NULL, call);
}
