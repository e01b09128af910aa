//! The program in a browser.

mod page;
mod services;
mod transcript;

use macroquad::math::Rect;
use pinball::{Mode, Rules};

use self::page::Scene;
use self::services::{Fetch, LocalStorage, WebAudio};
use crate::frame::{Body, Frame};
use crate::language::Language;
use crate::recording::{self, Recording};
use crate::saves::Notice;
use crate::shell::{Setup, Shell};
use crate::window::{self, Host};

pub fn main() {
    macroquad::Window::from_config(window::conf(), async {
        let (mut speaker, mut tab) = (WebAudio::new(), Tab::default());
        let mut game = shell(setup());
        game.connect(Box::new(Fetch));
        loop {
            window::play(&mut game, &mut speaker, &mut tab).await;
            // The game waits behind the recordings, with whatever card it has open.
            game.lose_focus();
            while let Some(recording) = tab.recording.take() {
                let mut replay = shell(setup().replaying(recording));
                window::play(&mut replay, &mut speaker, &mut tab).await;
            }
            game.reload_settings();
        }
    });
}

fn shell(setup: Setup) -> Shell {
    let mut shell = Shell::new(setup);
    shell.set_by_touch(page::has_touch_screen());
    shell
}

fn setup() -> Setup {
    Setup {
        rules: Rules::Modern,
        seed: page::seed(),
        store: Box::new(LocalStorage),
        // C1: like the file, the browser's language counts until settings are saved.
        ini: page::prefers_german().then(|| b"Language=German".into()),
        speed: None,
        language: None,
        playback: None,
    }
}

#[derive(Default)]
struct Tab {
    announced: String,
    recording: Option<Recording>,
}

impl Host for Tab {
    /// The browser calls for each frame.
    fn pace(&mut self) {}

    fn saw(&mut self, frame: &Frame, shell: &mut Shell) {
        match page::recording().map(|bytes| recording::load_bytes("recording", bytes)) {
            Some(Ok(recording)) => self.recording = Some(recording),
            Some(Err(error)) => shell.tell(Notice::new(format!("{error:#}"), format!("{error:#}"))),
            None => {}
        }
        if !frame.replaying {
            page::ask_before_leaving(shell.has_something_to_lose());
        }
        let scene = match frame.overlay.as_ref().map(|overlay| &overlay.body) {
            Some(Body::Menu { .. }) => Scene::Menu,
            None if frame.game.mode == Mode::Attract => Scene::Idle,
            _ => Scene::Busy,
        };
        page::follow(frame.language == Language::German, frame.by_touch, scene);
        let text = transcript::of(frame);
        if text != self.announced {
            page::announce(&text);
            self.announced = text;
        }
    }

    fn saw_name_field(&mut self, place: Option<Rect>, shell: &Shell) {
        match place.zip(shell.name_in_entry()) {
            Some((place, (name, selected))) => page::show_field(place, name, selected),
            None => page::hide_field(),
        }
    }

    fn interrupted(&self) -> bool {
        self.recording.is_some()
    }
}
