//! T5: a flipper swings in one callback, and kicks the balls that are in its way.

use borland::long;

use crate::vector::quotient;
use crate::{Ball, Event, Game, Mode, RecordId, Result, Sound, TABLE, Vector};

/// In millipixels from the pivot. Each pose slopes by `RISE` in `RUN`.
const LENGTH: i32 = 46_000;
const RISE: i32 = 20;
const RUN: i32 = 38;
const REACH_ABOVE: i32 = 11_000;
const CLEARANCE: i32 = 9000;

/// One of the two flippers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Index 0 of [`Game::flipper_keys`].
    Left,
    /// Index 1.
    Right,
}

/// What the game knows of a flipper's key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FlipperKey {
    /// The key itself, so that a repeat can be told from a press.
    pub held: bool,
    /// What the flipper obeys.
    pub flag: bool,
}

impl Side {
    /// In the order in which they move.
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    fn pivot(self) -> RecordId {
        match self {
            Self::Left => RecordId(60),
            Self::Right => RecordId(79),
        }
    }

    /// Its top, tip and underside.
    fn pose(self, raised: bool) -> [RecordId; 3] {
        RecordId::run(self.pivot().0 + if raised { 4 } else { 1 })
    }

    /// The sign of x from its pivot toward its tip.
    fn inward(self) -> i32 {
        match self {
            Self::Left => 1,
            Self::Right => -1,
        }
    }

    /// If a swing would meet a ball at `position`, how far out from the pivot, and how far the
    /// flipper rises there.
    pub(crate) fn reach(self, position: Vector) -> Result<Option<(i32, i32)>> {
        let offset = position - TABLE[self.pivot()].origin.to_millipixels();
        let out = long::mul(offset.x, self.inward());
        if !(0..=LENGTH).contains(&out) {
            return Ok(None);
        }
        let rise = quotient(long::mul(out, RISE), RUN)?;
        Ok((-rise - REACH_ABOVE..=rise).contains(&offset.y).then_some((out, rise)))
    }

    /// The further out, the harder the shot and the more it goes across the table.
    fn kick(self, ball: &mut Ball) -> Result {
        let Some((out, rise)) = self.reach(ball.position)? else { return Ok(()) };
        ball.position.y = TABLE[self.pivot()].origin.to_millipixels().y - rise - CLEARANCE;
        ball.velocity = Vector::new(
            quotient(ball.velocity.x, 8)? + (quotient(out, 16)? - 700) * self.inward(),
            -3400 - quotient(out, 100)?,
        );
        Ok(())
    }
}

impl<const BALLS: usize> Game<BALLS> {
    /// Whether this flipper is up.
    pub fn is_raised(&self, side: Side) -> bool {
        let [top, ..] = side.pose(true);
        self.records[top].active
    }

    pub(crate) fn press_flipper(&mut self, side: Side) {
        let key = &mut self.flipper_keys[side as usize];
        key.flag |= !key.held && self.mode != Mode::Attract && !self.tilt.tilted;
        key.held = true;
    }

    pub(crate) fn release_flipper(&mut self, side: Side) {
        self.flipper_keys[side as usize] = FlipperKey::default();
    }

    /// N4: a key that is still held counts again only after it is released.
    pub(super) fn clear_key_flags(&mut self) {
        for key in &mut self.flipper_keys {
            key.flag = false;
        }
    }

    pub(crate) fn move_flippers(&mut self, may_kick: bool, events: &mut Vec<Event>) -> Result {
        for side in Side::BOTH {
            let raised = self.flipper_keys[side as usize].flag;
            if self.is_raised(side) == raised {
                continue;
            }
            self.records.set_active(&side.pose(!raised), false);
            self.records.set_active(&side.pose(raised), true);
            self.play(if raised { Sound::FlipperUp } else { Sound::FlipperDown }, events);
            if raised && may_kick {
                self.balls.iter_mut().try_for_each(|ball| side.kick(ball))?;
            }
        }
        Ok(())
    }
}
