//! From the records, which a ball's centre meets, to the surfaces that its skin meets.

use pinball::{RecordId, TABLE};

use crate::picture::shape::Point;

pub const BALL_RADIUS: f32 = 6.0;
/// X8: balls keep 48 pixels from the hub while the wheel is replaced.
pub const WHEEL_RADIUS: f32 = pinball::GUARD_RADIUS as f32 - BALL_RADIUS;

/// A round record's centre, or a line's start.
pub fn origin(id: RecordId) -> Point {
    (TABLE[id].origin.x.into(), TABLE[id].origin.y.into())
}

pub fn end(id: RecordId) -> Point {
    let ((x, y), extent) = (origin(id), TABLE[id].extent);
    (x + f32::from(extent.x), y + f32::from(extent.y))
}

pub fn radius(id: RecordId) -> f32 {
    TABLE[id].size.into()
}

/// The middle of the starts of some lines.
pub fn middle(ids: &[RecordId]) -> Point {
    let sum = ids.iter().map(|&id| origin(id)).fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
    (sum.0 / ids.len() as f32, sum.1 / ids.len() as f32)
}

/// The corners of a chain of lines, moved `depth` away from the side that a ball meets.
pub fn behind(ids: impl IntoIterator<Item = u16>, depth: f32) -> Vec<Point> {
    let ids: Vec<_> = ids.into_iter().map(RecordId).collect();
    let inward = |id| {
        let (dx, dy) = (end(id).0 - origin(id).0, end(id).1 - origin(id).1);
        (-dy / dx.hypot(dy), dx / dx.hypot(dy))
    };
    let corner = |index: usize| {
        let (arriving, leaving) = (ids[index.saturating_sub(1)], ids[index.min(ids.len() - 1)]);
        let (x, y) = if index == 0 { origin(leaving) } else { end(arriving) };
        let (a, b) = (inward(arriving), inward(leaving));
        let mitre = depth / (1.0 + a.0 * b.0 + a.1 * b.1);
        (x + (a.0 + b.0) * mitre, y + (a.1 + b.1) * mitre)
    };
    (0..=ids.len()).map(corner).collect()
}
