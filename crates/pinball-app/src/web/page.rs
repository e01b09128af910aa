//! The functions that web/page.js gives the game.
//!
//! Each reads only the bytes that it is pointed to, and only during the call. An answer of any
//! length is left in the page, and `take` fetches it.

use anyhow::{Result, bail};
use macroquad::math::Rect;

use crate::saves::Blocked;

/// In the order of `SCENES` in page.js.
#[repr(u32)]
pub enum Scene {
    Idle,
    Menu,
    Busy,
}

#[link(wasm_import_module = "env")]
unsafe extern "C" {
    fn page_take(into: *mut u8);
    safe fn page_answer_length() -> usize;
    fn page_read(name: *const u8, name_length: usize) -> i32;
    fn page_write(name: *const u8, name_length: usize, text: *const u8, length: usize) -> i32;
    fn page_remove(name: *const u8, name_length: usize) -> i32;
    fn page_send(path: *const u8, path_length: usize, body: *const u8, length: usize);
    safe fn page_poll() -> i32;
    fn page_play(samples: *const f32, count: usize, rate: u32);
    fn page_announce(text: *const u8, length: usize);
    safe fn page_follow(is_german: bool, by_touch: bool, scene: Scene);
    fn page_show_field(
        x: f32,
        y: f32,
        width: f32,
        height: f32,
        name: *const u8,
        length: usize,
        selected: bool,
    );
    safe fn page_hide_field();
    safe fn page_has_touch_screen() -> bool;
    safe fn page_has_recording() -> bool;
    safe fn page_take_recording();
    safe fn page_ask_before_leaving(ask: bool);
    safe fn page_seed() -> u32;
    safe fn page_prefers_german() -> bool;
}

fn take() -> Vec<u8> {
    let mut bytes = vec![0; page_answer_length()];
    // SAFETY: the page writes just as many bytes as it said.
    unsafe { page_take(bytes.as_mut_ptr()) };
    bytes
}

/// The storage functions give 1 for done, 0 for no such name, and -1 with the browser's message.
fn was_done(status: i32) -> Result<bool> {
    if status < 0 {
        bail!(Blocked(String::from_utf8_lossy(&take()).into()));
    }
    Ok(status > 0)
}

pub fn read(name: &str) -> Result<Option<Vec<u8>>> {
    // SAFETY: the pointer and length are those of a live slice, here and below.
    Ok(was_done(unsafe { page_read(name.as_ptr(), name.len()) })?.then(take))
}

pub fn write(name: &str, text: &[u8]) -> Result<()> {
    was_done(unsafe { page_write(name.as_ptr(), name.len(), text.as_ptr(), text.len()) }).map(drop)
}

pub fn remove(name: &str) -> Result<()> {
    was_done(unsafe { page_remove(name.as_ptr(), name.len()) }).map(drop)
}

/// An empty body makes it a GET.
pub fn send(path: &str, body: &str) {
    unsafe { page_send(path.as_ptr(), path.len(), body.as_ptr(), body.len()) }
}

pub fn poll() -> Option<(u16, Vec<u8>)> {
    u16::try_from(page_poll()).ok().map(|status| (status, take()))
}

/// In place of what is playing.
pub fn play(samples: &[f32], rate: u32) {
    unsafe { page_play(samples.as_ptr(), samples.len(), rate) }
}

/// For a screen reader.
pub fn announce(text: &str) {
    unsafe { page_announce(text.as_ptr(), text.len()) }
}

/// What the page's own parts go by.
pub fn follow(is_german: bool, by_touch: bool, scene: Scene) {
    page_follow(is_german, by_touch, scene);
}

/// Lays a text field over the canvas. What is typed there comes back as keys.
pub fn show_field(Rect { x, y, w, h }: Rect, name: &str, selected: bool) {
    unsafe { page_show_field(x, y, w, h, name.as_ptr(), name.len(), selected) }
}

pub fn hide_field() {
    page_hide_field();
}

pub fn has_touch_screen() -> bool {
    page_has_touch_screen()
}

/// The file that the player has chosen, once.
pub fn recording() -> Option<Vec<u8>> {
    page_has_recording().then(|| {
        page_take_recording();
        take()
    })
}

pub fn ask_before_leaving(ask: bool) {
    page_ask_before_leaving(ask);
}

pub fn seed() -> u32 {
    page_seed()
}

pub fn prefers_german() -> bool {
    page_prefers_german()
}
