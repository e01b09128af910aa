//! The window's icon: a steel ball on its way to a crescent moon.

use macroquad::miniquad::conf::Icon;
use tiny_skia::{FillRule, Paint, PathBuilder, Pixmap, Transform};

const NIGHT: [u8; 3] = [18, 22, 58];

/// Centre, radius and colour, from back to front, in a square of 64.
const DISCS: [((f32, f32), f32, [u8; 3]); 8] = [
    ((32.0, 32.0), 32.0, [86, 104, 196]),
    ((32.0, 32.0), 30.0, NIGHT),
    ((35.0, 29.0), 21.0, [255, 214, 102]),
    ((26.0, 35.0), 19.0, NIGHT),
    ((16.0, 47.0), 3.0, [255, 120, 70]),
    ((26.0, 37.0), 10.0, [130, 142, 168]),
    ((25.0, 36.0), 8.0, [204, 214, 232]),
    ((23.0, 33.0), 3.0, [255, 255, 255]),
];

pub fn draw() -> Icon {
    Icon { small: pixels(), medium: pixels(), big: pixels() }
}

fn pixels<const BYTES: usize>() -> [u8; BYTES] {
    let side = (BYTES / 4).isqrt() as u32;
    let mut icon = Pixmap::new(side, side).expect("the icon has an area");
    let scale = Transform::from_scale(side as f32 / 64.0, side as f32 / 64.0);
    for ((x, y), radius, [red, green, blue]) in DISCS {
        let mut paint = Paint::default();
        paint.set_color_rgba8(red, green, blue, 255);
        let disc = PathBuilder::from_circle(x, y, radius).expect("the disc has an area");
        icon.fill_path(&disc, &paint, FillRule::Winding, scale, None);
    }
    icon.take_demultiplied().try_into().expect("the icon is square")
}
