//! K1 and X12: the keys of the keyboard, and what each means to the game.

use pinball::{Key, Rules, Side};

/// A physical key, named as on a US keyboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Button {
    LeftCtrl,
    RightCtrl,
    Enter,
    KeypadEnter,
    Space,
    Up,
    Down,
    Left,
    Right,
    LeftShift,
    RightShift,
    Z,
    Slash,
    KeypadPlus,
    /// Scan code 0x1b, which is plus on a German keyboard.
    RightBracket,
    Equal,
    /// The 0 of the main row.
    Zero,
    A,
    D,
    P,
    Pause,
    Escape,
    Backspace,
    F1,
    F9,
    F12,
}

impl Button {
    pub(super) fn key(self, rules: Rules) -> Option<Key> {
        let original = self.scan_code().and_then(Key::from_scan_code);
        original.or_else(|| self.extra_key().filter(|_| rules == Rules::Modern))
    }

    /// K1: the high byte tells twin keys apart, and the game ignores it.
    fn scan_code(self) -> Option<u16> {
        Some(match self {
            Self::LeftCtrl => 0x1d,
            Self::RightCtrl => 0x11d,
            Self::Enter => 0x1c,
            Self::KeypadEnter => 0x11c,
            Self::Space => 0x39,
            Self::Down => 0x150,
            Self::LeftShift => 0x2a,
            Self::RightShift => 0x36,
            Self::Z => 0x2c,
            Self::Slash => 0x35,
            Self::KeypadPlus => 0x4e,
            Self::RightBracket => 0x1b,
            Self::F1 => 0x3b,
            Self::F12 => 0x58,
            _ => return None,
        })
    }

    /// X12
    fn extra_key(self) -> Option<Key> {
        match self {
            Self::A | Self::Left => Some(Key::Flipper(Side::Left)),
            Self::D | Self::Right => Some(Key::Flipper(Side::Right)),
            Self::Equal => Some(Key::AddPlayer),
            _ => None,
        }
    }

    pub(super) fn is_enter(self) -> bool {
        matches!(self, Self::Enter | Self::KeypadEnter)
    }

    pub(super) fn closes_cards(self) -> bool {
        self.is_enter() || matches!(self, Self::Space | Self::Escape)
    }

    pub(super) fn pauses(self) -> bool {
        matches!(self, Self::P | Self::Pause)
    }
}
