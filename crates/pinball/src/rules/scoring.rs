//! Points, extra balls and sounds. R3: a rule plays its sound before it scores.

use crate::difference::Difference;
use crate::{Event, Flags, Game, RecordId, Result, Sound, TABLE};

const EXTRA_BALL_SCORES: [i32; 3] = [500_000, 2_000_000, 5_000_000];
/// R4: where a bumper's countdown starts.
pub const BUMPER_FLASH_CALLBACKS: u8 = 5;

impl<const BALLS: usize> Game<BALLS> {
    /// N3
    pub(super) fn play(&self, sound: Sound, events: &mut Vec<Event>) {
        if !self.tilt.tilted {
            events.push(Event::Sound(sound));
        }
    }

    pub(super) fn add_score(&mut self, points: i32, events: &mut Vec<Event>) {
        // R9
        let doublings = u32::from(self.double_scoring) + u32::from(self.balls.are_several());
        let player = self.player_mut();
        player.score = if Self::has(Difference::ScoresStopAtTheTop) {
            player.score.saturating_add(points.saturating_mul(1 << doublings))
        } else {
            player.score.wrapping_add(points << doublings)
        };

        // R2
        let score = player.score;
        let ahead = EXTRA_BALL_SCORES.iter().skip(player.thresholds_passed);
        for _ in ahead.take_while(|&&threshold| score >= threshold) {
            self.player_mut().thresholds_passed += 1;
            self.player_mut().add_marker();
            self.play(Sound::ExtraBall, events);
        }
    }

    /// R1: this comes after the record's own rules.
    pub(super) fn add_record_score(&mut self, id: RecordId, events: &mut Vec<Event>) {
        let points = TABLE[id].score;
        if points != 0 {
            self.add_score(points.into(), events);
        }
    }

    pub(crate) fn reward_hit(
        &mut self,
        id: RecordId,
        kicked: bool,
        events: &mut Vec<Event>,
    ) -> Result {
        if self.tilt.tilted {
            return Ok(());
        }
        let flags = TABLE[id].flags;
        // R4
        if kicked && flags.contains(Flags::BUMPER) {
            self.records[id].countdown = BUMPER_FLASH_CALLBACKS;
            self.play(Sound::Bumper, events);
            self.add_score(self.player().bumper_value.into(), events);
            return Ok(());
        }
        if kicked && flags.contains(Flags::RAIL) {
            self.play(Sound::Rail, events);
        } else if flags.contains(Flags::BUMPER_BANK) {
            self.hit_bumper_bank(id, events);
        } else if flags.contains(Flags::DIAMOND_BANK) {
            self.hit_diamond_bank(id, events)?;
        }
        self.add_record_score(id, events);
        Ok(())
    }
}
