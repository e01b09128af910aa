//! What has happened, and what to press now.

use crate::frame::News;
use crate::language::Language;
use crate::picture::colour::*;
use crate::picture::pen::Pen;
use crate::picture::shape::Area;
use crate::picture::text::{bold, regular};
use crate::shell::Button;

#[derive(Clone, Copy, PartialEq)]
pub enum Hint {
    Start,
    LaunchOrJoin,
    Launch,
    Flip,
    /// How many there are, and whether one of them waits in the launcher.
    Balls(usize, bool),
    /// With whether a ball waits in the launcher.
    News(News, bool),
    NewWheel,
    NearTilt,
    Tilt,
    Replay,
}

impl Hint {
    pub fn paint_plate(pen: &mut Pen, area: Area) {
        let plate = area.inset(0.5).rounded(9.0);
        pen.fill(&plate, downward(area.top, area.bottom, VIOLET.dark(0.62), VIOLET.dark(0.85)));
        pen.stroke(&plate, 1.0, VIOLET.alpha(0.7));
    }

    /// Its plate looks like a button, so it presses the key that it asks for.
    pub fn button(self) -> Option<Button> {
        match self {
            Self::Start
            | Self::LaunchOrJoin
            | Self::Launch
            | Self::Balls(_, true)
            | Self::News(_, true) => Some(Button::Space),
            Self::Replay => Some(Button::P),
            _ => None,
        }
    }

    pub fn paint(self, pen: &mut Pen, area: Area, language: Language, by_touch: bool) {
        let say = |english, german| language.pick(english, german);
        let [start, launch, flip, join, pause] = if by_touch {
            [
                say("Tap to play", "Zum Spielen tippen"),
                say("Hold Launch, then let go", "Abschuss halten, loslassen"),
                say("Tap left or right to flip", "Links oder rechts tippen: Flipper"),
                say("Or first add a player", "Oder erst Spieler hinzufügen"),
                say("The menu ends it", "Das Menü beendet es"),
            ]
        } else {
            [
                say("Press Space to play", "Leertaste startet das Spiel"),
                say("Hold Space, then let go", "Leertaste halten, loslassen"),
                say("Ctrl and Enter work the flippers", "Strg und Enter bewegen die Flipper"),
                say("+ adds a player", "+ fügt einen Spieler hinzu"),
                say("P pauses it", "P hält es an"),
            ]
        };
        let written;
        let (headline, detail, colour) = match self {
            Self::Start => {
                (start, say("For one to four players", "Für einen bis vier Spieler"), GOLD)
            }
            Self::LaunchOrJoin => (launch, join, GOLD),
            Self::Launch => (launch, flip, GOLD),
            Self::Flip => (say("Shoot for the moon", "Auf zum Mond"), flip, CYAN),
            Self::Balls(balls, one_waits) => {
                written = format!("{balls} {}", say("balls in play", "Kugeln im Spiel"));
                (written.as_str(), if one_waits { launch } else { flip }, PINK.light(0.2))
            }
            Self::News(news, one_waits) => {
                written = headline(news, language);
                (written.as_str(), if one_waits { launch } else { flip }, GREEN)
            }
            Self::NearTilt => (
                say("Careful", "Vorsicht"),
                say("One more nudge tilts the table", "Noch ein Stoß führt zum Tilt"),
                ORANGE,
            ),
            Self::NewWheel => (
                say("Five flags on the moon", "Fünf Flaggen auf dem Mond"),
                say("A new one is on its way", "Ein neuer ist unterwegs"),
                GOLD,
            ),
            Self::Replay => (say("A recorded game", "Ein aufgezeichnetes Spiel"), pause, CYAN),
            Self::Tilt => ("TILT", say("Too many nudges", "Zu oft gestoßen"), RED.light(0.25)),
        };
        let ((x, y), room) = (area.centre(), area.width() - 20.0);
        pen.text(
            headline,
            (x, y - 0.18 * area.height()),
            bold(11.0).centred().within(room),
            colour,
        );
        pen.text(
            detail,
            (x, y + 0.22 * area.height()),
            regular(9.0).centred().within(room),
            PAPER.dark(0.12),
        );
    }
}

fn headline(news: News, language: Language) -> String {
    let (english, german) = match news {
        News::Turn(player) => {
            (format!("Player {player} is up"), format!("Spieler {player} ist dran"))
        }
        News::BallsLeft(1) => ("Last ball".into(), "Letzte Kugel".into()),
        News::BallsLeft(count) => (format!("{count} balls left"), format!("Noch {count} Kugeln")),
        News::ExtraBall => ("Extra ball!".into(), "Extrakugel!".into()),
        News::Flags(count) => (
            format!("Flag {count} of 5 on the moon!"),
            format!("Flagge {count} von 5 auf dem Mond!"),
        ),
    };
    language.pick(english, german)
}
