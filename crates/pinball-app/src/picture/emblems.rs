//! Small pictures that the table, the panel and the cards share.

use tiny_skia::PathBuilder;

use super::colour::*;
use super::pen::Pen;
use super::shape::{Area, Point, Shape, arc, area, polar, polygon, scatter, star};
use super::text::bold;

pub const NAME: &str = "MOONSHOT";
pub const MOON: Colour = rgb(0xf4e9c6);

pub fn starfield(pen: &mut Pen, sky: Area, count: u32) {
    for index in 0..count {
        let x = sky.left + scatter(index, 1) * sky.width();
        let at = (x, sky.top + scatter(index, 2) * sky.height());
        let brightness = scatter(index, 3).powi(3);
        let tint = [WHITE, CYAN, GOLD, WHITE][index as usize % 4].light(0.6);
        pen.disc(at, 0.35 + 0.45 * brightness, tint.alpha(0.3 + 0.6 * brightness));
        if brightness > 0.88 {
            pen.glow(at, 4.0, tint.alpha(0.25));
            pen.fill(&star(at, 4, 3.6, 0.5), tint.alpha(0.8));
        }
    }
}

pub fn steel_ball(pen: &mut Pen, centre: Point, radius: f32) {
    let mut pen = pen.posed(centre, 0.0, radius);
    // The outline keeps it visible over the moon and the rocket.
    pen.disc((0.0, 0.0), 1.17, NIGHT);
    // It mirrors a bright sky, a dark horizon and the playfield.
    let mirrored = [
        (0.0, 0xffffff),
        (0.3, 0xf0f5ff),
        (0.5, 0xb4c1dc),
        (0.66, 0x4a5478),
        (0.82, 0x9aa9d2),
        (1.0, 0xe2ecff),
    ];
    pen.disc(
        (0.0, 0.0),
        0.98,
        radial((-0.3, -0.5), 1.6, &mirrored.map(|(at, hex)| (at, rgb(hex)))),
    );
    let edge = [(0.7, NAVY.alpha(0.0)), (1.0, NAVY.alpha(0.4))];
    pen.disc((0.0, 0.0), 0.98, radial((0.0, 0.0), 1.0, &edge));
    pen.disc((-0.34, -0.44), 0.22, WHITE);
}

/// A pointed shape, alike on both sides of x = 0, from its tip to a flat end.
fn spindle(tip: f32, belly: Point, end: Point) -> Shape {
    let mut path = PathBuilder::new();
    path.move_to(0.0, tip);
    path.quad_to(belly.0, belly.1, end.0, end.1);
    path.line_to(-end.0, end.1);
    path.quad_to(-belly.0, belly.1, 0.0, tip);
    path.close();
    path.finish()
}

/// It points up from the origin: nose at y = -30, nozzle at 20, and then `flame` of fire.
pub fn rocket(pen: &mut Pen, flame: f32) {
    let round = |colour: Colour| {
        linear(
            (-9.0, 0.0),
            (9.0, 0.0),
            &[(0.0, colour.dark(0.2)), (0.3, colour), (1.0, colour.dark(0.55))],
        )
    };
    let fire = |colour: Colour| downward(26.0, 20.0 + flame, colour, colour.alpha(0.15));
    pen.fill(&spindle(20.0 + flame, (11.0, 28.0), (4.0, 19.0)), fire(ORANGE));
    pen.fill(&spindle(20.0 + 0.6 * flame, (6.0, 25.0), (2.5, 19.0)), fire(GOLD.light(0.6)));
    for (side, shade) in [(-1.0, 0.05), (1.0, 0.35)] {
        let fin = [(7.0, 1.0), (15.0, 12.0), (16.0, 25.0), (11.0, 18.0), (5.0, 15.0)];
        pen.fill(&polygon(&fin.map(|(x, y)| (side * x, y))), RED.dark(shade));
    }
    pen.fill(&area(-4.5, 15.0, 4.5, 20.5).rounded(1.0), round(STEEL));
    pen.fill(&spindle(-30.0, (14.0, -12.0), (6.0, 17.0)), round(PAPER));
    pen.fill(&spindle(-30.0, (4.2, -24.6), (6.4, -18.2)), round(RED));
    pen.fill(&area(-0.9, 6.0, 0.9, 23.0).rounded(0.9), RED.dark(0.15));
    pen.disc((0.0, -7.0), 4.6, STEEL.dark(0.4));
    pen.disc((0.0, -7.0), 3.4, sphere((0.0, -7.0), 3.4, CYAN.dark(0.2)));
}

pub fn craters(pen: &mut Pen, centre: Point, radius: f32, count: u32) {
    for index in 0..count {
        let size = radius * (0.035 + 0.13 * scatter(index, 7).powi(3));
        let out = (0.95 * radius - size) * scatter(index, 8).sqrt();
        let at = polar(centre, out, index as f32 * 0.382);
        pen.disc(at, size, NAVY.alpha(0.2));
        pen.stroke(&arc(at, size, 0.18, 0.58), 0.22 * size, WHITE.alpha(0.2));
    }
}

/// X11
pub fn crazy_tag(pen: &mut Pen, (x, y): Point) {
    pen.fill(&area(x - 21.0, y - 6.5, x + 21.0, y + 6.5).rounded(4.0), RED);
    pen.text("CRAZY", (x, y), bold(7.0).centred(), WHITE);
}

/// Whatever has this under it can be pressed.
pub fn button_plate(pen: &mut Pen, area: Area, colour: Colour) {
    let shape = area.inset(0.6).rounded(8.0);
    pen.fill(
        &shape,
        downward(area.top, area.bottom, INDIGO.mix(colour, 0.2), NAVY.mix(colour, 0.06)),
    );
    pen.stroke(&shape, 1.1, colour.alpha(0.75));
}

/// A dark window with a fine edge, gold if it is the chosen one.
pub fn tile(pen: &mut Pen, area: Area, chosen: bool) {
    let shape = area.inset(0.5).rounded(6.0);
    let (upper, edge) =
        if chosen { (INDIGO, GOLD) } else { (NIGHT.alpha(0.8), INDIGO.alpha(0.85)) };
    pen.fill(&shape, downward(area.top, area.bottom, upper, NAVY.dark(0.25).alpha(0.9)));
    pen.stroke(&shape, 1.0, edge);
}
