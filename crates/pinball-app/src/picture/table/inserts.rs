//! The lamps that are set into the playfield. The backdrop has each of them dark.

use pinball::{Flags, RecordId, TABLE};

use super::fixtures::post;
use super::geometry::{origin, radius};
use crate::picture::colour::*;
use crate::picture::emblems::NAME;
use crate::picture::pen::Pen;
use crate::picture::shape::{Area, Point, Shape, arc, area, circle, line, polygon, star};
use crate::picture::text::bold;

pub const GLOW_RADIUS: f32 = 19.0;
pub const SPECIAL_LAMP: Area = area(9.0, 14.0, 25.0, 30.0);
/// It stands in the middle magnet's field.
const DRAIN_POST: RecordId = RecordId(69);

/// Paints a lens at the origin, and returns the colour for what is printed on it.
fn lens(pen: &mut Pen, shape: &Shape, colour: Colour, lit: bool) -> Colour {
    if lit {
        pen.glow((0.0, 0.0), GLOW_RADIUS, colour.alpha(0.8));
    }
    let (centre, edge) =
        if lit { (colour.light(0.85), colour) } else { (colour.dark(0.6), colour.dark(0.82)) };
    pen.stroke(shape, 2.2, if lit { colour.dark(0.35) } else { NIGHT.alpha(0.8) });
    pen.fill(shape, radial((-0.8, -1.2), 8.0, &[(0.0, centre), (1.0, edge)]));
    pen.stroke(shape, 0.7, if lit { colour.light(0.7) } else { colour.dark(0.35) });
    if lit { colour.dark(0.82) } else { colour.dark(0.25) }
}

fn round_lens(pen: &mut Pen, radius: f32, colour: Colour, lit: bool) -> Colour {
    let print = lens(pen, &circle((0.0, 0.0), radius), colour, lit);
    pen.stroke(&arc((0.0, 0.0), radius - 1.3, 0.78, 0.95), 0.7, WHITE.alpha(0.35));
    print
}

pub fn trigger(pen: &mut Pen, id: RecordId, lit: bool) {
    let pen = &mut pen.at(origin(id));
    let flags = TABLE[id].flags;
    if let Some(index) = RecordId::LETTERS.iter().position(|&letter| letter == id) {
        let print = round_lens(pen, 7.6, GOLD, lit);
        pen.text(&NAME[index..=index], (0.0, 0.0), bold(7.4).centred(), print);
    } else if flags.contains(Flags::ROTATING) {
        let print = round_lens(pen, radius(id) - 0.5, ORANGE, lit);
        pen.ring((0.0, 0.0), 3.4, 0.9, print);
        pen.disc((0.0, 0.0), 1.3, print);
    } else if flags.contains(Flags::EFFECT) {
        let print = round_lens(pen, radius(id), GREEN, lit);
        let bolt = [(1.6, -5.0), (-3.0, 0.9), (-0.4, 0.9), (-1.6, 5.0), (3.0, -0.9), (0.4, -0.9)];
        pen.fill(&polygon(&bolt), print);
    } else if RecordId::TOP_LANES.contains(&id) {
        let print = round_lens(pen, radius(id), CYAN, lit);
        pen.fill(&star((0.0, 0.2), 5, 4.8, 2.0), print);
    } else {
        let print = round_lens(pen, 5.0, VIOLET.light(0.2), lit);
        pen.fill(&star((0.0, 0.0), 4, 3.8, 1.2), print);
    }
}

/// A ring that spreads from a trigger as its countdown runs out.
pub fn flash(pen: &mut Pen, id: RecordId, strength: f32) {
    pen.glow(origin(id), 15.0, WHITE.alpha(0.85 * strength));
    pen.ring(origin(id), 17.0 - 9.0 * strength, 1.3, WHITE.alpha(0.2 + 0.7 * strength));
}

/// They stand in front of the bank that raises the value.
pub fn bumper_value_place(step: usize) -> Point {
    (origin(RecordId::BUMPER_BANK[0]).0 - 17.0, 212.0 - 18.0 * step as f32)
}

pub fn bumper_value(pen: &mut Pen, step: usize, lit: bool) {
    let pen = &mut pen.at(bumper_value_place(step));
    let print = lens(pen, &area(-7.5, -5.0, 7.5, 5.0).rounded(4.0), PINK, lit);
    pen.text(&format!("{}K", step + 2), (0.0, 0.0), bold(5.6).centred(), print);
}

pub fn special_lamp(pen: &mut Pen) {
    let centre = SPECIAL_LAMP.centre();
    let pen = &mut pen.at(centre);
    let plate = Area::around((0.0, 0.0), SPECIAL_LAMP.width() / 2.0).rounded(2.0);
    let print = lens(pen, &plate, GOLD, true);
    pen.fill(&star((0.0, 0.4), 5, 6.4, 2.6), print.mix(RED, 0.7));
}

pub fn magnet_field(id: RecordId) -> Area {
    let bounds = TABLE[id].bounds;
    area(bounds.left.into(), bounds.top.into(), bounds.right.into(), bounds.bottom.into())
}

/// A horseshoe, under arrows that show where it throws the ball.
pub fn magnet(pen: &mut Pen, id: RecordId, on: bool) {
    let field = magnet_field(id);
    let x = field.centre().0;
    let y = field.bottom - if id == RecordId::MIDDLE_MAGNET { 19.0 } else { 14.0 };
    if on {
        pen.halo(&field.inset(3.0).rounded(4.0), 14.0, CYAN.alpha(0.6));
        let beam = downward(field.top, field.bottom, CYAN.alpha(0.15), CYAN.alpha(0.55));
        pen.fill(&field.rounded(6.0), beam);
        if id == RecordId::MIDDLE_MAGNET {
            post(pen, DRAIN_POST);
        }
    }
    let arrows = (1_u8..).map(|row| y - 2.0 - 10.0 * f32::from(row));
    for y in arrows.take_while(|&y| y > field.top + 2.0) {
        let arrow = line(&[(x - 4.0, y + 2.0), (x, y - 2.0), (x + 4.0, y + 2.0)]);
        pen.stroke(&arrow, 1.5, if on { WHITE } else { NIGHT.alpha(0.4) });
    }
    let (iron, poles) = if on { (RED.light(0.1), WHITE) } else { (RED.dark(0.45), STEEL) };
    pen.stroke(&arc((x, y), 3.8, 0.25, 0.75), 3.0, iron);
    for x in [x - 3.8, x + 3.8] {
        pen.fill(&area(x - 1.5, y - 4.0, x + 1.5, y).rounded(0.0), iron);
        pen.fill(&area(x - 1.5, y - 6.4, x + 1.5, y - 3.8).rounded(0.0), poles);
    }
}
