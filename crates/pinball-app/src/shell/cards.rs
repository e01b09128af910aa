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
    Scores(Page),
    /// What has become of the scores that were published.
    Reports,
    GameOver {
        /// Enter is a flipper too, and no run of last desperate flips may close the card.
        deaf_for: Duration,
    },
    Name(NameEntry),
    Choice {
        entry: NameEntry,
        selected: usize,
    },
    /// The window is to be closed in a game.
    Quit,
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

    /// Between games, the scores that wait for a decision come first.
    pub(super) fn show_scores(&mut self) {
        self.saves.load_scores();
        if !self.is_in_game() && self.playback.is_none() {
            self.offer_waiting_scores();
        }
        let cards = self.score_cards();
        self.cards.extend(cards);
        self.hands.keep_only_flippers();
        self.online.iter_mut().for_each(Online::refresh);
        self.open_notices();
    }

    pub(super) fn open_scores(&mut self) {
        self.cards.retain(|card| !matches!(card, Card::Scores(_) | Card::Reports));
        self.online.iter_mut().for_each(Online::refresh);
        self.score_cards().into_iter().rev().for_each(|card| self.open(card));
    }

    fn score_cards(&self) -> Vec<Card> {
        let table = Card::Scores(Page::Online { with_crazy: true });
        match &self.online {
            Some(online) if online.reports().next().is_some() => vec![Card::Reports, table],
            Some(_) => vec![table],
            None => vec![Card::Scores(Page::Local)],
        }
    }

    /// A late answer is told as soon as that interrupts nothing.
    pub(super) fn open_news_from_the_server(&mut self) {
        let is_idle = match self.cards.front() {
            None => !self.is_in_game(),
            Some(card) => matches!(card, Card::Scores(_)),
        };
        if is_idle && self.online.as_ref().is_some_and(Online::has_news) {
            self.open(Card::Reports);
        }
    }

    pub(super) fn press_on_card(&mut self, button: Button) {
        let Some(card) = self.cards.pop_front() else { return };
        let closes = match card {
            Card::Menu { selected } => return self.press_in_menu(selected, button),
            Card::Name(entry) => return self.press_in_name_entry(entry, button),
            Card::Choice { entry, selected } => {
                return self.press_in_choices(entry, selected, button);
            }
            Card::Scores(page)
                if self.online.is_some() && matches!(button, Button::Left | Button::Right) =>
            {
                let page = if button == Button::Right { page.next() } else { page.previous() };
                return self.open(Card::Scores(page));
            }
            Card::GameOver { deaf_for } if button.is_enter() && !deaf_for.is_zero() => {
                return self.open(Card::GameOver { deaf_for: GAME_OVER_DEAFNESS });
            }
            Card::GameOver { deaf_for } => deaf_for.is_zero() && button.closes_cards(),
            Card::Pause => button.closes_cards() || button.pauses(),
            Card::Scores(_) | Card::Reports => button.closes_cards() || button == Button::F9,
            Card::Help
            | Card::Quit
            | Card::Notice(_)
            | Card::Complaint(_)
            | Card::EndOfPlayback => button.closes_cards(),
        };
        match card {
            _ if !closes => self.open(card),
            Card::Reports => self.online.iter_mut().for_each(Online::mark_reports_seen),
            Card::EndOfPlayback => self.quitting = button == Button::Escape,
            _ => {}
        }
    }
}
