//! What stands on the playfield and never moves: walls, guides, slingshots and posts.

use pinball::RecordId;

use super::geometry::{BALL_RADIUS, behind, end, middle, origin, radius};
use crate::picture::PLAYFIELD;
use crate::picture::colour::*;
use crate::picture::emblems::{MOON, rocket};
use crate::picture::pen::Pen;
use crate::picture::shape::{Point, Shape, area, between, circle, line, polygon, softened, star};

const RAIL_WIDTH: f32 = 3.2;
/// The middle of a rail whose face is a ball's radius behind its record.
const RAIL_DEPTH: f32 = BALL_RADIUS + 1.0;
/// Rubber gives a little, so it is drawn this much fuller than the physics has it.
const GIVE: f32 = 1.7;
const BELOW: f32 = PLAYFIELD.bottom + 8.0;

pub fn paint(pen: &mut Pen) {
    let drain = area(0.0, 428.0, 310.0, PLAYFIELD.bottom);
    pen.fill(&drain.rounded(0.0), downward(drain.top, 458.0, BLACK.alpha(0.0), BLACK));
    deflectors(pen);
    launcher_lane(pen);
    aprons(pen);
    slingshot(pen, [58, 56], 59);
    slingshot(pen, [71, 73], 70);
    for top in [28, 32, 36, 40, 44] {
        divider(pen, origin(RecordId(top)), origin(RecordId(top + 2)));
    }
    for id in [68, 69, 105, 106, 155, 51, 75, 121, 122, 123, 124, 125].map(RecordId) {
        post(pen, id);
    }
    post(pen, RecordId::HUB);
    square(pen);
    cabinet(pen);
}

pub fn post(pen: &mut Pen, id: RecordId) {
    let (at, radius) = (origin(id), (radius(id) - BALL_RADIUS).max(0.0) + GIVE);
    pen.disc(at, radius + 2.2, NIGHT.alpha(0.55));
    pen.ring(at, radius + 2.2, 0.5, MIST.alpha(0.5));
    pen.glow((at.0 + 1.4, at.1 + 2.0), radius + 3.0, BLACK.alpha(0.8));
    pen.disc(at, radius, sphere(at, radius, RED.light(0.15)));
    screw(pen, at, 0.55 * radius);
}

fn screw(pen: &mut Pen, at: Point, radius: f32) {
    pen.disc(at, radius + 0.35, NIGHT.alpha(0.6));
    pen.disc(at, radius, sphere(at, radius, STEEL.light(0.5)));
}

fn divider(pen: &mut Pen, top: Point, bottom: Point) {
    let bar = line(&[top, bottom]);
    pen.halo(&bar, 13.0, CYAN.alpha(0.5));
    pen.rail(&bar, RAIL_WIDTH + 0.4);
    screw(pen, top, 2.2);
    screw(pen, bottom, 2.2);
}

fn plastic(pen: &mut Pen, shape: &Shape, upper: Colour, lower: Colour) {
    let Some(bounds) = shape.as_ref().map(tiny_skia::Path::bounds) else { return };
    let stops = [(0.0, upper.light(0.25)), (0.3, upper), (1.0, lower)];
    let (from, to) = ((bounds.left(), bounds.top()), (bounds.left() + 12.0, bounds.bottom()));
    pen.fill(shape, linear(from, to, &stops));
}

fn deflectors(pen: &mut Pen) {
    let (left, right) = (behind([107, 25], RAIL_DEPTH), behind([26, 27], RAIL_DEPTH));
    for corners in [&left, &right] {
        pen.shadow(&line(corners), RAIL_WIDTH);
        plastic(pen, &polygon(corners), rgb(0x2c8de0), INDIGO.dark(0.3));
        pen.tube(&line(corners), RAIL_WIDTH, STEEL.light(0.2));
        let centre = between(corners[1], between(corners[0], corners[2], 0.5), 0.6);
        pen.fill(&star(centre, 4, 5.0, 1.4), PAPER);
    }
    pen.tube(&line(&left[..2]), RAIL_WIDTH + 0.6, ORANGE);
    screw(pen, left[1], 2.0);
    screw(pen, right[1], 2.0);
}

fn launcher_lane(pen: &mut Pen) {
    let top = origin(RecordId(9));
    let lane = area(top.0, top.1 - 40.0, PLAYFIELD.right, BELOW).rounded(0.0);
    pen.fill(&lane, downward(top.1 - 40.0, top.1 + 50.0, NIGHT.alpha(0.0), NAVY.dark(0.5)));
    let stop = origin(RecordId(7)).1 + BALL_RADIUS;
    pen.fill(&area(top.0, stop, PLAYFIELD.right, BELOW).rounded(0.0), BLACK.alpha(0.7));
    pen.tube(&line(&[(top.0, stop + 0.8), (PLAYFIELD.right, stop + 0.8)]), 1.6, STEEL);
    let gate = behind([10], BALL_RADIUS + 0.5);
    pen.shadow(&line(&gate), 1.0);
    pen.tube(&line(&gate), 1.7, GOLD);
    pen.rail(&line(&[top, (top.0, BELOW)]), 2.0 * (radius(RecordId(9)) - BALL_RADIUS) + 0.6);
    screw(pen, top, 2.6);
}

/// The islands between the outlanes and the drain, whose upper edges are the inlanes.
fn aprons(pen: &mut Pen) {
    let left = behind([53, 156, 157, 158, 54], RAIL_DEPTH);
    let mut right = behind([78, 161, 160, 159, 77], RAIL_DEPTH);
    right.reverse();
    for (guide, wall) in [(left, 67), (right, 86)] {
        let (outer, inner) = (guide[0].0, behind([wall], RAIL_DEPTH)[0].0);
        let mut corners = softened(&guide);
        let last = corners.len() - 1;
        let (from, to) = (corners[last - 1], corners[last]);
        corners[last] = between(from, to, (inner - from.0) / (to.0 - from.0));
        corners.extend([(inner, BELOW), (outer, BELOW)]);
        let island = polygon(&corners);
        pen.shadow(&island, RAIL_WIDTH);
        plastic(pen, &island, INDIGO, NAVY.dark(0.5));
        for (drop, colour) in [(9.0, GOLD), (14.0, ORANGE), (19.0, PINK)] {
            let on_slope = |x: f32| (x, between(from, to, (x - from.0) / (to.0 - from.0)).1 + drop);
            pen.stroke(&line(&[on_slope(outer), on_slope(inner)]), 2.6, colour.alpha(0.9));
        }
        pen.tube(&island, RAIL_WIDTH, STEEL.light(0.2));
        badge(pen, (outer.midpoint(inner), 428.0));
    }
}

/// A mission patch.
fn badge(pen: &mut Pen, (x, y): Point) {
    pen.disc((x, y), 19.0, downward(y - 19.0, y + 19.0, NIGHT, rgb(0x3a1f78)));
    pen.ring((x, y), 19.0, 1.8, chrome((x, y), 19.0));
    pen.ring((x, y), 16.6, 0.5, GOLD.alpha(0.7));
    let inward = if x < PLAYFIELD.centre().0 { 1.0 } else { -1.0 };
    let moon = (x + 7.0 * inward, y - 7.0);
    pen.disc(moon, 5.2, sphere(moon, 6.5, MOON));
    rocket(&mut pen.posed((x - 2.5 * inward, y + 1.5), 0.11 * inward, 0.3), 26.0);
    for (dx, dy) in [(-8.0, -8.0), (8.0, 7.0)] {
        pen.fill(&star((x + dx * inward, y + dy), 4, 2.6, 0.7), PAPER);
    }
}

/// A rubber band round two posts and the lower end of an upright line.
fn slingshot(pen: &mut Pen, posts: [u16; 2], back: u16) {
    let [top, tip] = posts.map(|id| origin(RecordId(id)));
    let heel = (top.0, origin(RecordId(back)).1.max(end(RecordId(back)).1) - 4.0);
    let band = polygon(&[top, tip, heel]);
    pen.shadow(&band, 4.0);
    plastic(pen, &band, ORANGE, rgb(0xb01e64));
    let centre = between(heel, between(top, tip, 0.5), 0.5);
    pen.fill(&star(centre, 5, 7.0, 2.9), GOLD.light(0.6));
    pen.fill(&star(between(centre, top, 0.42), 4, 2.6, 0.8), PAPER);
    pen.fill(&star(between(centre, tip, 0.42), 4, 2.6, 0.8), PAPER);
    pen.tube(&band, 3.8, PAPER);
    for corner in [top, tip, heel] {
        pen.fill(&circle(corner, 3.0), sphere(corner, 3.0, RED));
        screw(pen, corner, 1.4);
    }
}

fn square(pen: &mut Pen) {
    let sides = [162, 163, 164, 165].map(RecordId);
    let centre = middle(&sides);
    let body = polygon(&sides.map(|id| between(centre, origin(id), 0.42)));
    pen.shadow(&body, 2.0);
    pen.fill(&body, sphere(centre, 5.0, GOLD));
    pen.tube(&body, 1.8, GOLD);
}

fn cabinet(pen: &mut Pen) {
    let mut wall = behind([4].into_iter().chain(11..=22).chain([1, 23, 24, 3]), RAIL_DEPTH);
    let last = wall.len() - 1;
    (wall[0].1, wall[last].1) = (BELOW, BELOW);
    let mut wall = softened(&softened(&wall));
    let rail = line(&wall);
    pen.halo(&rail, 22.0, BLACK.alpha(0.7));
    let (left, right) = (-8.0, PLAYFIELD.right + 8.0);
    wall.extend([(left, BELOW), (left, left), (right, left), (right, BELOW)]);
    pen.fill(&polygon(&wall), linear((340.0, 0.0), (300.0, 40.0), &[(0.0, NAVY), (1.0, INDIGO)]));
    pen.tube(&rail, RAIL_WIDTH + 1.0, STEEL.light(0.2));
    for (at, size) in [((322.0, 17.0), 8.0), ((303.0, 8.0), 3.6), ((332.0, 36.0), 3.6)] {
        pen.fill(&star(at, 5, size, 0.42 * size), sphere(at, size, GOLD));
    }
}
