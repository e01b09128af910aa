//! Turns miniquad's key, mouse and touch events into the shell's, in their order.
//!
//! Windows, macOS and browsers name a key by its place. X11 names it by its unshifted sign in the
//! first layout, and calls it `Unknown` if a US keyboard has no such key.

use macroquad::miniquad::{EventHandler, KeyCode, KeyMods, MouseButton, TouchPhase};

use crate::shell::{Button, Pointer};

const NAMED_BY_SIGN: bool = cfg!(target_os = "linux");

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stroke {
    Press(Button),
    Release(Button),
    Type(char),
    /// At this pixel of the window.
    Point(Pointer, (f32, f32)),
    Lift(Pointer),
    LoseFocus,
    FullScreen,
}

#[derive(Default)]
pub struct Keyboard {
    strokes: Vec<Stroke>,
    /// Not miniquad's repeat flag: after a release in another window, that marks a new press too.
    held: Vec<Button>,
    /// X11 sends a key's character just before the key.
    character: Option<char>,
    /// What the last `Unknown` key stood for.
    unknown: Option<Button>,
}

impl Keyboard {
    pub fn take(&mut self) -> Vec<Stroke> {
        std::mem::take(&mut self.strokes)
    }

    fn release(&mut self, button: Option<Button>) {
        if let Some(place) = self.held.iter().position(|&held| Some(held) == button) {
            self.strokes.push(Stroke::Release(self.held.remove(place)));
        }
    }
}

impl EventHandler for Keyboard {
    fn update(&mut self) {}

    fn draw(&mut self) {}

    fn char_event(&mut self, character: char, modifiers: KeyMods, _repeat: bool) {
        self.character = Some(character);
        // Windows reports AltGr as Ctrl with Alt.
        let is_shortcut = modifiers.logo || modifiers.ctrl && !modifiers.alt;
        if !is_shortcut && !character.is_control() {
            self.strokes.push(Stroke::Type(character));
        }
    }

    fn key_down_event(&mut self, key: KeyCode, _modifiers: KeyMods, _repeat: bool) {
        let character = self.character.take();
        let mut button = button_of(key);
        if NAMED_BY_SIGN && key == KeyCode::Unknown {
            button = character.and_then(button_of_sign);
            if button != self.unknown {
                self.release(self.unknown);
                self.unknown = button;
            }
        }
        // A German keyboard has `=` above the 0, and whoever types it wants another player.
        if NAMED_BY_SIGN && character == Some('=') {
            button = button.filter(|&button| button != Button::Zero);
        }
        // Deleting is typing, so it repeats.
        self.release(button.filter(|&button| button == Button::Backspace));
        if let Some(button) = button.filter(|button| !self.held.contains(button)) {
            self.held.push(button);
            self.strokes.push(Stroke::Press(button));
        }
    }

    fn key_up_event(&mut self, key: KeyCode, _modifiers: KeyMods) {
        match key {
            // On X11 the change takes the focus away, and with it the release of a key still held.
            KeyCode::F11 => self.strokes.push(Stroke::FullScreen),
            KeyCode::Unknown => self.release(self.unknown),
            key => self.release(button_of(key)),
        }
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.strokes
            .extend((button == MouseButton::Left).then_some(Stroke::Point(Pointer::Mouse, (x, y))));
    }

    fn mouse_button_up_event(&mut self, button: MouseButton, _x: f32, _y: f32) {
        self.strokes.extend((button == MouseButton::Left).then_some(Stroke::Lift(Pointer::Mouse)));
    }

    fn touch_event(&mut self, phase: TouchPhase, id: u64, x: f32, y: f32) {
        self.strokes.push(match phase {
            TouchPhase::Started => Stroke::Point(Pointer::Finger(id), (x, y)),
            TouchPhase::Ended | TouchPhase::Cancelled => Stroke::Lift(Pointer::Finger(id)),
            TouchPhase::Moved => return,
        });
    }

    /// This is how miniquad reports the loss of focus.
    fn window_minimized_event(&mut self) {
        self.held.clear();
        self.strokes.push(Stroke::LoseFocus);
    }
}

fn button_of(key: KeyCode) -> Option<Button> {
    Some(match key {
        KeyCode::LeftControl => Button::LeftCtrl,
        KeyCode::RightControl => Button::RightCtrl,
        KeyCode::Enter => Button::Enter,
        KeyCode::KpEnter => Button::KeypadEnter,
        KeyCode::Space => Button::Space,
        KeyCode::Up => Button::Up,
        KeyCode::Down => Button::Down,
        KeyCode::Left => Button::Left,
        KeyCode::Right => Button::Right,
        KeyCode::LeftShift => Button::LeftShift,
        KeyCode::RightShift => Button::RightShift,
        KeyCode::Z => Button::Z,
        KeyCode::Slash => Button::Slash,
        // A German keyboard has these in the places of Z and slash.
        KeyCode::Y if NAMED_BY_SIGN => Button::Z,
        KeyCode::Minus if NAMED_BY_SIGN => Button::Slash,
        KeyCode::KpAdd => Button::KeypadPlus,
        KeyCode::RightBracket => Button::RightBracket,
        KeyCode::Equal => Button::Equal,
        KeyCode::Key0 => Button::Zero,
        KeyCode::A => Button::A,
        KeyCode::D => Button::D,
        KeyCode::P => Button::P,
        KeyCode::Pause => Button::Pause,
        KeyCode::Escape => Button::Escape,
        KeyCode::Backspace => Button::Backspace,
        KeyCode::F1 => Button::F1,
        KeyCode::F9 => Button::F9,
        KeyCode::F12 => Button::F12,
        _ => return None,
    })
}

/// German plus, and the French keys in the places of 0 and slash, without and with Shift.
fn button_of_sign(sign: char) -> Option<Button> {
    match sign {
        '+' | '*' => Some(Button::RightBracket),
        'à' | '0' => Some(Button::Zero),
        '!' | '§' => Some(Button::Slash),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::Stroke::{LoseFocus, Press, Release, Type};
    use super::*;

    const PLAIN: KeyMods = KeyMods { shift: false, ctrl: false, alt: false, logo: false };

    /// As X11 sends a key that is held until it repeats once.
    fn hold(keyboard: &mut Keyboard, key: KeyCode, character: char) -> Vec<Stroke> {
        for repeat in [false, true] {
            keyboard.char_event(character, PLAIN, repeat);
            keyboard.key_down_event(key, PLAIN, repeat);
        }
        keyboard.key_up_event(key, PLAIN);
        keyboard.take()
    }

    #[test]
    fn only_typing_repeats() {
        let keyboard = &mut Keyboard::default();
        let letter = [Type('a'), Press(Button::A), Type('a'), Release(Button::A)];
        assert_eq!(hold(keyboard, KeyCode::A, 'a'), letter);
        let delete = [Press(Button::Backspace), Release(Button::Backspace)];
        assert_eq!(hold(keyboard, KeyCode::Backspace, '\x08'), delete.repeat(2));
        assert_eq!(hold(keyboard, KeyCode::Kp0, '0'), [Type('0'); 2]);
    }

    #[test]
    fn a_key_released_in_another_window_works_again() {
        let mut keyboard = Keyboard::default();
        keyboard.key_down_event(KeyCode::Left, PLAIN, false);
        keyboard.window_minimized_event();
        keyboard.key_down_event(KeyCode::Left, PLAIN, true);
        assert_eq!(keyboard.take(), [Press(Button::Left), LoseFocus, Press(Button::Left)]);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn the_german_plus_is_known_by_its_sign() {
        let keyboard = &mut Keyboard::default();
        let plus = Button::RightBracket;
        let strokes = [Type('+'), Press(plus), Type('+'), Release(plus)];
        assert_eq!(hold(keyboard, KeyCode::Unknown, '+'), strokes);
        assert_eq!(hold(keyboard, KeyCode::Unknown, 'ü'), [Type('ü'); 2]);
        assert_eq!(hold(keyboard, KeyCode::Key0, '='), [Type('='); 2]);
    }
}
