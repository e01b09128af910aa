/* N1 and N2: nudges, and the tilt that too many of them bring. */
#include "rules.h"

#define SPREAD 100
#define SIDEWAYS 300L
#define LIFT 150L
#define FORWARD_LIFT 400L
#define METER_STEP 40
#define METER_LIMIT 100

/* The direction is -1 to the left, 1 to the right and 0 forward. */
void nudge(i16 direction)
{
    Ball *ball;
    i32 draw;

    if (game.mode != MODE_PLAYING || game.tilted || waiting_ball())
        return;
    sound(SOUND_NUDGE);
    draw = (i32)random_below(SPREAD);
    if (game.ball_count == 2)
        draw = (i32)random_below(SPREAD);
    for (ball = balls; ball < &balls[game.ball_count]; ball++) {
        ball->vx += direction * SIDEWAYS + draw - SPREAD / 2;
        ball->vy -= direction ? LIFT : FORWARD_LIFT;
    }
    game.tilt_meter += METER_STEP;
    if (game.tilt_meter <= METER_LIMIT)
        return;
    sound(SOUND_TILT);
    game.tilted = 1;
    clear_key_flags();
}
