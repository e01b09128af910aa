//! The sound and score of a hit.

use crate::{Flags, Game, RecordId};

const FLASH_CALLBACKS: u8 = 5;

/// Something that the game asks of the program around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// Play this sound in place of the last.
    Sound(Sound),
}

/// The game's sounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sound {
    /// A kicking rail kicks.
    Rail = 2002,
    /// A bumper kicks.
    Bumper = 2006,
}

impl Sound {
    /// The number that the reference program passes to Windows.
    pub const fn id(self) -> u16 {
        self as u16
    }
}

impl Game {
    pub(crate) fn reward_hit(&mut self, id: RecordId, kicked: bool, events: &mut Vec<Event>) {
        if self.tilted {
            return;
        }
        let record = &mut self.table[id];
        let mut points = i32::from(record.score);
        if kicked && record.flags.contains(Flags::BUMPER) {
            record.countdown = FLASH_CALLBACKS;
            events.push(Event::Sound(Sound::Bumper));
            points = self.player.bumper_value;
        } else if kicked && record.flags.contains(Flags::RAIL) {
            events.push(Event::Sound(Sound::Rail));
        }
        self.player.score = self.player.score.wrapping_add(points);
    }
}
