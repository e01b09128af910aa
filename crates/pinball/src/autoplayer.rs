//! A player that sees the game and works its keys, with a person's faults.

use std::collections::VecDeque;
use std::ops::Range;

use borland::Random;

use crate::{Ball, Game, Input, Key, Mode, Nudge, Side, Vector};

/// Nudges are made only for a ball below this, where it is in danger.
const DANGER_LINE: i32 = 280_000;
/// A player who is never late earns extra balls as fast as they drain. So one flip in four is late
/// at first, and every flip after this many timer callbacks for each player.
const STAMINA: u16 = 6000;
const NUDGES: [Nudge; 3] = [Nudge::Left, Nudge::Right, Nudge::Forward];

/// Plays one game after another. The same seed and the same game give the same inputs.
#[derive(Clone, Debug)]
pub struct Autoplayer {
    /// Its own, so that playing draws nothing from the game's.
    random: Random,
    players: usize,
    reckless: bool,
    /// Since the game began.
    callbacks: usize,
    hands: [Hand; 2],
    /// The inputs that are decided, up to and with the next timer tick.
    planned: VecDeque<Input>,
}

/// Times are in timer callbacks.
#[derive(Clone, Copy, Debug)]
enum Hand {
    Resting(u16),
    /// It flips a ball that it expects at least `aim` out from the pivot, `lead` substeps on.
    Ready {
        aim: i32,
        lead: i32,
    },
    Late(u16),
    Holding(u16),
}

impl Autoplayer {
    /// It starts its games with this many players, and never nudges so much as to tilt.
    pub fn new(seed: u32, players: usize) -> Self {
        Self {
            // Not the sequence of a game with the same seed.
            random: Random::new(!seed),
            players: players.clamp(1, Game::MAX_PLAYERS),
            reckless: false,
            callbacks: 0,
            hands: [Hand::Resting(0); 2],
            planned: VecDeque::new(),
        }
    }

    /// Whether it nudges often, and pays no heed to the tilt meter.
    pub fn reckless(self, reckless: bool) -> Self {
        Self { reckless, ..self }
    }

    /// What to give to [`Game::handle`] next.
    pub fn next_input<const BALLS: usize>(&mut self, game: &Game<BALLS>) -> Input {
        if self.planned.is_empty() {
            self.plan(game);
        }
        self.planned.pop_front().unwrap_or(Input::Timer)
    }

    fn plan<const BALLS: usize>(&mut self, game: &Game<BALLS>) {
        self.callbacks += 1;
        if game.mode == Mode::Attract {
            self.callbacks = 0;
            for _ in 0..self.players {
                self.tap(Key::AddPlayer);
            }
        } else {
            if game.balls.waiting().is_some() {
                self.work_launcher(game);
            }
            if !game.waits_for_launch() {
                self.consider_nudge(game);
            }
        }
        for side in Side::BOTH {
            self.hands[side as usize] = self.work_flipper(side, game);
        }
        self.planned.push_back(Input::Timer);
    }

    fn work_launcher<const BALLS: usize>(&mut self, game: &Game<BALLS>) {
        if game.launcher_charge == 0 {
            if !game.wheel_panel.is_running() && self.one_in(8) {
                self.planned.push_back(Input::Press(Key::Launcher));
            }
        } else if self.one_in(8) {
            self.planned.push_back(Input::Release(Key::Launcher));
        } else {
            self.planned.push_back(Input::Press(Key::Launcher));
        }
    }

    fn consider_nudge<const BALLS: usize>(&mut self, game: &Game<BALLS>) {
        let in_danger = game.balls.iter().any(|ball| ball.position.y > DANGER_LINE);
        let dares = self.reckless || game.tilt.meter == 0;
        if in_danger
            && dares
            && !game.tilt.tilted
            && self.one_in(if self.reckless { 40 } else { 250 })
        {
            let nudge = NUDGES[usize::from(self.draw(0..3))];
            self.tap(Key::Nudge(nudge));
        }
    }

    fn work_flipper<const BALLS: usize>(&mut self, side: Side, game: &Game<BALLS>) -> Hand {
        match self.hands[side as usize] {
            Hand::Resting(0) => {
                let percent = i32::from(self.draw(70..150));
                let lead = i32::from(game.substeps_per_callback()) * percent / 100;
                Hand::Ready { aim: self.draw(4000..40_000).into(), lead }
            }
            Hand::Ready { aim, lead }
                if game.balls.iter().any(|it| is_due(it, side, aim, lead)) =>
            {
                if self.lapses() {
                    Hand::Late(self.draw(1..6))
                } else {
                    self.flip(side)
                }
            }
            Hand::Late(0) => self.flip(side),
            Hand::Late(time) => Hand::Late(time - 1),
            Hand::Holding(0) => {
                self.planned.push_back(Input::Release(Key::Flipper(side)));
                Hand::Resting(self.draw(0..3))
            }
            Hand::Resting(time) => Hand::Resting(time - 1),
            Hand::Holding(time) => Hand::Holding(time - 1),
            ready @ Hand::Ready { .. } => ready,
        }
    }

    fn lapses(&mut self) -> bool {
        self.one_in(4) || usize::from(self.draw(0..STAMINA)) < self.callbacks / self.players
    }

    fn flip(&mut self, side: Side) -> Hand {
        self.planned.push_back(Input::Press(Key::Flipper(side)));
        Hand::Holding(self.draw(2..7))
    }

    fn tap(&mut self, key: Key) {
        self.planned.extend([Input::Press(key), Input::Release(key)]);
    }

    fn draw(&mut self, range: Range<u16>) -> u16 {
        range.start + self.random.below(range.end - range.start)
    }

    fn one_in(&mut self, chances: u16) -> bool {
        self.random.below(chances) == 0
    }
}

/// A slow ball is left to roll out to `aim`. A fast one is hit wherever it comes.
fn is_due(ball: &Ball, side: Side, aim: i32, lead: i32) -> bool {
    const FAST_FALL: i32 = 1200;
    let Vector { x, y } = ball.velocity;
    let expected = ball.position + Vector::new(x.wrapping_mul(lead), y.wrapping_mul(lead));
    let is_worth_it = |position| matches!(side.reach(position), Ok(Some((out, _))) if out >= aim || y > FAST_FALL);
    is_worth_it(expected) || is_worth_it(ball.position)
}
