//! The program in a browser.

mod page;
mod services;
mod transcript;

use pinball::Rules;

use self::services::{Fetch, LocalStorage, WebAudio};
use crate::frame::Frame;
use crate::recording::{self, Recording};
use crate::saves::Notice;
use crate::shell::{Setup, Shell};
use crate::window::{self, Host};

pub fn main() {
    macroquad::Window::from_config(window::conf(), async {
        let (mut speaker, mut tab) = (WebAudio::new(), Tab::default());
        // Choosing a recording ends the game, and leaving the recording starts the next.
        loop {
            let mut shell = next_shell(tab.recording.take());
            window::play(&mut shell, &mut speaker, &mut tab).await;
            // It only has lines for a terminal.
            let _ = shell.finish();
        }
    });
}

fn next_shell(recording: Option<Recording>) -> Shell {
    let setup = Setup {
        rules: Rules::Modern,
        seed: page::seed(),
        store: Box::new(LocalStorage),
        // C1: like the file, the browser's language counts until settings are saved.
        ini: page::prefers_german().then(|| b"Language=German".into()),
        speed: None,
        language: None,
        playback: None,
    };
    if let Some(recording) = recording {
        return Shell::new(setup.replaying(recording));
    }
    let mut shell = Shell::new(setup);
    shell.connect(Box::new(Fetch));
    shell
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
        let text = transcript::of(frame);
        if text != self.announced {
            page::announce(&text);
            self.announced = text;
        }
    }

    fn interrupted(&self) -> bool {
        self.recording.is_some()
    }
}
