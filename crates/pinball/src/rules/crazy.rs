//! X1 and X11: crazy mode.

use crate::{Ball, Event, Lamps, Mode, ModernGame, Sound, Vector};

/// They touch no record, and run from the top of the table to the bottom.
const SPOTS: [Vector; 10] = [
    Vector::new(60_000, 24_000),
    Vector::new(265_000, 60_000),
    Vector::new(132_000, 90_000),
    Vector::new(240_000, 140_000),
    Vector::new(35_000, 180_000),
    Vector::new(250_000, 220_000),
    Vector::new(110_000, 235_000),
    Vector::new(215_000, 295_000),
    Vector::new(100_000, 315_000),
    Vector::new(180_000, 350_000),
];

impl ModernGame {
    /// Adds ten balls, or as many as there is room for, and marks the player. It does nothing
    /// between games.
    pub fn go_crazy(&mut self, events: &mut Vec<Event>) {
        let room = self.balls.places.len() - self.balls.len();
        if self.mode == Mode::Attract || room == 0 {
            return;
        }
        for position in SPOTS.into_iter().take(room) {
            self.balls.push(Ball { position, ..Ball::default() });
        }
        self.mode = Mode::Playing;
        self.player_mut().lit_items.light(Lamps::CRAZY);
        self.play(Sound::Spawn, events);
    }
}
