//! What is painted flat on the playfield, and means nothing to a ball.

use pinball::RecordId;
use tiny_skia::Transform;

use super::geometry::{WHEEL_RADIUS, middle, origin};
use crate::picture::PLAYFIELD;
use crate::picture::colour::*;
use crate::picture::emblems::{craters, rocket, starfield};
use crate::picture::pen::Pen;
use crate::picture::shape::{arc, area, circle, line, polar, scatter};

/// Halfway between the flippers.
const AXIS: f32 = 155.0;

pub fn paint(pen: &mut Pen) {
    sky(pen);
    earth(pen);
    orbits(pen);
    moon(pen);
    satellite(pen);
    pen.glow((AXIS, 356.0), 38.0, ORANGE.alpha(0.4));
    rocket(&mut pen.posed((AXIS, 316.0), 0.0, 1.05), 44.0);
    pen.glow((AXIS, 308.0), 52.0, rgb(0x45217c).alpha(0.5));
    // Varnish, so that the painting stays behind the balls and the lamps.
    pen.fill(&PLAYFIELD.rounded(0.0), NAVY.alpha(0.14));
}

fn sky(pen: &mut Pen) {
    let dusk =
        [(0.0, 0x0a0f33), (0.35, 0x191a5c), (0.62, 0x3a1f78), (0.8, 0x8a2f86), (0.9, 0xe8706a)];
    let dusk = dusk.map(|(at, hex)| (at, rgb(hex)));
    pen.fill(&PLAYFIELD.rounded(0.0), linear((0.0, 0.0), (0.0, PLAYFIELD.bottom), &dusk));
    for index in 0..46 {
        let along = scatter(index, 11);
        let at = (320.0 - 300.0 * along, 30.0 + 200.0 * along + 90.0 * (scatter(index, 12) - 0.5));
        let tint = [VIOLET, rgb(0x2a7bff), PINK, CYAN][index as usize % 4];
        pen.glow(at, 22.0 + 42.0 * scatter(index, 13), tint.alpha(0.085));
    }
    starfield(pen, area(0.0, 0.0, PLAYFIELD.right, 385.0), 380);
    for (head, tail) in [((262.0, 66.0), (290.0, 38.0)), ((92.0, 238.0), (128.0, 220.0))] {
        let fade = linear(head, tail, &[(0.0, WHITE.alpha(0.7)), (1.0, CYAN.alpha(0.0))]);
        pen.stroke(&line(&[head, tail]), 1.1, fade);
        pen.glow(head, 4.0, CYAN.light(0.5).alpha(0.6));
    }
}

fn earth(pen: &mut Pen) {
    const RADIUS: f32 = 250.0;
    let centre = (AXIS, 388.0 + RADIUS);
    let air =
        [(0.86, CYAN.light(0.5).alpha(0.8)), (0.89, CYAN.alpha(0.25)), (1.0, CYAN.alpha(0.0))];
    pen.disc(centre, RADIUS + 40.0, radial(centre, RADIUS + 40.0, &air));
    let sea = [(0.7, NIGHT), (0.86, rgb(0x0d2766)), (0.97, rgb(0x1d62bd)), (1.0, rgb(0x6cc8f5))];
    pen.disc(centre, RADIUS, radial(centre, RADIUS, &sea));
    for index in 0..44 {
        let (from, depth) = (0.2 * scatter(index, 21) - 0.11, 6.0 + 44.0 * scatter(index, 22));
        let cloud = arc(centre, RADIUS - depth, from, from + 0.006 + 0.016 * scatter(index, 23));
        pen.stroke(&cloud, 1.2 + depth / 14.0, WHITE.alpha(0.24 - depth / 260.0));
    }
}

fn orbits(pen: &mut Pen) {
    let letters = RecordId::LETTERS.map(origin);
    pen.stroke(&line(&letters), 21.0, GOLD.alpha(0.4));
    pen.stroke(&line(&letters), 19.4, NAVY.dark(0.3));

    let bumpers = middle(&[48, 49, 50].map(RecordId));
    pen.glow(bumpers, 62.0, rgb(0x2a7bff).alpha(0.25));
    pen.ring(bumpers, 32.0, 0.7, CYAN.alpha(0.3));
    for dot in 0..64_u8 {
        pen.disc(polar(origin(RecordId::HUB), 50.0, f32::from(dot) / 64.0), 0.6, MIST.alpha(0.6));
    }
    // The launched ball's way round the arch.
    for step in 0..6_u8 {
        let turns = 0.035 + 0.027 * f32::from(step);
        let mut pen = pen.posed(polar((242.0, 100.0), 84.0, turns), turns - 0.25, 1.0);
        let chevron = line(&[(-3.5, 2.0), (0.0, -1.5), (3.5, 2.0)]);
        pen.stroke(&chevron, 1.4, CYAN.alpha(0.18 + 0.07 * f32::from(step)));
    }
}

/// The wheel.
fn moon(pen: &mut Pen) {
    let hub = origin(RecordId::HUB);
    pen.glow(hub, 78.0, MIST.alpha(0.6));
    let stops = [(0.0, rgb(0xd9d8e4)), (0.5, rgb(0x9a9cbe)), (1.0, rgb(0x3c3f78))];
    pen.disc(hub, WHEEL_RADIUS, radial((hub.0 - 16.0, hub.1 - 18.0), 70.0, &stops));
    for index in 0..7 {
        let sea = polar(hub, 12.0 + 13.0 * scatter(index, 31), scatter(index, 32));
        pen.glow(sea, 16.0, INDIGO.alpha(0.24));
    }
    craters(pen, hub, WHEEL_RADIUS, 46);
    pen.stroke(&arc(hub, WHEEL_RADIUS - 0.4, 0.66, 1.08), 0.8, WHITE.alpha(0.55));
}

/// The wings of the square between the rotating targets, and the targets' orbit.
fn satellite(pen: &mut Pen) {
    let centre = middle(&RecordId::ROTATING_TARGETS);
    pen.disc(centre, 30.0, NIGHT.alpha(0.3));
    pen.stroke(&circle(centre, 30.0), 1.0, ORANGE.alpha(0.55));
    let mut pen = pen.within(Transform::from_translate(centre.0, centre.1).pre_rotate(-45.0));
    pen.stroke(&line(&[(-9.0, 0.0), (9.0, 0.0)]), 1.0, MIST);
    for left in [-20.0, -15.7, -11.4, 7.8, 12.1, 16.4] {
        let cell = area(left, -4.0, left + 3.6, 4.0).rounded(0.5);
        pen.fill(&cell, downward(-4.0, 4.0, rgb(0x5aa2ff), rgb(0x2446b8)));
    }
}
