//! Which ball a hole or a trigger belongs to.

use std::cmp::Ordering;

use crate::ball::Mover;
use crate::difference::Difference;
use crate::{Contact, Game, Kind, TABLE};

impl<const BALLS: usize> Game<BALLS> {
    /// The contact word that names this ball.
    pub(super) fn owner_word(&self, mover: Mover) -> Contact {
        if Self::has(Difference::OwnersFollowBalls) {
            Contact(mover.index as u16 + 1)
        } else {
            Contact::owned_by(mover.slot)
        }
    }

    pub(super) fn remove_ball(&mut self, index: usize) {
        if Self::has(Difference::OwnersFollowBalls) {
            self.renumber_owners(index);
        }
        self.balls.remove(index);
    }

    fn renumber_owners(&mut self, leaving: usize) {
        for (id, record) in TABLE.iter() {
            let contact = &mut self.records[id].contact;
            let Some(owner) = contact.owner() else { continue };
            // The special hole's word is also 2 while it is armed, and then names no ball.
            let holds_owner = self.balls.get(owner).is_some_and(|ball| {
                ball.is_held() && ball.position == record.origin.to_millipixels()
            });
            match owner.cmp(&leaving) {
                Ordering::Greater if record.kind == Kind::Trigger || holds_owner => contact.0 -= 1,
                Ordering::Equal if record.kind == Kind::Trigger => *contact = Contact::FREE,
                _ => {}
            }
        }
    }
}
