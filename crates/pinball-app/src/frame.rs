//! All that one picture shows. The window and the simulator make it, and the renderer draws it.

use pinball::{Machine, ModernGame, Rules};

use crate::language::Language;
use crate::shell::Button;

#[derive(Clone, Debug)]
pub struct Frame {
    pub game: ModernGame,
    /// The state one timer callback earlier.
    pub before: ModernGame,
    /// From 0 to 1: how far moving things are drawn on their way from `before` to `game`.
    pub progress: f32,
    pub rules: Rules,
    pub language: Language,
    pub sound_on: bool,
    /// Whether the player uses a touch screen, and so is told of no keys.
    pub by_touch: bool,
    /// Whether a recording is being shown.
    pub replaying: bool,
    /// The first row of the high-score table.
    pub best: Option<ScoreRow>,
    /// One short line in the panel, such as lockstep's count.
    pub status: Option<String>,
    pub news: Option<News>,
    pub overlay: Option<Overlay>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum News {
    /// This player, counted from 1, is up.
    Turn(usize),
    BallsLeft(i16),
    ExtraBall,
    /// So many of the wheel's holes are filled.
    Flags(usize),
}

impl Frame {
    /// The machine as it stands, with nothing around it.
    pub fn still(machine: &Machine) -> Self {
        let game = machine.view();
        Self {
            before: game.clone(),
            game,
            progress: 1.0,
            rules: machine.rules(),
            language: Language::default(),
            sound_on: true,
            by_touch: false,
            replaying: false,
            best: None,
            status: None,
            news: None,
            overlay: None,
        }
    }
}

/// A card over the table. Its words are already in the player's language.
#[derive(Clone, Debug, PartialEq)]
pub struct Overlay {
    pub title: String,
    pub body: Body,
    pub footer: Vec<FooterButton>,
}

impl Overlay {
    pub fn footer_line(&self) -> String {
        self.footer.iter().map(|it| it.label.as_str()).collect::<Vec<_>>().join("   ")
    }
}

/// A key that works on a card. It is drawn as a button, which presses that key.
#[derive(Clone, Debug, PartialEq)]
pub struct FooterButton {
    pub button: Button,
    pub label: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    /// Paragraphs, which the renderer wraps.
    Text(Vec<String>),
    /// Up to 14 keys with what they do, above a few short paragraphs.
    Help { keys: Vec<(String, String)>, notes: Vec<String> },
    /// Settings with their values.
    Menu { items: Vec<(String, String)>, selected: usize },
    NameEntry {
        prompt: String,
        name: String,
        /// Typing replaces it.
        selected: bool,
    },
    /// Up to 10 rows, best first. `note` says why there are none, or where they are from.
    Scores { rows: Vec<ScoreRow>, highlighted: Vec<usize>, note: Option<String> },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScoreRow {
    /// Up to 16 characters.
    pub name: String,
    pub score: i32,
    /// X11: shown as a red tag in a column of its own.
    pub crazy: bool,
}
