//! H6: the player effects, and the word whose letters arm the seventh.

use crate::ball::Mover;
use crate::{Effect, Event, Game, Lamps, RecordId, Sound};

const WORD_AWARD: i32 = 20_000;

impl<const BALLS: usize> Game<BALLS> {
    pub(super) fn run_effect(&mut self, mover: Mover, events: &mut Vec<Event>) {
        let effect = self.player().effect;
        // It stays armed until there is room for its ball.
        if effect == Some(Effect::Multiball) && self.is_multiball(mover) {
            return;
        }
        self.player_mut().effect = Some(effect.map_or(Effect::SmallAward, Effect::next));
        let Some(effect) = effect else { return };
        match effect {
            Effect::SmallAward => self.add_score(5000, events),
            Effect::SecondaryAward => self.player_mut().add_secondary(10_000),
            Effect::OutlaneMagnets => {
                self.records.set_active(&[RecordId::LEFT_MAGNET, RecordId::RIGHT_MAGNET], true);
            }
            Effect::SpotLetter => {
                let lit = self.player().lit_items;
                let first_dark = Lamps::WORD.each().position(|letter| !lit.contains(letter));
                self.light_letter(first_dark.unwrap_or(0), events);
            }
            Effect::LargeAward => self.add_score(15_000, events),
            Effect::MiddleMagnet => self.records[RecordId::MIDDLE_MAGNET].active = true,
            Effect::Multiball => self.spawn_ball(events),
        }
    }

    pub(super) fn light_letter(&mut self, letter: usize, events: &mut Vec<Event>) {
        if self.player_mut().lit_items.advance(Lamps::WORD, letter) {
            self.player_mut().effect = Some(Effect::Multiball);
            self.play(Sound::LampsComplete, events);
            self.add_score(WORD_AWARD, events);
        }
    }
}
