/* A wire picture of the table, the balls and the score. */
#include "../platform.h"
#include "game.h"
#include "state.h"
#include "table.h"

#define BALL_RADIUS 6
#define PANEL_LEFT 380
#define SCORE_DIGITS 10

static u16 record_colour(Record *record)
{
    if (record->kind == KIND_HOLE)
        return COLOUR_MAGENTA;
    if (record->kind == KIND_TRIGGER)
        return COLOUR_BLUE;
    if (record->flags & (FLAG_BUMPER | FLAG_RAIL))
        return COLOUR_RED;
    if (record->flags & (FLAG_LEFT_FLIPPER | FLAG_RIGHT_FLIPPER))
        return COLOUR_YELLOW;
    if (record->flags & FLAG_BUMPER_BANK)
        return COLOUR_GREEN;
    if (record->flags & FLAG_DIAMOND_BANK)
        return COLOUR_CYAN;
    return COLOUR_GREY;
}

static void draw_record(Record *record)
{
    u16 colour = record_colour(record);

    if (record->kind == KIND_LINE)
        draw_line(record->x, record->y, record->x + record->dx, record->y + record->dy, colour);
    else if (record->kind == KIND_MAGNET)
        draw_box(record->left, record->top, record->right, record->bottom, colour);
    else if (record->countdown)
        draw_disc(record->x, record->y, record->size, colour);
    else
        draw_circle(record->x, record->y, record->size, colour);
}

static void draw_score(u32 score)
{
    char text[SCORE_DIGITS + 1];
    char *first = &text[SCORE_DIGITS];

    *first = 0;
    do {
        *--first = '0' + (i16)(score % 10);
        score /= 10;
    } while (score != 0);
    draw_text(PANEL_LEFT, 60, first, COLOUR_YELLOW);
}

void game_draw(void)
{
    Record *record;
    Ball *ball;

    for (record = &records[1]; record < &records[FIRST_BALL_RECORD]; record++) {
        if (record->active)
            draw_record(record);
    }
    for (ball = balls; ball < &balls[game.ball_count]; ball++)
        draw_disc(ball->x / MILLI, ball->y / MILLI, BALL_RADIUS, COLOUR_WHITE);
    draw_text(PANEL_LEFT, 30, "parity16 reference pinball", COLOUR_WHITE);
    draw_score(PLAYER->score);
}
