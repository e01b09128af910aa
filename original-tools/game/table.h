/* The table's records. Their geometry is in pixels, and is what the ball's centre meets. */
#ifndef TABLE_H
#define TABLE_H

#include "../runtime/borland.h"

#define TABLE_WIDTH 340
#define TABLE_HEIGHT 460
#define LAYER_BORDER 230
#define RECORD_COUNT 175

enum { KIND_NONE, KIND_LINE, KIND_CIRCLE, KIND_HOLE, KIND_TRIGGER, KIND_MAGNET, KIND_BALL };

#define LAYER_UPPER 1
#define LAYER_LOWER 2

#define FLAG_DRAIN 0x0001
#define FLAG_BUMPER 0x0002
#define FLAG_RAIL 0x0004
#define FLAG_SHOOTER_STOP 0x0008
#define FLAG_LEFT_FLIPPER 0x0010
#define FLAG_RIGHT_FLIPPER 0x0020
#define FLAG_BUMPER_BANK 0x0040
#define FLAG_DIAMOND_BANK 0x0080
#define FLAG_LOCK 0x0100
#define FLAG_CLAW 0x0200
#define FLAG_SPECIAL 0x0400
#define FLAG_ROTATING 0x0800
#define FLAG_EFFECT 0x1000
#define FLAG_LETTER 0x2000
#define FLAG_THIN 0x4000

#define LEFT_MAGNET 6
#define SHOOTER_STOP 7
#define LEFT_PIVOT 60
#define RIGHT_PIVOT 79
#define FIRST_TOP_LANE 87
#define BUMPER_BANK 90
#define BUMPER_BANK_LINES 15
#define CLAW_HOLE 108
#define DIAMOND_BANK 109
#define DIAMOND_BANK_LINES 12
#define FIRST_LOCK 129
#define LOCK_COUNT 5
#define FIRST_ROTATING_TARGET 135
#define SPECIAL_HOLE 148
#define RIGHT_MAGNET 153
#define MIDDLE_MAGNET 154
#define FIRST_LETTER_TRIGGER 166
#define FIRST_BALL_RECORD 174

/* T3: any other contact word but 0 is the slot number of the owner. */
#define CONTACT_FILLED 99

typedef struct {
    i16 left, top, right, bottom;
    u8 kind;
    u8 layers;
    u8 active;
    u8 countdown;
    u16 flags;
    u16 contact;
    i16 x, y;   /* a line's start, a rectangle's corner, or a centre */
    i16 dx, dy; /* from there to the line's end or the opposite corner */
    i16 size;   /* a line's rounded length, or a radius */
    i16 score;
    i16 kick;
    i16 threshold;
    Real normal;
    Real tangent;
} Record;

/* Indexed by id; there is no record 0. */
extern Record records[RECORD_COUNT + 1];

void table_initialize(void);
/* Puts all that changes in a game back, apart from the flippers. */
void table_reset(void);

#endif
