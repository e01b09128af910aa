//! Bumpers, the two banks and the holes. The backdrop has each idle, dropped or empty.

use pinball::RecordId;
use tiny_skia::Transform;

use super::geometry::{BALL_RADIUS, end, middle, origin, radius};
use crate::picture::colour::*;
use crate::picture::pen::Pen;
use crate::picture::shape::{Area, Point, arc, area, between, circle, line, polar, polygon};

pub const BUMPERS: [RecordId; 3] = [RecordId(48), RecordId(49), RecordId(50)];
pub const GROUP_LINES: usize = 3;

/// A ringed planet. The ball rolls onto its flat skirt, and meets the globe.
pub fn bumper(pen: &mut Pen, id: RecordId, flash: f32) {
    let colour = [ORANGE, rgb(0x2fb8e8), PINK][usize::from(id.0) % BUMPERS.len()];
    let (skirt, globe) = (radius(id), radius(id) - BALL_RADIUS + 0.6);
    let (pen, centre) = (&mut pen.at(origin(id)), (0.0, 0.0));
    pen.glow(centre, skirt + 9.0 + 9.0 * flash, colour.light(0.4 * flash).alpha(0.5 + 0.5 * flash));
    pen.disc(centre, skirt, colour.dark(0.78 - 0.7 * flash));
    pen.ring(centre, skirt - 0.4, 1.3, chrome(centre, skirt));
    for bulb in 0..12_u8 {
        let at = polar(centre, skirt - 2.9, f32::from(bulb) / 12.0);
        pen.disc(at, 0.8 + 0.4 * flash, colour.light(0.35 + 0.65 * flash));
    }
    pen.glow((2.0, 3.0), globe + 4.0, BLACK.alpha(1.0 - flash));
    pen.disc(centre, globe, sphere(centre, globe, colour.light(0.75 * flash)));
    let mut tilted = pen.within(Transform::from_rotate(-22.0).pre_scale(1.0, 0.3));
    for (y, width) in [(-17.0, 0.8), (-5.0, 0.96), (13.0, 0.84)] {
        let band = arc((0.0, y), globe * width - 1.0, 0.27, 0.73);
        tilted.stroke(&band, 3.0, colour.dark(0.5).alpha(0.3));
    }
    tilted.stroke(&arc(centre, globe + 3.0, 0.15, 0.85), 3.0, colour.light(0.75));
}

fn group(bank: &[RecordId], index: usize) -> &[RecordId] {
    &bank[GROUP_LINES * index..][..GROUP_LINES]
}

pub fn drop_target_area(index: usize) -> Area {
    let lines = group(&RecordId::BUMPER_BANK, index);
    let (face, wall) = (origin(lines[1]).0 + BALL_RADIUS, origin(lines[0]).0 + BALL_RADIUS);
    area(face - 1.0, end(lines[2]).1 + 2.0, wall, origin(lines[0]).1 - 2.0)
}

pub fn drop_target(pen: &mut Pen, index: usize, standing: bool) {
    let slot = drop_target_area(index);
    let shape = slot.rounded(2.0);
    if !standing {
        pen.fill(&shape, BLACK.alpha(0.75));
        return pen.stroke(&shape, 0.6, PINK.dark(0.55));
    }
    pen.halo(&shape, 6.0, PINK.alpha(0.6));
    let stops = [(0.0, PINK.light(0.7)), (0.35, PINK), (1.0, PINK.dark(0.5))];
    pen.fill(&shape, linear((slot.left, 0.0), (slot.right, 0.0), &stops));
    pen.disc(slot.centre(), 1.5, WHITE);
}

pub fn diamond_centre(index: usize) -> Point {
    middle(group(&RecordId::DIAMOND_BANK, index))
}

/// A cut stone on a flat socket, which marks where a ball's centre turns back.
pub fn diamond(pen: &mut Pen, index: usize, standing: bool) {
    let centre = diamond_centre(index);
    let lines = group(&RecordId::DIAMOND_BANK, index);
    let corners = |size| [0, 1, 2].map(|line| between(centre, origin(lines[line]), size));
    if !standing {
        pen.fill(&polygon(&corners(0.95)), NIGHT.alpha(0.55));
        return pen.stroke(&polygon(&corners(0.95)), 0.7, CYAN.alpha(0.4));
    }
    pen.glow(centre, 17.0, CYAN.alpha(0.45));
    let (outer, table) = (corners(0.72), corners(0.3));
    pen.shadow(&polygon(&outer), 0.5);
    let facets = [rgb(0x1668c8), CYAN.light(0.55), rgb(0x27a9ee)];
    for (side, colour) in facets.into_iter().enumerate() {
        pen.fill(&polygon(&[outer[side], outer[(side + 1) % 3], centre]), colour);
    }
    pen.fill(&polygon(&table), CYAN.light(0.8));
    pen.stroke(&polygon(&outer), 0.6, WHITE.alpha(0.8));
}

pub fn hole(pen: &mut Pen, id: RecordId) {
    let ((x, y), radius) = (origin(id), radius(id));
    let depth = [(0.0, BLACK), (0.62, NIGHT), (1.0, INDIGO)];
    pen.disc((x, y), radius, radial((x - 1.2, y - 1.6), radius + 1.5, &depth));
    pen.ring((x, y), radius, 1.4, chrome((x, y), radius));
}

pub fn lit_rim(pen: &mut Pen, id: RecordId, colour: Colour) {
    let rim = circle(origin(id), radius(id));
    pen.halo(&rim, 9.0, colour);
    pen.stroke(&rim, 1.6, colour.light(0.4));
}

/// A golden lid, with a flag planted in it.
pub fn filled_lock(pen: &mut Pen, id: RecordId) {
    let (pen, radius) = (&mut pen.at(origin(id)), radius(id));
    pen.glow((0.0, 0.0), radius + 8.0, GOLD.alpha(0.8));
    pen.disc((0.0, 0.0), radius - 0.4, sphere((0.0, 0.0), radius + 3.0, GOLD));
    pen.ring((0.0, 0.0), radius, 1.2, GOLD.dark(0.45));
    pen.fill(&polygon(&[(-2.0, -5.2), (5.0, -2.6), (-2.0, 0.2)]), RED);
    pen.stroke(&line(&[(-2.0, -5.0), (-2.0, 4.6)]), 1.1, NAVY);
}

pub fn shutter(pen: &mut Pen, id: RecordId) {
    let (centre, radius) = (origin(id), radius(id) - 0.6);
    pen.disc(centre, radius, sphere(centre, radius + 3.0, STEEL));
    for turns in (0..6_u8).map(|blade| f32::from(blade) / 6.0) {
        let seam = [polar(centre, 1.2, turns), polar(centre, radius, turns + 0.2)];
        pen.stroke(&line(&seam), 0.7, NIGHT.alpha(0.8));
    }
}
