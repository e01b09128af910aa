//! Triggers, which a ball rolls over.

use crate::ball::Mover;
use crate::physics::Motion;
use crate::{Contact, Event, Flags, Game, Lamps, RecordId, Result, Sound, TABLE, Vector};

const JITTER: u16 = 80;
/// Where a trigger's countdown starts.
pub const TRIGGER_FLASH_CALLBACKS: u8 = 8;
const LIT_TARGET_AWARD: i32 = 10_000;
const TOP_LANES_AWARD: i32 = 15_000;

impl<const BALLS: usize> Game<BALLS> {
    /// The contact word keeps a ball from firing it again before it has left.
    pub(crate) fn meet_trigger(
        &mut self,
        motion: &Motion,
        id: RecordId,
        events: &mut Vec<Event>,
    ) -> Result {
        // H7
        self.records[RecordId::SPECIAL_HOLE].active = true;

        let mover = motion.mover;
        let own = self.owner_word(mover);
        let contact = &mut self.records[id].contact;
        if !TABLE[id].encloses(motion.to)? {
            if *contact == own || !self.balls.are_several() {
                *contact = Contact::FREE;
            }
        } else if !contact.is_set() {
            *contact = own;
            // P8
            let jitter = Vector::new(self.draw_jitter(), self.draw_jitter());
            self.balls[mover.index].velocity += jitter;
            if !self.tilt.tilted {
                self.reward_trigger(mover, id, events);
            }
        }
        Ok(())
    }

    fn draw_jitter(&mut self) -> i32 {
        self.draw_below(2 * JITTER + 1) - i32::from(JITTER)
    }

    fn reward_trigger(&mut self, mover: Mover, id: RecordId, events: &mut Vec<Event>) {
        self.records[id].countdown = TRIGGER_FLASH_CALLBACKS;
        self.play(Sound::Trigger, events);
        if TABLE[id].flags.contains(Flags::EFFECT) {
            self.run_effect(mover, events);
        } else if let Some(letter) = id.position_in(&RecordId::LETTERS) {
            self.light_letter(letter, events);
        } else if let Some(lane) = id.position_in(&RecordId::TOP_LANES) {
            self.light_top_lane(lane, events);
        } else if id == self.rotation.lit_target() {
            self.add_score(LIT_TARGET_AWARD, events);
        }
        self.add_record_score(id, events);
    }

    fn light_top_lane(&mut self, lane: usize, events: &mut Vec<Event>) {
        if self.player_mut().lit_items.advance(Lamps::TOP_LANES, lane) {
            self.play(Sound::LampsComplete, events);
            self.player_mut().raise_multiplier();
            self.add_score(TOP_LANES_AWARD, events);
        }
    }
}
