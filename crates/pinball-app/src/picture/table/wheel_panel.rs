//! H3: a hatch closes over the full wheel, and a new moon waxes behind it.

use pinball::{RecordId, WheelPanel};

use super::geometry::{WHEEL_RADIUS, origin};
use super::piece::Level;
use crate::frame::Frame;
use crate::picture::colour::*;
use crate::picture::emblems::{MOON, craters, rocket};
use crate::picture::pen::Pen;
use crate::picture::shape::{Area, Point, arc, moon_phase, polar, scatter};
use crate::picture::text::bold;

/// The share of the time in which the hatch closes, and again in which it opens.
const HATCH_TIME: f32 = 0.06;
const CENTRE: Point = (0.0, 0.0);
const BULBS: u8 = 24;
const ORBIT: f32 = 30.0;
const ORBIT_STEPS: f32 = 180.0;

/// The scene is sprites too, because with many balls it runs most of the time.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Layer {
    Hatch(Level),
    Moon(Level),
    Rocket(u8),
    Sign(&'static str),
    Rim(Level),
}

/// From the lowest up. There are none unless the panel is running.
pub fn layers(frame: &Frame) -> Vec<Layer> {
    if !frame.game.wheel_panel.is_running() {
        return Vec::new();
    }
    let time = frame.blend(|game| game.wheel_panel.frame.into()) / f32::from(WheelPanel::FRAMES);
    let closure = time.min(1.0 - time) / HATCH_TIME;
    let mut layers = vec![Layer::Hatch(Level::of(closure)), Layer::Rim(Level::of(time))];
    if closure >= 1.0 {
        layers.extend([
            Layer::Moon(Level::of((time - HATCH_TIME) / (1.0 - 2.0 * HATCH_TIME))),
            Layer::Rocket(((3.0 * time).fract() * ORBIT_STEPS) as u8),
            Layer::Sign(frame.language.pick("NEW MOON", "NEUMOND")),
        ]);
    }
    layers
}

impl Layer {
    pub fn area(self) -> Area {
        let hub = origin(RecordId::HUB);
        match self {
            Self::Hatch(_) | Self::Rim(_) => Area::around(hub, WHEEL_RADIUS + 1.0),
            Self::Moon(_) | Self::Sign(_) => Area::around(hub, 27.0),
            Self::Rocket(step) => {
                Area::around(polar(hub, ORBIT, f32::from(step) / ORBIT_STEPS), 16.0)
            }
        }
    }

    pub fn paint(self, pen: &mut Pen) {
        let pen = &mut pen.at(origin(RecordId::HUB));
        match self {
            Self::Hatch(closure) => hatch(pen, WHEEL_RADIUS * (1.0 - closure.share())),
            Self::Moon(fullness) => {
                let fullness = fullness.share();
                pen.glow(CENTRE, 27.0, MOON.alpha(fullness));
                pen.disc(CENTRE, 20.0, INDIGO.dark(0.2));
                pen.fill(&moon_phase(CENTRE, 20.0, fullness), MOON);
                craters(pen, CENTRE, 20.0, 12);
            }
            Self::Rocket(step) => {
                let turns = f32::from(step) / ORBIT_STEPS;
                rocket(&mut pen.posed(polar(CENTRE, ORBIT, turns), turns + 0.25, 0.3), 30.0);
            }
            Self::Sign(words) => {
                let plate = Area { top: -5.5, bottom: 5.5, ..Area::around(CENTRE, 26.0) };
                pen.fill(&plate.rounded(4.0), NIGHT.alpha(0.8));
                pen.text(words, CENTRE, bold(5.8).centred().within(47.0), GOLD);
            }
            Self::Rim(time) => rim(pen, time.share()),
        }
    }
}

fn hatch(pen: &mut Pen, opening: f32) {
    let sky = NAVY.dark(0.55);
    if opening > 0.0 {
        pen.ring(CENTRE, opening.midpoint(WHEEL_RADIUS), WHEEL_RADIUS - opening, sky);
        pen.ring(CENTRE, opening, 1.2, GOLD);
    } else {
        pen.disc(CENTRE, WHEEL_RADIUS, sky);
    }
    for index in 0..40 {
        let out = 38.0 * scatter(index, 41).sqrt();
        if out > opening {
            pen.disc(polar(CENTRE, out, scatter(index, 42)), 0.5, WHITE.alpha(scatter(index, 43)));
        }
    }
}

/// Its bulbs count the time.
fn rim(pen: &mut Pen, time: f32) {
    let radius = WHEEL_RADIUS - 2.0;
    pen.ring(CENTRE, radius, 4.0, INDIGO);
    pen.stroke(&arc(CENTRE, radius, 0.0, time), 3.2, ORANGE.dark(0.15));
    for place in (0..BULBS).map(|bulb| f32::from(bulb) / f32::from(BULBS)) {
        let colour = if place <= time { GOLD.light(0.7) } else { NAVY };
        pen.disc(polar(CENTRE, radius, place), 1.2, colour);
    }
}
