use borland::Random;
use pinball::{Kind, Outcome, RecordId, SPEED_LIMIT, TABLE, Vector};

use crate::{game_with, step};

#[test]
fn the_known_ids_have_their_kinds() {
    for (id, record) in TABLE.iter() {
        let known = match id.0 {
            2 | 55 | 57 | 59 | 72 | 74 | 90..=104 | 107 | 109..=120 => Kind::Line,
            56 | 58 | 71 | 73 | 134 | 155 => Kind::Circle,
            129..=133 | 148 => Kind::Hole,
            6 | 153 | 154 => Kind::Magnet,
            174 | 175 => Kind::Ball,
            _ => continue,
        };
        assert_eq!(record.kind, known, "{id:?}");
    }
    assert_eq!(TABLE[RecordId(148)].origin.to_millipixels(), Vector::new(17_000, 23_000));
}

#[test]
fn only_the_wheel_is_within_48_pixels_of_the_hub() {
    let hub = TABLE[RecordId(134)].origin;
    for (id, record) in TABLE.iter() {
        let bounds = record.bounds;
        let dx = i32::from(hub.x - hub.x.clamp(bounds.left, bounds.right));
        let dy = i32::from(hub.y - hub.y.clamp(bounds.top, bounds.bottom));
        let is_wheel = matches!(id.0, 121..=125 | 129..=134);
        assert_eq!(dx * dx + dy * dy <= 48 * 48, is_wheel, "{id:?}");
    }
}

/// A ball that tunnels leaves the table, and one in a dead spot never drains.
#[test]
fn every_launch_and_shot_ends_in_the_drain_or_a_hole() {
    let mut random = Random::new(1);
    let mut below = |limit| i32::from(random.below(limit));
    for shot in 0..600 {
        let mut game = if shot % 3 == 0 {
            game_with((330_000, 428_000 + below(2000)), (0, below(200) - SPEED_LIMIT))
        } else {
            game_with((125_000 + below(60_000), 385_000), (below(5000) - 2500, -3300))
        };
        let start = game.balls[0];
        let end = (0..20_000)
            .map(|_| step(&mut game))
            .find(|outcome| !matches!(outcome, Outcome::Moved | Outcome::Hit(_)));
        assert!(
            matches!(end, Some(Outcome::Drained(_) | Outcome::Captured(_))),
            "from {start:?} to {:?}",
            game.balls[0]
        );
    }
}
