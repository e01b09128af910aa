//! The flippers, the plunger and the claw.

use pinball::{RecordId, Side};
use tiny_skia::Transform;

use super::geometry::{BALL_RADIUS, origin, radius};
use crate::picture::colour::*;
use crate::picture::pen::Pen;
use crate::picture::shape::{Area, Point, arc, arc_points, area, line, polar, polygon};

pub const FULL_CHARGE: u8 = pinball::MAX_CHARGE as u8;
pub const LAUNCHER: Area = area(312.0, 250.0, 340.0, 460.0);
/// Where a waiting ball lies.
const PLUNGER_X: f32 = 329.5;

/// The pivot, then the tip at rest and raised.
fn flipper_joints(side: Side) -> [Point; 3] {
    let pivot = if side == Side::Left { 60 } else { 79 };
    [pivot, pivot + 2, pivot + 5].map(|id| origin(RecordId(id)))
}

pub fn flipper_area(side: Side) -> Area {
    let [pivot, tip, _] = flipper_joints(side);
    Area::around((pivot.0.midpoint(tip.0), pivot.1), 36.0)
}

/// Its upper face is where the physics has it. Its bulk hangs below, where balls only drain.
pub fn flipper(pen: &mut Pen, side: Side, lift: f32) {
    const FACE: f32 = -1.8;
    const HEEL: f32 = 6.2;
    const TOE: f32 = 2.8;
    let [pivot, rest, raised] = flipper_joints(side);
    let run = (rest.0 - pivot.0).abs();
    let [low, high] = [rest, raised].map(|tip| (tip.1 - pivot.1).atan2(run).to_degrees());
    let pose = Transform::from_translate(pivot.0, pivot.1)
        .pre_scale((rest.0 - pivot.0).signum(), 1.0)
        .pre_rotate(low + (high - low) * lift);
    let (heel, toe) = ((0.0, FACE + HEEL), (run.hypot(rest.1 - pivot.1) - 0.6, FACE + TOE));
    let bat = |inset: f32| {
        let ends =
            [arc_points(toe, TOE - inset, 0.0, 0.48), arc_points(heel, HEEL - inset, 0.48, 1.0)];
        polygon(&ends.concat())
    };
    let cast = bat(1.0).and_then(|path| path.transform(pose));
    pen.shadow(&cast, 2.5);
    let pen = &mut pen.within(pose);
    pen.fill(&bat(-0.5), NIGHT.alpha(0.8));
    pen.fill(&bat(0.0), downward(FACE, FACE + 2.0 * HEEL, RED.light(0.15), RED.dark(0.4)));
    pen.fill(&bat(1.5), downward(1.0, FACE + 2.0 * HEEL, WHITE, MIST));
    pen.disc(heel, 2.7, STEEL.dark(0.5));
    pen.disc(heel, 2.1, sphere(heel, 2.1, GOLD));
}

/// The spring shortens with the charge, and the arrows up the lane count it.
pub fn plunger(pen: &mut Pen, charge: f32) {
    const COILS: u8 = 10;
    let head = origin(RecordId(7)).1 + BALL_RADIUS + charge;
    let (x, foot) = (PLUNGER_X, LAUNCHER.bottom - 2.0);
    pen.tube(&line(&[(x, head + 2.0), (x, foot)]), 2.6, STEEL.dark(0.2));
    let coil = |turn: u8| {
        let side = if turn.is_multiple_of(2) { -4.6 } else { 4.6 };
        (x + side, head + 4.0 + (foot - head - 4.0) * f32::from(turn) / f32::from(COILS))
    };
    let strain = charge / f32::from(FULL_CHARGE);
    let spring = line(&(0..=COILS).map(coil).collect::<Vec<_>>());
    pen.tube(&spring, 1.4, STEEL.light(0.5).mix(ORANGE, strain));
    let cap = area(x - 6.5, head, x + 6.5, head + 4.0).rounded(1.6);
    pen.fill(&cap, downward(head, head + 4.0, RED.light(0.35), RED.dark(0.3)));

    for step in (0..FULL_CHARGE).map(f32::from) {
        let (x, y) = (325.0, 408.0 - 13.0 * step);
        let arrow = line(&[(x - 6.0, y + 2.5), (x, y - 2.5), (x + 6.0, y + 2.5)]);
        let heat = 2.0 * step / f32::from(FULL_CHARGE);
        let colour = if heat < 1.0 { GREEN.mix(GOLD, heat) } else { GOLD.mix(RED, heat - 1.0) };
        if step < charge {
            pen.halo(&arrow, 9.0, colour);
        }
        pen.stroke(&arrow, 2.2, if step < charge { colour.light(0.3) } else { colour.dark(0.72) });
    }
}

/// Two jaws on an arm from the wall, high enough for a ball to pass beneath.
pub fn claw(pen: &mut Pen, closure: f32, lamp: Colour) {
    let reach = radius(RecordId::CLAW);
    let pen = &mut pen.at(origin(RecordId::CLAW));
    let hinge = (reach + 3.0, 0.0);
    pen.rail(&line(&[hinge, (25.0, 0.0)]), 4.0);
    for side in [1.0, -1.0] {
        let pose = Transform::from_translate(hinge.0, 0.0)
            .pre_scale(1.0, side)
            .pre_rotate(24.0 - 24.0 * closure);
        let pen = &mut pen.within(pose);
        let jaw = [
            (1.5, -1.0),
            (-3.0, -8.6),
            (-13.0, -10.4),
            (-20.0, -4.4),
            (-12.6, -7.0),
            (-5.4, -5.4),
            (-2.0, 1.0),
        ];
        pen.stroke(&polygon(&jaw), 1.4, NIGHT.alpha(0.8));
        pen.fill(&polygon(&jaw), downward(-10.0, 0.0, GOLD.light(0.5), ORANGE.dark(0.2)));
        pen.disc((-4.0, -6.6), 0.9, NAVY);
    }
    pen.glow(hinge, 9.0, lamp.alpha(0.8));
    pen.disc(hinge, 3.9, chrome(hinge, 3.9));
    pen.disc(hinge, 2.7, sphere(hinge, 3.4, lamp));
}

/// The lid on the resting claw's hole, with a dial of the time left.
pub fn claw_lid(pen: &mut Pen, time_left: f32) {
    let (centre, radius) = (origin(RecordId::CLAW), radius(RecordId::CLAW));
    pen.disc(centre, radius - 0.6, sphere(centre, radius + 3.0, STEEL.dark(0.3)));
    pen.stroke(&arc(centre, 3.4, 0.0, time_left), 2.0, RED.light(0.2));
    pen.stroke(&line(&[centre, polar(centre, 3.4, time_left)]), 0.9, WHITE);
}
