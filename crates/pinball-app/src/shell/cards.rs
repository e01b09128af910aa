//! The cards that lie over the table, and what the keys do on each.

use std::time::Duration;

use super::names::{GAME_OVER_DEAFNESS, NameEntry};
use super::tables::Page;
use super::{Button, Shell};
use crate::online::Online;
use crate::saves::Notice;

pub enum Card {
    Help,
    Pause,
    Menu {
        selected: usize,
    },
    Scores {
        /// The row of the local table that was just entered.
        highlighted: Option<usize>,
        page: Page,
    },
    GameOver {
        /// Enter is a flipper too, and no run of last desperate flips may close the card.
        deaf_for: Duration,
    },
    Name(NameEntry),
    Notice(Notice),
    /// A watcher's error.
    Complaint(String),
    EndOfPlayback,
}

impl Shell {
    /// Lays a card over any that are open.
    pub(super) fn open(&mut self, card: Card) {
        self.hands.keep_only_flippers();
        self.cards.push_front(card);
    }

    pub(super) fn open_notices(&mut self) {
        for notice in self.saves.take_notices().into_iter().rev() {
            self.open(Card::Notice(notice));
        }
    }

    pub(super) fn show_scores(&mut self) {
        self.saves.load_scores();
        self.open_scores(None);
        self.open_notices();
    }

    pub(super) fn open_scores(&mut self, highlighted: Option<usize>) {
        if let Some(online) = &mut self.online {
            online.refresh();
        }
        let page =
            if self.online.is_some() { Page::Online { with_crazy: true } } else { Page::Local };
        self.open(Card::Scores { highlighted, page });
    }

    pub(super) fn press_on_card(&mut self, button: Button) {
        let Some(card) = self.cards.pop_front() else { return };
        let closes = match card {
            Card::Menu { selected } => return self.press_in_menu(selected, button),
            Card::Name(entry) => return self.press_in_name_entry(entry, button),
            Card::Scores { highlighted, page }
                if self.online.is_some() && matches!(button, Button::Left | Button::Right) =>
            {
                let page = if button == Button::Right { page.next() } else { page.previous() };
                return self.open(Card::Scores { highlighted, page });
            }
            Card::GameOver { deaf_for } if button.is_enter() && !deaf_for.is_zero() => {
                return self.open(Card::GameOver { deaf_for: GAME_OVER_DEAFNESS });
            }
            Card::GameOver { deaf_for } => deaf_for.is_zero() && button.closes_cards(),
            Card::Pause => button.closes_cards() || button.pauses(),
            Card::Scores { .. } => button.closes_cards() || button == Button::F9,
            Card::Help | Card::Notice(_) | Card::Complaint(_) | Card::EndOfPlayback => {
                button.closes_cards()
            }
        };
        match card {
            _ if !closes => self.open(card),
            Card::Scores { .. } => self.online.iter_mut().for_each(Online::forget_verdict),
            Card::EndOfPlayback => self.quitting = button == Button::Escape,
            _ => {}
        }
    }
}
