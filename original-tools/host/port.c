/* The game as an external port: the fields, entries and events of parity.toml. */
#include <parity16_port.h>

#include "../game/game.h"
#include "../game/rules.h"
#include "../platform.h"
#include "host.h"

void play_sound(u16 id)
{
    p16_event("sound %d", id);
}

void show_help(void)
{
    p16_event("help");
}

void toggle_sound(void)
{
    p16_event("toggle_sound");
}

static void name_ball(int n)
{
    P16_SIGNED(balls[n].x, "ball[%d].x", n);
    P16_SIGNED(balls[n].y, "ball[%d].y", n);
    P16_SIGNED(balls[n].vx, "ball[%d].vx", n);
    P16_SIGNED(balls[n].vy, "ball[%d].vy", n);
    P16_BYTES(balls[n].spin, "ball[%d].spin", n);
    P16_SIGNED(balls[n].capture_age, "ball[%d].capture_age", n);
    P16_UNSIGNED(balls[n].waiting, "ball[%d].waiting", n);
}

static void name_player(int n)
{
    P16_SIGNED(players[n].score, "player[%d].score", n);
    P16_SIGNED(players[n].secondary_score, "player[%d].secondary_score", n);
    P16_UNSIGNED(players[n].lit_items, "player[%d].lit_items", n);
    P16_SIGNED(players[n].multiplier, "player[%d].multiplier", n);
    P16_SIGNED(players[n].markers, "player[%d].markers", n);
    P16_SIGNED(players[n].thresholds_passed, "player[%d].thresholds_passed", n);
    P16_SIGNED(players[n].bumper_value, "player[%d].bumper_value", n);
    P16_UNSIGNED(players[n].diamond_banks, "player[%d].diamond_banks", n);
    P16_SIGNED(players[n].effect, "player[%d].effect", n);
}

static void name_game(void)
{
    P16_UNSIGNED(RandSeed, "rand_seed");
    P16_SIGNED(game.mode, "mode");
    P16_SIGNED(game.speed, "speed");
    P16_SIGNED(game.ball_count, "ball_count");
    P16_SIGNED(game.player_count, "player_count");
    P16_SIGNED(game.current_player, "current_player");
    P16_UNSIGNED(game.last_hit, "last_hit");
    P16_SIGNED(game.launcher_charge, "launcher_charge");
    P16_SIGNED(game.tilt_meter, "tilt_meter");
    P16_UNSIGNED(game.tilted, "tilted");
    P16_UNSIGNED(game.double_scoring, "double_scoring");
    for (int n = 0; n < SLOT_COUNT; n++)
        name_ball(n);
    for (int n = 0; n < MAX_PLAYERS; n++)
        name_player(n);
    for (int side = LEFT; side <= RIGHT; side++) {
        P16_UNSIGNED(flipper_keys[side].key_held, "flipper_key[%d].held", side);
        P16_UNSIGNED(flipper_keys[side].key_flag, "flipper_key[%d].flag", side);
    }
}

static void name_table(void)
{
    P16_SIGNED(heap[WHEEL_PANEL_FRAME], "wheel_panel_frame");
    P16_SIGNED(heap[ROTATION_PHASE], "rotation_phase");
    P16_SIGNED(heap[ROTATION_CLOCK], "rotation_clock");
    P16_SIGNED(heap[CLAW_REST], "claw_rest");
    for (int id = 0; id <= RECORD_COUNT; id++) {
        P16_UNSIGNED(records[id].active, "records[%d].active", id);
        P16_UNSIGNED(records[id].countdown, "records[%d].countdown", id);
        P16_UNSIGNED(records[id].contact, "records[%d].contact", id);
    }
}

static void name_attract(void)
{
    P16_SIGNED(attract.tick, "attract.tick");
    P16_SIGNED(attract.targets, "attract.targets");
    P16_SIGNED(attract.word, "attract.word");
    P16_SIGNED(attract.strip, "attract.strip");
    P16_SIGNED(attract.chase, "attract.chase");
    P16_SIGNED(attract.panel, "attract.panel");
}

static int run_entry(const char *entry)
{
    if (!strcmp(entry, "initialize"))
        game_initialize();
    else if (!strcmp(entry, "new_game"))
        new_game((i16)p16_arg(0));
    else if (!strcmp(entry, "timer"))
        game_timer();
    else if (!strcmp(entry, "attract_tick"))
        attract_tick();
    else if (!strcmp(entry, "key_down"))
        key_down((u16)p16_arg(0));
    else if (!strcmp(entry, "key_up"))
        key_up((u16)p16_arg(0));
    else if (!strcmp(entry, "substep"))
        p16_result(substep((i16)p16_arg(0)));
    else
        return P16_UNKNOWN_ENTRY;
    return P16_RETURNED;
}

static int call(const char *entry)
{
    if (setjmp(run_error))
        return run_error_number;
    return run_entry(entry);
}

int main(void)
{
    game_initialize();
    name_game();
    name_table();
    name_attract();
    return p16_serve(NULL, call);
}
