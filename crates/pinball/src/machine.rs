//! A game whose rule set is chosen while the program runs.

use std::ops::RangeInclusive;

use crate::{Autoplayer, Event, Game, Input, ModernGame, Result};

/// The rule sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rules {
    /// Those of the reference program, and verified against it.
    Original,
    /// With the deliberate differences X1 to X11.
    Modern,
}

impl Rules {
    /// The default for play comes first.
    pub const BOTH: [Self; 2] = [Self::Modern, Self::Original];

    /// As it is written in files and on the command line.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Original => "original",
            Self::Modern => "modern",
        }
    }

    /// The reverse of [`name`](Self::name), in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::BOTH.into_iter().find(|rules| rules.name().eq_ignore_ascii_case(name))
    }
}

/// Anything that changes a [`Machine`]. The same actions from the same start give the same state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// What both rule sets know.
    Input(Input),
    /// X1: add ten balls. The original rules ignore it.
    Crazy,
    /// End the game now, with its scores. The original rules ignore it.
    End,
}

/// A game under either rule set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Machine {
    /// Under [`Rules::Original`].
    Original(Box<Game>),
    /// Under [`Rules::Modern`].
    Modern(Box<ModernGame>),
}

impl Machine {
    /// The Speed settings that a player can choose.
    pub const SPEEDS: RangeInclusive<i16> = 1..=5;

    /// The state after start-up, with this Speed setting.
    pub fn new(rules: Rules, seed: u32, speed: i16) -> Self {
        match rules {
            Rules::Original => Self::Original(Box::new(Game { speed, ..Game::new(seed) })),
            Rules::Modern => Self::Modern(Box::new(Game { speed, ..Game::modern(seed) })),
        }
    }

    /// Those that it follows.
    pub fn rules(&self) -> Rules {
        match self {
            Self::Original(_) => Rules::Original,
            Self::Modern(_) => Rules::Modern,
        }
    }

    /// Takes one action, and appends what that causes to `events`.
    pub fn apply(&mut self, action: Action, events: &mut Vec<Event>) -> Result {
        match (self, action) {
            (Self::Original(game), Action::Input(input)) => game.handle(input, events)?,
            (Self::Modern(game), Action::Input(input)) => game.handle(input, events)?,
            (Self::Original(_), Action::Crazy | Action::End) => {}
            (Self::Modern(game), Action::Crazy) => game.go_crazy(events),
            (Self::Modern(game), Action::End) => game.end_early(events),
        }
        Ok(())
    }

    /// A copy of the state to look at, in one type for both rule sets.
    pub fn view(&self) -> ModernGame {
        match self {
            Self::Original(game) => game.widened(),
            Self::Modern(game) => game.widened(),
        }
    }

    /// What this player does next.
    pub fn ask(&self, player: &mut Autoplayer) -> Action {
        Action::Input(match self {
            Self::Original(game) => player.next_input(game),
            Self::Modern(game) => player.next_input(game),
        })
    }
}
