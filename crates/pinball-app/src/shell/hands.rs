//! K2 and K3: turns the buttons that the player holds into the game's presses and releases.

use pinball::{Input, Key, Side};

use super::Button;

/// In timer periods. Twelve presses fill the launcher, so that takes 0.99 s.
const LAUNCHER_REPEAT: u8 = 3;

#[derive(Default)]
pub struct Hands {
    /// Only a button whose press went to the game has a release that does.
    held: Vec<(Button, Key)>,
    flippers: [Flipper; 2],
    since_repeat: u8,
}

/// Flippers move only on the timer. Their releases wait for it, so that no tap falls between two
/// ticks, and none is made behind a card.
#[derive(Clone, Copy, Default)]
struct Flipper {
    pressed_since_tick: bool,
    release_due: bool,
}

impl Hands {
    fn holds(&self, key: Key) -> bool {
        self.held.iter().any(|&(_, held)| held == key)
    }

    pub fn press(&mut self, button: Button, key: Key) -> Vec<Input> {
        let twin_is_held = self.holds(key);
        self.held.push((button, key));
        if twin_is_held {
            return Vec::new();
        }
        let mut inputs = Vec::new();
        if let Key::Flipper(side) = key {
            let flipper = &mut self.flippers[side as usize];
            inputs.extend(flipper.release_due.then_some(Input::Release(key)));
            *flipper = Flipper { pressed_since_tick: true, release_due: false };
        } else if key == Key::Launcher {
            self.since_repeat = 0;
        }
        inputs.push(Input::Press(key));
        inputs
    }

    pub fn release(&mut self, button: Button) -> Option<Input> {
        let place = self.held.iter().position(|&(held, _)| held == button)?;
        match self.held.remove(place) {
            (_, key) if self.holds(key) => None,
            (_, Key::Flipper(side)) => {
                self.flippers[side as usize].release_due = true;
                None
            }
            (_, key) => Some(Input::Release(key)),
        }
    }

    /// For when a card opens: a key that would act on its release no longer does.
    pub fn keep_only_flippers(&mut self) {
        self.held.retain(|(_, key)| matches!(key, Key::Flipper(_)));
    }

    /// What goes just before a tick of the timer.
    pub fn before_tick(&mut self) -> Vec<Input> {
        let mut inputs = Vec::new();
        for (side, flipper) in Side::BOTH.into_iter().zip(&mut self.flippers) {
            if flipper.release_due && !flipper.pressed_since_tick {
                flipper.release_due = false;
                inputs.push(Input::Release(Key::Flipper(side)));
            }
            flipper.pressed_since_tick = false;
        }
        if self.holds(Key::Launcher) {
            self.since_repeat = (self.since_repeat + 1) % LAUNCHER_REPEAT;
            inputs.extend((self.since_repeat == 0).then_some(Input::Press(Key::Launcher)));
        }
        inputs
    }
}
