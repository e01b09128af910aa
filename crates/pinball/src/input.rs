//! K1 and K2: which key does what, and whether on press or on release.

use crate::{Event, Game, Nudge, Result, Side};

/// A key, by what it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// Raises a flipper while it is held.
    Flipper(Side),
    /// Charges on press and repeat, and fires on release. Between games it starts one.
    Launcher,
    /// Adds a player. Between games it starts one.
    AddPlayer,
    /// Pushes the balls.
    Nudge(Nudge),
    /// Asks for the help.
    Help,
    /// Turns sound on or off.
    ToggleSound,
}

const SCAN_CODES: [(u8, Key); 12] = [
    (0x1d, Key::Flipper(Side::Left)),   // Ctrl
    (0x1c, Key::Flipper(Side::Right)),  // Enter
    (0x39, Key::Launcher),              // Space
    (0x50, Key::Launcher),              // Down
    (0x4e, Key::AddPlayer),             // keypad plus
    (0x1b, Key::AddPlayer),             // plus on a German keyboard
    (0x2c, Key::Nudge(Nudge::Right)),   // Z
    (0x35, Key::Nudge(Nudge::Left)),    // slash
    (0x2a, Key::Nudge(Nudge::Forward)), // left Shift
    (0x36, Key::Nudge(Nudge::Forward)), // right Shift
    (0x3b, Key::Help),                  // F1
    (0x58, Key::ToggleSound),           // F12
];

impl Key {
    /// Only the low byte counts.
    pub fn from_scan_code(code: u16) -> Option<Self> {
        let [low_byte, _] = code.to_le_bytes();
        SCAN_CODES.iter().find(|&&(code, _)| code == low_byte).map(|&(_, key)| key)
    }

    /// The usual one, if it has several.
    pub fn scan_code(self) -> u16 {
        let (code, _) = SCAN_CODES.iter().find(|&&(_, key)| key == self).expect("all are listed");
        u16::from(*code)
    }
}

/// One message to the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// A key goes down, or repeats.
    Press(Key),
    /// A key comes up.
    Release(Key),
    /// The timer ticks.
    Timer,
}

impl<const BALLS: usize> Game<BALLS> {
    /// Handles one message, and appends what that causes to `events`.
    pub fn handle(&mut self, input: Input, events: &mut Vec<Event>) -> Result {
        match input {
            Input::Press(key) => self.key_down(key, events),
            Input::Release(key) => self.key_up(key, events),
            Input::Timer => self.timer(events)?,
        }
        Ok(())
    }

    /// A key goes down, or repeats.
    pub fn key_down(&mut self, key: Key, events: &mut Vec<Event>) {
        match key {
            Key::Flipper(side) => self.press_flipper(side),
            Key::Launcher => self.charge_launcher(),
            Key::Help => events.push(Event::Help),
            Key::AddPlayer | Key::Nudge(_) | Key::ToggleSound => {}
        }
    }

    /// A key comes up.
    pub fn key_up(&mut self, key: Key, events: &mut Vec<Event>) {
        match key {
            Key::Flipper(side) => self.release_flipper(side),
            Key::Launcher => self.fire_launcher(events),
            Key::AddPlayer => self.add_player(events),
            Key::Nudge(nudge) => self.nudge(nudge, events),
            Key::ToggleSound => events.push(Event::ToggleSound),
            Key::Help => {}
        }
    }
}
