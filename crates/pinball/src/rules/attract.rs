//! A1 and A2: the lamp cycles between games.

use borland::long;

use crate::Result;
use crate::vector::quotient;

const FULL_PANEL: i16 = 9;

/// The phase of each cycle, or [`DARK`](Self::DARK).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attract {
    /// Timer callbacks since the last game. It wraps.
    pub tick: i32,
    /// Up to 15.
    pub targets: i16,
    /// Up to 7.
    pub word: i16,
    /// Up to 9.
    pub strip: i16,
    /// Up to 3.
    pub chase: i16,
    /// The item panel, which goes up to 9 and back, and is never dark.
    pub panel: i16,
}

impl Attract {
    /// A cycle that has not begun.
    pub const DARK: i16 = -1;

    /// Advances every cycle by one timer callback.
    pub fn tick(&mut self) -> Result {
        self.tick = self.tick.wrapping_add(1);
        self.targets = self.lamp_phase(32, 2)?;
        self.word = self.lamp_phase(32, 4)?;
        self.strip = self.lamp_phase(40, 4)?;
        self.chase = self.lamp_phase(16, 4)?;
        let step = self.phase(144, 8)?;
        self.panel = step.min(2 * FULL_PANEL - step);
        Ok(())
    }

    /// The first cycle stays dark through phase zero.
    fn lamp_phase(&self, period: i32, ticks_per_phase: i32) -> Result<i16> {
        if self.tick < ticks_per_phase {
            Ok(Self::DARK)
        } else {
            self.phase(period, ticks_per_phase)
        }
    }

    fn phase(&self, period: i32, ticks_per_phase: i32) -> Result<i16> {
        let (_, into_cycle) = long::div_rem(self.tick, period)?;
        Ok(quotient(into_cycle, ticks_per_phase)? as i16)
    }
}

impl Default for Attract {
    fn default() -> Self {
        let dark = Self::DARK;
        Self { tick: 0, targets: dark, word: dark, strip: dark, chase: dark, panel: 0 }
    }
}
