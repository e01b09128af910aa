//! The bottom of the table: inlanes, outlanes, slingshots and flippers.

use crate::Flags;
use crate::table::shapes::{Draft, GUIDE, RAIL, RUBBER, SLINGSHOT};

pub fn lay_out(table: &mut Draft) {
    lanes(table);
    slingshots(table);
    flippers(table);
}

fn lanes(table: &mut Draft) {
    let left_inlane = [(36, 300), (36, 338), (38, 347), (43, 355), (50, 360), (104, 390)];
    let right_inlane = [(206, 390), (260, 360), (267, 355), (272, 347), (274, 338), (274, 300)];
    table.brush(RUBBER).circle(51, (29, 300), 7).circle(75, (281, 300), 7);
    table
        .brush(GUIDE)
        .line(52, (22, 458), (22, 300))
        .chain([53, 156, 157, 158, 54], &left_inlane)
        .line(67, (101, 397), (101, 458))
        .line(76, (288, 300), (288, 458))
        .chain([78, 161, 160, 159, 77], &right_inlane)
        .line(86, (209, 458), (209, 397));
}

fn slingshots(table: &mut Draft) {
    let faces = table.brush(RAIL).flags(Flags::RAIL).score(10);
    faces.line(55, (70, 292), (113, 360)).line(74, (197, 360), (240, 292));
    table
        .brush(SLINGSHOT)
        .chain([57, 59], &[(104, 370), (57, 344), (57, 296)])
        .chain([70, 72], &[(253, 296), (253, 348), (206, 370)]);
    for (id, centre) in [(56, (107, 364)), (58, (64, 296)), (71, (246, 296)), (73, (203, 364))] {
        table.brush(RUBBER).circle(id, centre, 7);
    }
}

/// A flipper is a pivot, then a top, tip and underside at rest, then the same three raised.
fn flippers(table: &mut Draft) {
    table
        .brush(GUIDE)
        .flags(Flags::LEFT_FLIPPER)
        .circle(60, (101, 397), 7)
        .line(61, (104, 390), (142, 411))
        .circle(62, (139, 417), 7)
        .line(63, (136, 423), (98, 403))
        .inactive()
        .line(64, (98, 391), (136, 371))
        .circle(65, (139, 377), 7)
        .line(66, (142, 383), (104, 403));
    table
        .brush(GUIDE)
        .flags(Flags::RIGHT_FLIPPER)
        .circle(79, (209, 397), 7)
        .line(80, (168, 411), (206, 390))
        .circle(81, (171, 417), 7)
        .line(82, (212, 403), (174, 423))
        .inactive()
        .line(83, (174, 371), (212, 391))
        .circle(84, (171, 377), 7)
        .line(85, (206, 403), (168, 383));
}
