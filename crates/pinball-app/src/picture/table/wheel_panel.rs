//! H3: a hatch closes over the full wheel, and a new moon waxes behind it.

use pinball::{RecordId, WheelPanel};

use super::geometry::{WHEEL_RADIUS, origin};
use crate::frame::Frame;
use crate::picture::colour::*;
use crate::picture::emblems::{MOON, craters, rocket};
use crate::picture::pen::Pen;
use crate::picture::shape::{Area, arc, moon_phase, polar, scatter};
use crate::picture::sprite::Sprite;
use crate::picture::text::bold;

/// The share of the time in which the hatch closes, and again in which it opens.
const HATCH_TIME: f32 = 0.07;
const CENTRE: (f32, f32) = (0.0, 0.0);
const BULBS: u8 = 20;

/// The scene, if the panel is running. It changes in every picture, so it is never kept.
pub fn wheel_panel(frame: &Frame, scale: f32) -> Option<Sprite> {
    let hub = origin(RecordId::HUB);
    frame.game.wheel_panel.is_running().then(|| {
        let time =
            frame.blend(|game| game.wheel_panel.frame.into()) / f32::from(WheelPanel::FRAMES);
        let words = frame.language.pick("NEW MOON", "NEUMOND");
        Sprite::paint(Area::around(hub, WHEEL_RADIUS + 2.0), scale, |pen| {
            paint(&mut pen.at(hub), time.clamp(0.0, 1.0), words);
        })
    })
}

fn paint(pen: &mut Pen, time: f32, words: &str) {
    let sky = NAVY.dark(0.55);
    let closure = time.min(1.0 - time) / HATCH_TIME;
    if closure < 1.0 {
        let opening = WHEEL_RADIUS * (1.0 - closure);
        pen.ring(CENTRE, opening.midpoint(WHEEL_RADIUS), WHEEL_RADIUS - opening, sky);
        pen.ring(CENTRE, opening, 1.2, GOLD);
    } else {
        pen.disc(CENTRE, WHEEL_RADIUS, sky);
        let size = (2.0 * (closure - 1.0)).min(1.0);
        let waxing = (time - HATCH_TIME) / (1.0 - 2.0 * HATCH_TIME);
        voyage(&mut pen.posed(CENTRE, 0.0, size.max(0.01)), waxing, words);
    }
    pen.ring(CENTRE, WHEEL_RADIUS - 2.0, 4.0, INDIGO);
    pen.stroke(&arc(CENTRE, WHEEL_RADIUS - 2.0, 0.0, time), 3.0, ORANGE.dark(0.15));
    for place in (0..BULBS).map(|bulb| f32::from(bulb) / f32::from(BULBS)) {
        let brightness = (4.0 * place - 16.0 * time).rem_euclid(1.0);
        pen.disc(polar(CENTRE, WHEEL_RADIUS - 2.0, place), 1.2, GOLD.light(0.7).alpha(brightness));
    }
}

fn voyage(pen: &mut Pen, time: f32, words: &str) {
    for index in 0..22 {
        let out = (scatter(index, 41) + 3.0 * time).fract();
        let at = polar(CENTRE, 14.0 + 23.0 * out, scatter(index, 42));
        pen.disc(at, 0.3 + 0.5 * out, WHITE.alpha(out));
    }
    let radius = 15.0 + 7.0 * time;
    pen.disc(CENTRE, radius + 2.0, MOON.alpha(0.18 * time));
    pen.disc(CENTRE, radius, INDIGO.dark(0.2));
    pen.fill(&moon_phase(CENTRE, radius, time), MOON);
    craters(pen, CENTRE, radius, 9);
    let turns = 3.0 * time;
    pen.stroke(&arc(CENTRE, 30.0, turns - 0.25, turns - 0.05), 1.0, GOLD.alpha(0.35));
    rocket(&mut pen.posed(polar(CENTRE, 30.0, turns), turns + 0.25, 0.3), 30.0);
    pen.fill(
        &Area { top: -5.5, bottom: 5.5, ..Area::around(CENTRE, 26.0) }.rounded(4.0),
        NIGHT.alpha(0.8),
    );
    pen.text(words, CENTRE, bold(5.8).centred().within(47.0), GOLD);
}
