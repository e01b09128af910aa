/* A wire picture of the table, its lamps and the balls. */
#include "draw.h"
#include "game.h"

#define BALL_RADIUS 6
#define WHEEL_HUB 134
#define WHEEL_RADIUS 46
#define WHEEL_FLASH_FRAMES 10
#define DIAMOND_LINES 3
#define CHARGE_PIXELS 2

i16 item_is_lit(i16 item)
{
    return game.mode != MODE_ATTRACT && (PLAYER->lit_items & lamps(item, 1)) != 0;
}

void draw_lamp(i16 x, i16 y, i16 radius, i16 lit, u16 colour)
{
    if (lit)
        draw_disc(x, y, radius, colour);
    else
        draw_circle(x, y, radius, colour);
}

static u16 record_colour(Record *record)
{
    if (record->kind == KIND_HOLE)
        return COLOUR_MAGENTA;
    if (record->flags & FLAG_EFFECT)
        return COLOUR_GREEN;
    if (record->flags & (FLAG_LEFT_FLIPPER | FLAG_RIGHT_FLIPPER | FLAG_LETTER | FLAG_ROTATING))
        return COLOUR_YELLOW;
    if (record->kind == KIND_TRIGGER || record->kind == KIND_MAGNET)
        return COLOUR_BLUE;
    if (record->flags & (FLAG_BUMPER | FLAG_RAIL))
        return COLOUR_RED;
    if (record->flags & FLAG_BUMPER_BANK)
        return COLOUR_GREEN;
    if (record->flags & FLAG_DIAMOND_BANK)
        return COLOUR_CYAN;
    return COLOUR_GREY;
}

static i16 is_lit_by_attract(i16 id)
{
    if (attract.targets >= 0 && id == FIRST_ROTATING_TARGET + attract.targets)
        return 1;
    return attract.word >= 0 && id == FIRST_LETTER_TRIGGER + attract.word;
}

static i16 is_lit(Record *record)
{
    i16 id = record - records;

    if (game.mode == MODE_ATTRACT)
        return is_lit_by_attract(id);
    if (record->countdown)
        return 1;
    if (record->kind == KIND_HOLE)
        return record->contact != 0;
    if (record->flags & FLAG_LETTER)
        return item_is_lit(FIRST_LETTER + id - FIRST_LETTER_TRIGGER);
    if (id >= FIRST_TOP_LANE && id < FIRST_TOP_LANE + LANE_LAMP_COUNT)
        return item_is_lit(FIRST_LANE_LAMP + id - FIRST_TOP_LANE);
    return id == FIRST_ROTATING_TARGET + mechanism(ROTATION_PHASE);
}

static void draw_record(Record *record)
{
    u16 colour = record_colour(record);

    if (record->kind == KIND_LINE)
        draw_line(record->x, record->y, record->x + record->dx, record->y + record->dy, colour);
    else if (record->kind == KIND_MAGNET)
        draw_box(record->left, record->top, record->right, record->bottom, colour);
    else
        draw_lamp(record->x, record->y, record->size, is_lit(record), colour);
}

/* A diamond's last line starts at its peak. */
static void draw_chase(void)
{
    Record *side;

    if (game.mode != MODE_ATTRACT || attract.chase < 0)
        return;
    side = &records[DIAMOND_BANK + DIAMOND_LINES * attract.chase + 2];
    draw_disc(side->x, side->y + 12, 4, COLOUR_CYAN);
}

static void draw_wheel_panel(void)
{
    Record *hub = &records[WHEEL_HUB];
    i16 frame = mechanism(WHEEL_PANEL_FRAME);

    if (frame == 0)
        return;
    draw_disc(hub->x, hub->y, WHEEL_RADIUS,
              frame / WHEEL_FLASH_FRAMES & 1 ? COLOUR_MAGENTA : COLOUR_YELLOW);
    draw_text(hub->x - 38, hub->y - 8, "NEW WHEEL", COLOUR_BLACK);
}

static void draw_charge(void)
{
    Record *stop = &records[SHOOTER_STOP];
    i16 top = stop->y + BALL_RADIUS;

    if (game.launcher_charge)
        draw_box(stop->x + 8, top, stop->x + 20, top + CHARGE_PIXELS * game.launcher_charge,
                 COLOUR_RED);
}

void game_draw(void)
{
    Record *record;
    Ball *ball;

    if (item_is_lit(SPECIAL_LAMP))
        draw_box(9, 14, 25, 30, COLOUR_YELLOW);
    for (record = &records[1]; record < &records[FIRST_BALL_RECORD]; record++) {
        if (record->active)
            draw_record(record);
    }
    draw_chase();
    draw_wheel_panel();
    draw_charge();
    for (ball = balls; ball < &balls[game.ball_count]; ball++)
        draw_disc(ball->x / MILLI, ball->y / MILLI, BALL_RADIUS, COLOUR_WHITE);
    draw_panel();
}
