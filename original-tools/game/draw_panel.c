/* The right of the frame: the players, the state of the turn, and the help. */
#include "draw.h"

#define LABELS 360
#define VALUES 470
#define MARKERS 560
#define ROW_HEIGHT 22
#define LAMP_RADIUS 4
#define LAMP_PITCH 12
#define MOST_MARKERS_SHOWN 6
#define STRIP_LAMPS 10
#define PANEL_LAMPS 9
#define DIGITS 10

static i16 row_top(i16 row)
{
    return 16 + ROW_HEIGHT * row;
}

static void draw_number(i16 x, i16 row, u32 number, u16 colour)
{
    char text[DIGITS + 1];
    char *first = &text[DIGITS];

    *first = 0;
    do {
        *--first = '0' + (i16)(number % 10);
        number /= 10;
    } while (number != 0);
    draw_text(x, row_top(row), first, colour);
}

static void draw_label(i16 row, char *label, u16 colour)
{
    draw_text(LABELS, row_top(row), label, colour);
}

static void draw_entry(i16 row, char *label, char *value)
{
    draw_label(row, label, COLOUR_GREY);
    draw_text(VALUES, row_top(row), value, COLOUR_WHITE);
}

static void draw_figure(i16 row, char *label, u32 number)
{
    draw_label(row, label, COLOUR_GREY);
    draw_number(VALUES, row, number, COLOUR_WHITE);
}

static void draw_row_lamp(i16 x, i16 row, i16 place, i16 lit, u16 colour)
{
    draw_lamp(x + LAMP_RADIUS + LAMP_PITCH * place, row_top(row) + 8, LAMP_RADIUS, lit, colour);
}

static void draw_player(i16 number)
{
    Player *player = &players[number];
    i16 is_up = game.mode != MODE_ATTRACT && number == game.current_player;
    u16 colour = is_up ? COLOUR_YELLOW : COLOUR_GREY;
    i16 row = 2 + number;
    i16 marker;

    draw_label(row, "Player", colour);
    draw_number(LABELS + 52, row, number + 1, colour);
    draw_number(VALUES, row, player->score, colour);
    for (marker = 0; marker < player->markers && marker < MOST_MARKERS_SHOWN; marker++)
        draw_row_lamp(MARKERS, row, marker, 1, colour);
}

static char *effect_name(i16 effect)
{
    if (effect == 1)
        return "5000 points";
    if (effect == 2)
        return "10000 bonus";
    if (effect == 3)
        return "Outlane magnets";
    if (effect == 4)
        return "A letter";
    if (effect == 5)
        return "15000 points";
    if (effect == 6)
        return "Middle magnet";
    return "Multiball";
}

static void draw_turn(void)
{
    Player *player = PLAYER;
    i16 lamp;

    draw_figure(7, "Bonus", player->secondary_score);
    draw_figure(8, "Multiplier", player->multiplier);
    draw_figure(9, "Bumpers", player->bumper_value);
    for (lamp = 0; lamp < BUMPER_LAMP_COUNT; lamp++)
        draw_row_lamp(MARKERS, 9, lamp, item_is_lit(FIRST_BUMPER_LAMP + lamp), COLOUR_RED);
    draw_figure(10, "Diamonds", player->diamond_banks);
    draw_entry(11, "Next effect", effect_name(player->effect));
    if (game.double_scoring)
        draw_label(13, "DOUBLE SCORING", COLOUR_CYAN);
    if (game.tilted)
        draw_label(14, "TILT", COLOUR_RED);
    if (waiting_ball())
        draw_label(16, "Hold Space, then let go", COLOUR_GREEN);
    if (game.mode == MODE_JOINING)
        draw_label(17, "Keypad + adds a player", COLOUR_GREEN);
}

static void draw_attract(void)
{
    i16 lamp;

    for (lamp = 0; lamp < STRIP_LAMPS; lamp++)
        draw_row_lamp(LABELS, 8, lamp, lamp == attract.strip, COLOUR_CYAN);
    for (lamp = 0; lamp < PANEL_LAMPS; lamp++)
        draw_row_lamp(LABELS, 10, lamp, lamp < attract.panel, COLOUR_MAGENTA);
    draw_label(16, "Space starts a game", COLOUR_GREEN);
}

static void draw_help(void)
{
    draw_entry(7, "Ctrl", "Left flipper");
    draw_entry(8, "Enter", "Right flipper");
    draw_entry(9, "Space, Down", "Start, launch");
    draw_entry(10, "Keypad +", "Add a player");
    draw_entry(11, "Z", "Nudge right");
    draw_entry(12, "/", "Nudge left");
    draw_entry(13, "Shift", "Nudge forward");
    draw_entry(14, "F12", "Sound on or off");
}

void draw_panel(void)
{
    i16 number;

    draw_label(0, "parity16 reference pinball", COLOUR_WHITE);
    for (number = 0; number < game.player_count; number++)
        draw_player(number);
    if (help_is_shown)
        draw_help();
    else if (game.mode == MODE_ATTRACT)
        draw_attract();
    else
        draw_turn();
    draw_label(19, "F1 shows or hides the keys", COLOUR_GREY);
}
