//! Fingers and the mouse. Each holds a key down, so the game cannot tell them from a keyboard.

use super::cards::Card;
use super::{Button, Shell};

/// What can be pressed in the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Key(Button),
    /// A row of a card's list, from 0.
    Item(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pointer {
    Mouse,
    Finger(u64),
}

impl Shell {
    /// It holds the key until it is lifted, wherever it moves.
    pub fn point(&mut self, pointer: Pointer, target: Target) {
        self.lift(pointer);
        let button = match (target, self.cards.front_mut()) {
            (Target::Key(button), _) => button,
            (Target::Item(item), Some(Card::Menu { selected } | Card::Choice { selected, .. })) => {
                *selected = item;
                Button::Enter
            }
            (Target::Item(_), _) => return,
        };
        self.pointers.push((pointer, button));
        self.press(button);
    }

    pub fn lift(&mut self, pointer: Pointer) {
        let Some(place) = self.pointers.iter().position(|&(it, _)| it == pointer) else { return };
        let (_, button) = self.pointers.remove(place);
        if self.pointers.iter().all(|&(_, held)| held != button) {
            self.release(button);
        }
    }

    /// Whether hints and cards speak of taps or of keys.
    pub fn set_by_touch(&mut self, by_touch: bool) {
        self.by_touch = by_touch;
        // The menu has more items by touch.
        let last = self.menu_lines().len() - 1;
        for card in &mut self.cards {
            if let Card::Menu { selected } = card {
                *selected = last.min(*selected);
            }
        }
    }

    /// The name that is being entered, and whether typing replaces it.
    pub fn name_in_entry(&self) -> Option<(&str, bool)> {
        match self.cards.front()? {
            Card::Name(entry) => Some((&entry.name, entry.offered)),
            _ => None,
        }
    }
}
