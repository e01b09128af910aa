//! The outline, the launcher lane and the lane dividers.

use crate::Flags;
use crate::table::shapes::{DRAIN, Draft, FELT, GUIDE, Point, RAIL, WALL};

#[rustfmt::skip]
const ARCH: [Point; 13] = [
    (332, 100), (331, 88), (329, 77), (325, 66), (320, 55), (313, 45), (306, 36),
    (297, 29), (287, 22), (276, 17), (265, 13), (254, 11), (242, 10),
];

pub fn lay_out(table: &mut Draft) {
    outline(table);
    launcher_lane(table);
    deflectors(table);
    divider(table, 28, 37, 52, 114);
    for (id, x) in [(32, 155), (36, 185), (40, 215), (44, 245)] {
        divider(table, id, x, 42, 54);
    }
}

fn outline(table: &mut Draft) {
    table.brush(GUIDE).line(4, (332, 440), ARCH[0]).chain(11..=22, &ARCH);
    table.brush(WALL).chain([1, 23, 24, 3], &[(242, 10), (22, 10), (12, 14), (8, 24), (8, 458)]);
    table.brush(DRAIN).flags(Flags::DRAIN).line(2, (2, 452), (308, 452));
}

fn launcher_lane(table: &mut Draft) {
    table
        .brush(WALL)
        .line(8, (302, 458), (302, 100))
        .circle(9, (310, 100), 8)
        .line(5, (318, 100), (318, 440))
        // The gate: a launched ball passes it from behind, and cannot come back.
        .line(10, (304, 95), (330, 65));
    table.brush(FELT).flags(Flags::SHOOTER_STOP).line(7, (313, 430), (337, 430));
}

/// They turn a ball that falls along a side wall away from the outlane.
fn deflectors(table: &mut Draft) {
    table.brush(RAIL).flags(Flags::RAIL).score(10).line(107, (8, 205), (28, 250));
    table
        .brush(WALL)
        .line(25, (28, 250), (8, 272))
        .chain(26..=27, &[(302, 272), (272, 254), (302, 226)]);
}

/// An upright bar with round ends, in four records.
fn divider(table: &mut Draft, id: u16, x: i16, top: i16, bottom: i16) {
    const RADIUS: i16 = 7;
    table
        .brush(WALL)
        .circle(id, (x, top), RADIUS)
        .line(id + 1, (x + RADIUS, top), (x + RADIUS, bottom))
        .circle(id + 2, (x, bottom), RADIUS)
        .line(id + 3, (x - RADIUS, bottom), (x - RADIUS, top));
}
