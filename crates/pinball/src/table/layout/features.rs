//! What the player aims at: bumpers, banks, the wheel, holes and triggers.

use crate::table::shapes::{BUMPER, Draft, NO_SURFACE, PLASTIC, Point, RUBBER};
use crate::{Flags, Kind, Layers, Table};

const OTHER_BALL_RADIUS: i16 = 12;

pub fn lay_out(table: &mut Draft) {
    bumpers_and_posts(table);
    banks(table);
    wheel(table);
    carousel(table);
    triggers(table);

    table.brush(PLASTIC).flags(Flags::CLAW).score(5000).rounds(Kind::Hole, 108, 9, [(284, 100)]);
    table.brush(PLASTIC).flags(Flags::SPECIAL).score(5000).rounds(Kind::Hole, 148, 8, [(17, 23)]);
    table
        .brush(NO_SURFACE)
        .inactive()
        .magnet(6, (8, 340), (22, 440))
        .magnet(153, (288, 340), (302, 440))
        .magnet(154, (143, 405), (167, 445));
    table.brush(RUBBER).layers(Layers::BOTH).rounds(
        Kind::Ball,
        174,
        OTHER_BALL_RADIUS,
        [(0, 0); 2],
    );
}

fn bumpers_and_posts(table: &mut Draft) {
    let bumpers = [(172, 96), (232, 96), (202, 136)];
    table.brush(BUMPER).flags(Flags::BUMPER).score(100).rounds(Kind::Circle, 48, 16, bumpers);
    for (id, centre) in [(68, (262, 124)), (105, (64, 110)), (106, (140, 118))] {
        table.brush(RUBBER).circle(id, centre, 7);
    }
    table.brush(RUBBER).circle(69, (155, 440), 4);

    // It turns a falling ball away from the gap between the flippers, and lets shots through.
    table.brush(RUBBER).layers(Layers::UPPER).circle(155, (155, Table::LAYER_BORDER), 8);
}

fn banks(table: &mut Draft) {
    for (id, y) in [(90, 224), (93, 204), (96, 184), (99, 164), (102, 144)] {
        let outline = [(302, y), (296, y - 5), (296, y - 15), (302, y - 20)];
        table.brush(PLASTIC).flags(Flags::BUMPER_BANK).score(500).chain(id..id + 3, &outline);
    }
    for (id, x, y) in [(109, 169, 186), (112, 199, 196), (115, 229, 196), (118, 259, 186)] {
        let outline = [(x + 11, y), (x - 11, y), (x, y - 19), (x + 11, y)];
        let flags = Flags::DIAMOND_BANK | Flags::THIN;
        table.brush(PLASTIC).flags(flags).score(1500).chain(id..id + 3, &outline);
    }
}

fn around<const N: usize>(centre: Point, offsets: [Point; N]) -> [Point; N] {
    offsets.map(|(x, y)| (centre.0 + x, centre.1 + y))
}

fn wheel(table: &mut Draft) {
    const HUB: Point = (100, 165);
    let posts = around(HUB, [(-21, 29), (-34, -11), (0, -36), (34, -11), (21, 29)]);
    let holes = around(HUB, [(0, 30), (-29, 9), (-18, -24), (18, -24), (29, 9)]);
    table.brush(RUBBER).rounds(Kind::Circle, 121, 7, posts).circle(134, HUB, 10);
    table.brush(PLASTIC).flags(Flags::LOCK).rounds(Kind::Hole, 129, 8, holes);
}

/// The rotating targets, round a square that stands on its corner.
fn carousel(table: &mut Draft) {
    const CENTRE: Point = (96, 62);
    let targets = around(CENTRE, [(0, -30), (26, -15), (26, 15), (0, 30), (-26, 15), (-26, -15)]);
    let square = around(CENTRE, [(0, -12), (12, 0), (0, 12), (-12, 0), (0, -12)]);
    table.brush(NO_SURFACE).flags(Flags::ROTATING).score(1000).rounds(
        Kind::Trigger,
        135,
        7,
        targets,
    );
    table.brush(RUBBER).score(50).chain(162..=165, &square);
}

fn triggers(table: &mut Draft) {
    let top_lanes = [(170, 48), (200, 48), (230, 48)];
    let side_lanes = [(22, 160), (294, 50), (284, 113)];
    let bottom_lanes = [15, 46, 264, 295].map(|x| (x, 318));
    let ladder = [114, 94, 74, 54].map(|y| (19, y));
    table
        .brush(NO_SURFACE)
        .score(500)
        .rounds(Kind::Trigger, 87, 7, top_lanes)
        .rounds(Kind::Trigger, 126, 7, side_lanes)
        .rounds(Kind::Trigger, 141, 7, bottom_lanes)
        .rounds(Kind::Trigger, 149, 7, ladder);

    let effects = [(58, 222), (158, 148), (214, 218)];
    table.brush(NO_SURFACE).flags(Flags::EFFECT).score(1000).rounds(Kind::Trigger, 145, 7, effects);

    let letters = (85..).step_by(20).zip([272, 264, 259, 256, 256, 259, 264, 272]);
    table.brush(NO_SURFACE).flags(Flags::LETTER).score(100).rounds(Kind::Trigger, 166, 4, letters);
}
