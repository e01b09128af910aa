/* K1 and K2: which key does what, and whether on press or on release. */
#include "../platform.h"
#include "game.h"
#include "rules.h"

#define KEY_PLUS 0x1b
#define KEY_ENTER 0x1c
#define KEY_CTRL 0x1d
#define KEY_LEFT_SHIFT 0x2a
#define KEY_Z 0x2c
#define KEY_SLASH 0x35
#define KEY_RIGHT_SHIFT 0x36
#define KEY_SPACE 0x39
#define KEY_F1 0x3b
#define KEY_KEYPAD_PLUS 0x4e
#define KEY_DOWN 0x50
#define KEY_F12 0x58

#define MAX_CHARGE 12
#define WEAKEST_LAUNCH 3300L
#define LAUNCH_STEP 38L
#define LAUNCH_SPREAD 40

static void press_flipper(FlipperKey *key)
{
    if (!key->key_held && game.mode != MODE_ATTRACT && !game.tilted)
        key->key_flag = 1;
    key->key_held = 1;
}

static void release_flipper(FlipperKey *key)
{
    key->key_held = 0;
    key->key_flag = 0;
}

static void charge_launcher(void)
{
    if (waiting_ball() && game.launcher_charge < MAX_CHARGE)
        game.launcher_charge++;
}

static void fire_launcher(void)
{
    Ball *ball = waiting_ball();

    if (game.mode == MODE_ATTRACT) {
        new_game(1);
        return;
    }
    if (!ball || game.launcher_charge == 0)
        return;
    ball->waiting = 0;
    ball->vy = -WEAKEST_LAUNCH - game.launcher_charge * LAUNCH_STEP;
    ball->vy -= (i32)random_below(LAUNCH_SPREAD);
    game.launcher_charge = 0;
    game.mode = MODE_PLAYING;
    sound(SOUND_LAUNCH);
}

void key_down(u16 code)
{
    code &= 0xff;
    if (code == KEY_CTRL)
        press_flipper(&flipper_keys[LEFT]);
    else if (code == KEY_ENTER)
        press_flipper(&flipper_keys[RIGHT]);
    else if (code == KEY_SPACE || code == KEY_DOWN)
        charge_launcher();
    else if (code == KEY_F1)
        show_help();
}

void key_up(u16 code)
{
    code &= 0xff;
    if (code == KEY_CTRL)
        release_flipper(&flipper_keys[LEFT]);
    else if (code == KEY_ENTER)
        release_flipper(&flipper_keys[RIGHT]);
    else if (code == KEY_SPACE || code == KEY_DOWN)
        fire_launcher();
    else if (code == KEY_KEYPAD_PLUS || code == KEY_PLUS)
        add_player();
    else if (code == KEY_Z)
        nudge(1);
    else if (code == KEY_SLASH)
        nudge(-1);
    else if (code == KEY_LEFT_SHIFT || code == KEY_RIGHT_SHIFT)
        nudge(0);
    else if (code == KEY_F12)
        toggle_sound();
}
