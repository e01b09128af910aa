//! The balls in play, and the numbers by which the rules know them.

use std::ops::{Deref, DerefMut};

use borland::Real48;

use crate::Vector;

/// One ball.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ball {
    /// Of its centre.
    pub position: Vector,
    /// Added to the position in each substep.
    pub velocity: Vector,
    /// Gained from glancing hits, and fed back into later ones.
    pub spin: Real48,
    /// Above 0, how long a hole has held it. Below 0, how long no hole may take it.
    pub capture_age: i16,
    /// Whether it is in the launcher.
    pub waiting: bool,
}

impl Ball {
    /// Waiting just above the shooter stop.
    pub(crate) fn served() -> Self {
        Self { position: Vector::new(330_000, 429_000), waiting: true, ..Self::default() }
    }

    pub(crate) fn is_held(&self) -> bool {
        self.capture_age > 0
    }

    pub(crate) fn is_escaping(&self) -> bool {
        self.capture_age < 0
    }

    /// Keeps holes from taking it until it is clear of the one that it leaves.
    pub(crate) fn escape(&mut self) {
        self.capture_age = -30;
    }
}

/// S4: a ball's number during one timer callback. It stays the same when an earlier ball leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot(u8);

impl Slot {
    pub(crate) const FIRST: Self = Self(1);

    /// `None` unless `number` is from 1 to [`Balls::CAPACITY`].
    pub fn new(number: i16) -> Option<Self> {
        Self::first(Balls::CAPACITY).find(|slot| i16::from(slot.0) == number)
    }

    /// From 1.
    pub const fn number(self) -> u8 {
        self.0
    }

    pub(crate) fn first(count: usize) -> impl Iterator<Item = Self> {
        (1..=u8::MAX).take(count).map(Self)
    }
}

/// The ball that a substep moves.
#[derive(Clone, Copy)]
pub(crate) struct Mover {
    /// The number that the rules see.
    pub slot: Slot,
    /// Where it is in the list.
    pub index: usize,
}

/// The ordered list of balls. It dereferences to those in play.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Balls<const ROOM: usize = 2> {
    /// Those in play come first. A place is cleared when it is vacated, and never read after that.
    pub places: [Ball; ROOM],
    /// How many are in play: at most `ROOM`.
    pub count: usize,
}

impl Balls {
    /// The most that can be in play under the original rules.
    pub const CAPACITY: usize = 2;
}

impl<const ROOM: usize> Balls<ROOM> {
    pub(crate) fn empty() -> Self {
        Self { places: [Ball::default(); _], count: 0 }
    }

    pub(crate) fn push(&mut self, ball: Ball) {
        self.places[self.count] = ball;
        self.count += 1;
    }

    pub(crate) fn remove(&mut self, index: usize) {
        self[index] = Ball::default();
        self[index..].rotate_left(1);
        self.count -= 1;
    }

    /// The ball of this slot, after `gone` earlier ones have left. T3: a promoted survivor always
    /// answers to its old number.
    pub(crate) fn mover(&self, slot: Slot, gone: usize) -> Option<Mover> {
        let index = usize::from(slot.0).saturating_sub(gone).min(self.count).checked_sub(1)?;
        Some(Mover { slot, index })
    }

    pub(crate) fn are_several(&self) -> bool {
        self.count > 1
    }

    /// The index of the ball in the launcher.
    pub fn waiting(&self) -> Option<usize> {
        self.iter().position(|ball| ball.waiting)
    }
}

impl Default for Balls {
    fn default() -> Self {
        Self::empty()
    }
}

impl<const ROOM: usize> Deref for Balls<ROOM> {
    type Target = [Ball];

    fn deref(&self) -> &[Ball] {
        &self.places[..self.count]
    }
}

impl<const ROOM: usize> DerefMut for Balls<ROOM> {
    fn deref_mut(&mut self) -> &mut [Ball] {
        &mut self.places[..self.count]
    }
}
