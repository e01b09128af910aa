//! The loop that joins the shell to a screen, a keyboard, pointers and a speaker.

mod canvas;
mod icon;
mod keyboard;
#[cfg(not(target_arch = "wasm32"))]
pub mod native;

use std::time::Duration;

use macroquad::input::{
    clear_input_queue, is_quit_requested, prevent_quit, simulate_mouse_with_touch, utils,
};
use macroquad::math::Rect;
use macroquad::miniquad::conf::{Conf, Platform};
use macroquad::miniquad::window::set_fullscreen;
use macroquad::time::get_frame_time;
use macroquad::window::next_frame;

use crate::frame::Frame;
use crate::picture::{name_field, target_at};
use crate::shell::{Cue, Pointer, Shell};
use crate::sound::Speaker;
use canvas::Canvas;
use keyboard::{Keyboard, Stroke};

/// One and a half times the picture, which still fits a small laptop.
const FIRST_SIZE: (i32, i32) = (960, 690);

/// What a desktop and a browser do differently.
pub trait Host {
    /// Called before each frame is shown. It may wait.
    fn pace(&mut self);
    /// Called with each frame that is shown.
    fn saw(&mut self, _: &Frame, _: &mut Shell) {}
    /// Called with each frame too, with the place of its name field in points, if it has one.
    fn saw_name_field(&mut self, _: Option<Rect>, _: &Shell) {}
    /// Whether the program was told from outside to end.
    fn interrupted(&self) -> bool;
}

pub fn conf() -> Conf {
    Conf {
        window_title: "Moonshot".into(),
        window_width: FIRST_SIZE.0,
        window_height: FIRST_SIZE.1,
        high_dpi: true,
        icon: Some(icon::draw()),
        platform: Platform { linux_wm_class: "moonshot", ..Platform::default() },
        ..Conf::default()
    }
}

/// Runs until the player leaves. The caller then finishes the shell.
pub async fn play(shell: &mut Shell, speaker: &mut impl Speaker, host: &mut impl Host) {
    prevent_quit();
    simulate_mouse_with_touch(false);
    let subscriber = utils::register_input_subscriber();
    let mut keyboard = Keyboard::default();
    let mut canvas = Canvas::new(&shell.frame());
    let mut full_screen = false;
    while !(shell.wants_to_quit() || host.interrupted()) {
        utils::repeat_all_miniquad_input(&mut keyboard, subscriber);
        // macroquad keeps every typed character until it is asked for it.
        clear_input_queue();
        for stroke in keyboard.take() {
            match stroke {
                Stroke::Press(button) => {
                    // A phone has keys too, while a name is entered.
                    if shell.name_in_entry().is_none() {
                        shell.set_by_touch(false);
                    }
                    shell.press(button);
                }
                Stroke::Point(pointer, pixel) => point(shell, &canvas, pointer, pixel),
                Stroke::Lift(pointer) => shell.lift(pointer),
                Stroke::Release(button) => shell.release(button),
                Stroke::Type(character) => shell.type_char(character),
                Stroke::LoseFocus => shell.lose_focus(),
                // A browser has its own F11.
                Stroke::FullScreen if cfg!(target_arch = "wasm32") => {}
                Stroke::FullScreen => {
                    full_screen = !full_screen;
                    set_fullscreen(full_screen);
                }
            }
        }
        if is_quit_requested() {
            shell.ask_to_quit();
        }
        // It is wall-clock time, which can be set back.
        let elapsed = Duration::try_from_secs_f32(get_frame_time()).unwrap_or_default();
        shell.advance(elapsed);
        match shell.take_sound() {
            Some(Cue::Play(sound)) => speaker.play(sound),
            Some(Cue::Stop) => speaker.stop(),
            None => {}
        }
        let frame = shell.frame();
        canvas.show(&frame, elapsed);
        let field = name_field(&frame, canvas.layout()).map(|area| canvas.place_of(area));
        host.saw_name_field(field, shell);
        host.saw(&frame, shell);
        host.pace();
        next_frame().await;
    }
}

fn point(shell: &mut Shell, canvas: &Canvas, pointer: Pointer, pixel: (f32, f32)) {
    let is_finger = pointer != Pointer::Mouse;
    let target = target_at(&shell.frame(), canvas.layout(), canvas.point_at(pixel), is_finger);
    if let Some(target) = target {
        shell.point(pointer, target);
    }
    // Only now, because the player aimed at what was shown before.
    if is_finger {
        shell.set_by_touch(true);
    }
}
