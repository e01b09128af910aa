//! The buttons at the foot of each card. Each stands for a key.

use super::cards::Card;
use super::{Button, Shell};
use crate::frame::FooterButton;

impl Shell {
    pub(super) fn footer(&self, card: &Card) -> Vec<FooterButton> {
        let say = |english, german| self.settings.language.pick(english, german);
        let key = |button, keys: &str, action: &str| {
            let (first, rest) = action.split_at(action.chars().next().map_or(0, char::len_utf8));
            let label = if self.by_touch {
                first.to_uppercase() + rest
            } else {
                format!("{keys}: {action}")
            };
            FooterButton { button, label }
        };
        let enter = |action| key(Button::Enter, "Enter", action);
        let escape = |action| key(Button::Escape, "Esc", action);
        let (back, later) = (say("back", "zurück"), say("later", "später"));
        let list = |leave| {
            let choose =
                key(Button::Enter, say("Arrows, Enter", "Pfeile, Enter"), say("choose", "wählen"));
            // A finger chooses a row itself.
            if self.by_touch { vec![escape(leave)] } else { vec![choose, escape(leave)] }
        };
        match card {
            Card::Scores(_) if self.online.is_some() => {
                let keys = say("Left, Right", "Links, Rechts");
                vec![key(Button::Right, keys, say("other tables", "andere Listen")), escape(back)]
            }
            Card::Help | Card::Quit | Card::Scores(_) => {
                vec![key(Button::Enter, say("Enter or Esc", "Enter oder Esc"), back)]
            }
            Card::Pause => {
                vec![key(Button::Enter, say("P or Enter", "P oder Enter"), say("resume", "weiter"))]
            }
            Card::Menu { .. } => list(back),
            Card::Choice { .. } => list(later),
            Card::Name(entry) if self.can_publish(entry) => {
                vec![enter(say("continue", "weiter")), escape(later)]
            }
            Card::Name(_) => {
                vec![enter(say("save", "speichern")), escape(say("do not save", "nicht speichern"))]
            }
            Card::GameOver { .. } | Card::Reports | Card::Notice(_) | Card::Complaint(_) => {
                vec![enter(say("continue", "weiter"))]
            }
            Card::EndOfPlayback => {
                vec![enter(say("see the table", "zum Tisch")), escape(say("quit", "beenden"))]
            }
        }
    }
}
