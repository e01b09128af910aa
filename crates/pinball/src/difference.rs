//! Every deliberate difference of the modern rules from the original ones.
//!
//! The engine asks [`Game::has`] wherever the two part. Crazy mode (X1, X11) and ending a game
//! early need no question, because only a [`ModernGame`](crate::ModernGame) has them. Nor does X6:
//! our rims never stop a ball that moves away from their centre.

use crate::{Balls, Game};

#[derive(Clone, Copy)]
pub(crate) enum Difference {
    /// X2: a contact word follows its ball when the list shifts, so a finished lock is always filled.
    OwnersFollowBalls,
    /// X3: a ball of any slot can become the waiting ball.
    SharedLauncher,
    /// X4: mechanisms, kicks and nudges need one ball in play, even if another waits.
    PlayGoesOnWhileOneWaits,
    /// X5: the ball in the claw meets no other.
    ClawLiftsItsBall,
    /// X5: any slot sets `last_hit`.
    AnyBallSetsLastHit,
    /// X7: multiball does not put the panel off, and the panel stops no ball.
    PanelRunsInPlay,
    /// X8: during the panel no hole takes a ball, and a guard surrounds the wheel.
    PanelClosesHoles,
    /// X9: a filled or closed hole throws out a ball that is deep inside it.
    HolesKickOut,
    /// X10: a promoted survivor is captured as a single ball.
    SurvivorIsSingle,
    /// X11: a score stops at the largest `LongInt`. Minutes of crazy mode would wrap it.
    ScoresStopAtTheTop,
}

impl<const BALLS: usize> Game<BALLS> {
    /// The modern rules have them all, and the original rules none.
    pub(crate) const fn has(_: Difference) -> bool {
        BALLS > Balls::CAPACITY
    }
}
