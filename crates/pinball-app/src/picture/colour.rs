//! The palette, and the gradients made from it.

use tiny_skia::{
    Color, GradientStop, LinearGradient, RadialGradient, Shader, SpreadMode, Transform,
};

use super::shape::Point;

pub const BLACK: Colour = rgb(0x000000);
pub const WHITE: Colour = rgb(0xffffff);
pub const NIGHT: Colour = rgb(0x070a1e);
pub const NAVY: Colour = rgb(0x161d4a);
pub const INDIGO: Colour = rgb(0x323c86);
pub const MIST: Colour = rgb(0x9aa8dc);
pub const PAPER: Colour = rgb(0xeef1ff);
pub const STEEL: Colour = rgb(0x8792ad);
pub const GOLD: Colour = rgb(0xffc94a);
pub const ORANGE: Colour = rgb(0xff8534);
pub const RED: Colour = rgb(0xe8283c);
pub const PINK: Colour = rgb(0xff5cb0);
pub const VIOLET: Colour = rgb(0x9a6bff);
pub const CYAN: Colour = rgb(0x4fdcff);
pub const GREEN: Colour = rgb(0x5cf0a0);

/// Red, green, blue and opacity, each from 0 to 1.
#[derive(Clone, Copy)]
pub struct Colour([f32; 4]);

pub const fn rgb(hex: u32) -> Colour {
    let [_, red, green, blue] = hex.to_be_bytes();
    Colour([red as f32 / 255.0, green as f32 / 255.0, blue as f32 / 255.0, 1.0])
}

impl Colour {
    pub fn alpha(mut self, opacity: f32) -> Self {
        self.0[3] *= opacity;
        self
    }

    pub fn mix(self, other: Self, share: f32) -> Self {
        Self(std::array::from_fn(|index| self.0[index] + (other.0[index] - self.0[index]) * share))
    }

    pub fn light(self, share: f32) -> Self {
        self.mix(WHITE, share)
    }

    pub fn dark(self, share: f32) -> Self {
        self.mix(NIGHT, share)
    }

    pub fn to_skia(self) -> Color {
        let [red, green, blue, opacity] = self.0.map(|part| part.clamp(0.0, 1.0));
        Color::from_rgba(red, green, blue, opacity).unwrap_or(Color::TRANSPARENT)
    }
}

/// What a shape is painted with.
#[derive(Clone)]
pub struct Ink(pub Shader<'static>);

impl From<Colour> for Ink {
    fn from(colour: Colour) -> Self {
        Self(Shader::SolidColor(colour.to_skia()))
    }
}

impl Ink {
    fn gradient(
        stops: &[(f32, Colour)],
        make: impl FnOnce(Vec<GradientStop>) -> Option<Shader<'static>>,
    ) -> Self {
        let stops = stops.iter().map(|&(at, colour)| GradientStop::new(at, colour.to_skia()));
        Self(make(stops.collect()).unwrap_or(Shader::SolidColor(Color::TRANSPARENT)))
    }
}

pub fn linear(from: Point, to: Point, stops: &[(f32, Colour)]) -> Ink {
    Ink::gradient(stops, |stops| {
        LinearGradient::new(from.into(), to.into(), stops, SpreadMode::Pad, Transform::identity())
    })
}

pub fn downward(top: f32, bottom: f32, upper: Colour, lower: Colour) -> Ink {
    linear((0.0, top), (0.0, bottom), &[(0.0, upper), (1.0, lower)])
}

pub fn radial(centre: Point, radius: f32, stops: &[(f32, Colour)]) -> Ink {
    let centre = centre.into();
    Ink::gradient(stops, |stops| {
        let unmoved = Transform::identity();
        RadialGradient::new(centre, 0.0, centre, radius, stops, SpreadMode::Pad, unmoved)
    })
}

/// A sphere, lit from the upper left like everything on the table.
pub fn sphere((x, y): Point, radius: f32, colour: Colour) -> Ink {
    let stops = [(0.0, colour.light(0.7)), (0.42, colour), (1.0, colour.dark(0.7))];
    radial((x - 0.35 * radius, y - 0.4 * radius), 1.55 * radius, &stops)
}

/// Polished metal across a round part.
pub fn chrome((x, y): Point, radius: f32) -> Ink {
    let stops = [(0.0, WHITE), (0.4, STEEL), (0.6, STEEL.dark(0.6)), (1.0, STEEL.light(0.4))];
    linear((x - 0.6 * radius, y - radius), (x + 0.6 * radius, y + radius), &stops)
}
