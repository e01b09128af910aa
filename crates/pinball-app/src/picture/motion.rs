//! Where moving things are between two timer callbacks.

use pinball::{Ball, ModernGame, SPEED_LIMIT, Side};

use super::shape::{Point, between};
use crate::frame::Frame;

const MILLI: f32 = 1000.0;
/// A kick can take a ball past the speed limit for one substep, and the limit is for each axis.
const SPEED_ALLOWANCE: f32 = 1.6;
/// A rising flipper carries a ball from below this height, by up to this much.
const FLIPPER_ZONE: f32 = 360.0;
const FLIPPER_LIFT: f32 = 60.0;
/// The price of saying that a ball came or went, in pixels of travel.
const UNPAIRED: f32 = 60.0;

impl Frame {
    fn share(&self) -> f32 {
        if self.progress.is_nan() { 1.0 } else { self.progress.clamp(0.0, 1.0) }
    }

    /// A quantity of the game, on its way from the last callback to this one.
    pub(super) fn blend(&self, quantity: impl Fn(&ModernGame) -> f32) -> f32 {
        let now = quantity(&self.game);
        now + (quantity(&self.before) - now) * (1.0 - self.share())
    }
}

fn centre(ball: &Ball) -> Point {
    (ball.position.x as f32 / MILLI, ball.position.y as f32 / MILLI)
}

pub fn ball_centres(frame: &Frame) -> Vec<Point> {
    let place = |(ball, earlier): (&Ball, Option<&Ball>)| {
        between(centre(ball), centre(earlier.unwrap_or(ball)), 1.0 - frame.share())
    };
    frame.game.balls.iter().zip(earlier_selves(&frame.before, &frame.game)).map(place).collect()
}

/// For each ball, what it was a callback ago, unless it is new or was moved by a rule.
///
/// Balls keep their order in the list, so this is the alignment of two sequences that needs the
/// least travel.
fn earlier_selves<'a>(before: &'a ModernGame, game: &ModernGame) -> Vec<Option<&'a Ball>> {
    let substeps = f32::from(game.substeps_per_callback());
    let reach = substeps * SPEED_LIMIT as f32 / MILLI * SPEED_ALLOWANCE;
    let flipped = Side::BOTH.iter().any(|&side| game.is_raised(side) && !before.is_raised(side));
    let travel = |old: &Ball, new: &Ball| {
        let (from, to) = (centre(old), centre(new));
        let distance = ((to.0 - from.0).powi(2) + (to.1 - from.1).powi(2)).sqrt();
        let lift = if flipped && from.1 > FLIPPER_ZONE { FLIPPER_LIFT } else { 0.0 };
        let was_served = new.waiting && !old.waiting;
        if was_served || distance > reach + lift { f32::INFINITY } else { distance }
    };

    let (old, new) = (&before.balls[..], &game.balls[..]);
    // What pairing saves, at best, among the first so many old and new balls.
    let mut saved = vec![vec![0.0_f32; new.len() + 1]; old.len() + 1];
    for (row, old) in old.iter().enumerate() {
        for (column, new) in new.iter().enumerate() {
            let paired = saved[row][column] + 2.0 * UNPAIRED - travel(old, new);
            saved[row + 1][column + 1] =
                paired.max(saved[row][column + 1]).max(saved[row + 1][column]);
        }
    }

    let mut selves = vec![None; new.len()];
    let (mut row, mut column) = (old.len(), new.len());
    while row > 0 && column > 0 {
        if saved[row][column] == saved[row][column - 1] {
            column -= 1;
        } else if saved[row][column] == saved[row - 1][column] {
            row -= 1;
        } else {
            (row, column) = (row - 1, column - 1);
            selves[column] = Some(&old[row]);
        }
    }
    selves
}

#[cfg(test)]
mod tests {
    use pinball::{Machine, Rules, Vector};

    use super::*;

    fn halfway(before: &[(i32, i32)], after: &[(i32, i32)]) -> Frame {
        let mut frame = Frame { progress: 0.5, ..Frame::still(&Machine::new(Rules::Modern, 1, 3)) };
        for (game, centres) in [(&mut frame.before, before), (&mut frame.game, after)] {
            game.balls.count = centres.len();
            for (ball, (x, y)) in game.balls.iter_mut().zip(centres) {
                ball.position = Vector::new(x * 1000, y * 1000);
            }
        }
        frame
    }

    #[test]
    fn balls_keep_their_paths_when_one_leaves_and_another_comes() {
        let frame =
            halfway(&[(150, 450), (160, 440), (100, 100)], &[(160, 444), (110, 100), (17, 23)]);
        assert_eq!(ball_centres(&frame), [(160.0, 442.0), (105.0, 100.0), (17.0, 23.0)]);
    }

    #[test]
    fn a_ball_that_a_rule_moved_does_not_slide() {
        assert_eq!(ball_centres(&halfway(&[(150, 450)], &[(17, 23)])), [(17.0, 23.0)]);
        let mut served = halfway(&[(300, 445)], &[(330, 429)]);
        served.game.balls[0].waiting = true;
        assert_eq!(ball_centres(&served), [(330.0, 429.0)]);
    }
}
