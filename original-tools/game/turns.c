/* S5: games, players and turns. */
#include "rules.h"

#define BALLS_PER_GAME 3
#define FIRST_BUMPER_VALUE 1000

static void reset_player(Player *player, i16 markers)
{
    player->score = 0;
    player->secondary_score = 0;
    player->lit_items = 0;
    player->multiplier = 1;
    player->markers = markers;
    player->thresholds_passed = 0;
    player->bumper_value = FIRST_BUMPER_VALUE;
    player->diamond_banks = 0;
    player->effect = 1;
}

static void reset_ball_state(void)
{
    game.tilted = 0;
    game.tilt_meter = 0;
    game.double_scoring = 0;
    game.launcher_charge = 0;
    records[LEFT_MAGNET].active = 0;
    records[RIGHT_MAGNET].active = 0;
    records[MIDDLE_MAGNET].active = 0;
}

/* S3: RandSeed runs on. */
void new_game(i16 player_count)
{
    i16 n;

    if (player_count < 1)
        player_count = 1;
    if (player_count > MAX_PLAYERS)
        player_count = MAX_PLAYERS;
    for (n = 0; n < MAX_PLAYERS; n++)
        reset_player(&players[n], n < player_count ? BALLS_PER_GAME : 0);
    for (n = 0; n < MECHANISM_COUNT; n++)
        set_mechanism(n, 0);
    table_reset();
    reset_ball_state();
    game.mode = MODE_JOINING;
    game.player_count = player_count;
    game.current_player = 0;
    game.last_hit = 0;
    game.ball_count = 1;
    serve_ball(&balls[0]);
    clear_ball(&balls[1]);
    sound(SOUND_JOIN);
}

void add_player(void)
{
    if (game.mode == MODE_ATTRACT) {
        new_game(1);
    } else if (game.mode == MODE_JOINING && game.player_count < MAX_PLAYERS) {
        reset_player(&players[game.player_count], BALLS_PER_GAME);
        game.player_count++;
        sound(SOUND_JOIN);
    }
}

static void end_game(void)
{
    game.ball_count = 0;
    clear_ball(&balls[0]);
    start_attract();
}

/* A normal ball end. */
void end_turn(void)
{
    i16 passed, next;
    i16 was_tilted = game.tilted;

    /* N3: the sound comes before the tilt is cleared. */
    sound(SOUND_BALL_END);
    reset_ball_state();
    PLAYER->markers--;
    /* N4 */
    if (PLAYER->markers <= 0)
        clear_key_flags();
    for (passed = 1; passed <= game.player_count; passed++) {
        next = (game.current_player + passed) % game.player_count;
        if (players[next].markers > 0) {
            game.current_player = next;
            serve_ball(&balls[0]);
            return;
        }
    }
    if (!was_tilted)
        sound(SOUND_GAME_OVER);
    end_game();
}
