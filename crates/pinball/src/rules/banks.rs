//! R5 to R9: the two banks of drop targets.

use borland::long;

use crate::{Event, Game, Lamps, RecordId, Result, Sound};

const GROUP_LINES: usize = 3;
const BUMPER_STEP: i16 = 1000;
const MAX_BUMPER_VALUE: i16 = 6000;
const FULL_BUMPER_BANK_AWARD: i32 = 50_000;
const DIAMOND_AWARD: i32 = 10_000;
const DOUBLING_DIAMOND_BANK: u16 = 9;
const LATE_DIAMOND_AWARD: i32 = 100_000;

impl<const BALLS: usize> Game<BALLS> {
    /// R6
    pub(super) fn hit_bumper_bank(&mut self, line: RecordId, events: &mut Vec<Event>) {
        if !self.drop_group(line, &RecordId::BUMPER_BANK, events) {
            return;
        }
        let player = self.player_mut();
        if player.bumper_value >= MAX_BUMPER_VALUE {
            return self.add_score(FULL_BUMPER_BANK_AWARD, events);
        }
        player.bumper_value += BUMPER_STEP;
        for (lamp, _) in Lamps::BUMPER_VALUE.each().zip(1..player.bumper_value / BUMPER_STEP) {
            player.lit_items.light(lamp);
        }
    }

    /// R7 to R9
    pub(super) fn hit_diamond_bank(&mut self, line: RecordId, events: &mut Vec<Event>) -> Result {
        if !self.drop_group(line, &RecordId::DIAMOND_BANK, events) {
            return Ok(());
        }
        let completions = self.player().diamond_banks.wrapping_add(1);
        self.player_mut().diamond_banks = completions;
        let (_, low_word) = long::div_rem(long::mul(completions.into(), DIAMOND_AWARD), 1 << 16)?;
        self.add_score(low_word, events);

        if completions == DOUBLING_DIAMOND_BANK {
            self.records.set_active(&RecordId::MAGNETS, true);
        } else if completions > DOUBLING_DIAMOND_BANK && self.double_scoring {
            self.player_mut().add_secondary(LATE_DIAMOND_AWARD);
        }
        self.double_scoring |= completions >= DOUBLING_DIAMOND_BANK;
        Ok(())
    }

    /// R5. Returns whether this completed the bank.
    fn drop_group(&mut self, line: RecordId, bank: &[RecordId], events: &mut Vec<Event>) -> bool {
        self.play(Sound::BankTarget, events);
        if let Some(group) = bank.chunks(GROUP_LINES).find(|group| group.contains(&line)) {
            self.records.set_active(group, false);
        }
        let complete = bank.iter().all(|&id| !self.records[id].active);
        if complete {
            self.records.set_active(bank, true);
            self.play(Sound::BankComplete, events);
        }
        complete
    }
}
