/* The rules, by the file that holds them. */
#ifndef RULES_H
#define RULES_H

#include "physics.h"

#define SOUND_LAUNCH 2001
#define SOUND_RAIL 2002
#define SOUND_JOIN 2003
#define SOUND_TRIGGER 2004
#define SOUND_MAGNET 2005
#define SOUND_BUMPER 2006
#define SOUND_EXTRA_BALL 2007
#define SOUND_BALL_END 2008
#define SOUND_GAME_OVER 2009
#define SOUND_CAPTURE 2010
#define SOUND_SPAWN 2011
#define SOUND_BANK_TARGET 2012
#define SOUND_CLAW 2013
#define SOUND_NUDGE 2014
#define SOUND_TILT 2015
#define SOUND_FIFTH_LOCK 2016
#define SOUND_BANK_COMPLETE 2017
#define SOUND_LAMPS_COMPLETE 2018
#define SOUND_FLIPPER_UP 2020
#define SOUND_FLIPPER_DOWN 2021

#define MULTIBALL_EFFECT 7

/* scoring.c */
void sound(u16 id);
void add_score(i32 points);
void raise_multiplier(void);
u32 lamps(i16 first, i16 count);

/* hits.c */
void reward_hit(Record *record, i16 kicked);

/* triggers.c */
void meet_trigger(Motion *motion, Record *trigger);
void rotate_targets(void);

/* effects.c */
void run_effect(i16 slot);
void light_letter(i16 letter);

/* holes.c */
void meet_hole(Motion *motion, Record *hole);
void finish_hold(Motion *motion);
void rest_claw(void);

/* wheel.c */
void reward_lock(void);
void start_panel_if_full(void);
void advance_panel(void);

/* balls.c */
Ball *ball_in_slot(i16 slot);
Ball *waiting_ball(void);
i16 is_multiball(i16 slot);
void clear_ball(Ball *ball);
void serve_ball(Ball *ball);
void spawn_ball_two(void);
/* Returns whether the ball came back by the special respawn. */
i16 lose_ball(i16 slot);

/* turns.c */
void new_game(i16 player_count);
void add_player(void);
void end_turn(void);

/* flippers.c */
enum { LEFT, RIGHT };

typedef struct {
    u8 key_held; /* the key itself, so that a repeat can be told from a press */
    u8 key_flag; /* what the flipper obeys */
} FlipperKey;

extern FlipperKey flipper_keys[2];

void clear_key_flags(void);
void move_flippers(i16 may_kick);

/* nudge.c */
void nudge(i16 direction);

/* attract.c */
typedef struct {
    i32 tick;
    i16 targets, word, strip, chase; /* -1 while dark */
    i16 panel;
} Attract;

extern Attract attract;

void start_attract(void);
void attract_tick(void);

#endif
