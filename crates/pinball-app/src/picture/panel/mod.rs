//! All around the table: its backdrop, and which readouts a frame puts on it.

mod hint;
mod pad;
mod readout;

use pinball::Mode;
use tiny_skia::Transform;

use super::colour::*;
use super::emblems::{MOON, NAME, craters, rocket, starfield};
use super::pen::Pen;
use super::shape::{Area, arc, line};
use super::text::{CAPTION, bold};
use super::{Layout, PLAYFIELD, WIDE};
use crate::frame::Frame;
use hint::Hint;
pub use pad::Pad;
pub use readout::Readout;

const AREA: Area = Area { left: PLAYFIELD.right, ..WIDE };

pub fn paint_backdrop(pen: &mut Pen, layout: Layout) {
    if layout != Layout::Upright {
        paint_panel(pen);
    }
    for margin in layout.margins() {
        pen.fill(&margin.rounded(0.0), rgb(0x0a0d28));
    }
}

fn paint_panel(pen: &mut Pen) {
    let stops = [(0.0, rgb(0x1c1a58)), (0.25, rgb(0x10143c)), (1.0, rgb(0x0a0d28))];
    let behind = Area { right: AREA.right + 4.0, bottom: AREA.bottom + 4.0, ..AREA };
    pen.fill(&behind.rounded(0.0), linear((0.0, 0.0), (0.0, AREA.bottom), &stops));
    pen.glow((430.0, 30.0), 86.0, VIOLET.alpha(0.22));
    pen.glow((570.0, 50.0), 90.0, PINK.alpha(0.16));
    starfield(pen, Area { bottom: 68.0, ..AREA.inset(6.0) }, 70);
    logo(pen);
    let seam = Area { right: AREA.left + 9.0, ..behind }.rounded(0.0);
    let shade = [(0.0, BLACK), (1.0, BLACK.alpha(0.0))];
    pen.fill(&seam, linear((AREA.left + 1.0, 0.0), (AREA.left + 9.0, 0.0), &shade));
}

fn logo(pen: &mut Pen) {
    let (x, y) = (492.0, 48.0);
    let moon = (597.0, 31.0);
    pen.glow(moon, 42.0, MOON.alpha(0.45));
    pen.disc(moon, 22.0, sphere(moon, 27.0, MOON.mix(MIST, 0.35)));
    craters(pen, moon, 22.0, 16);
    let trail = linear((370.0, 0.0), (535.0, 0.0), &[(0.0, PINK.alpha(0.0)), (1.0, GOLD)]);
    pen.stroke(&arc((540.0, 915.0), 900.0, -0.03, -0.002), 1.5, trail);
    rocket(&mut pen.posed((546.0, 15.0), 0.253, 0.4), 34.0);

    let style = bold(27.0).spaced(0.9).centred();
    let slant = Transform::from_translate(x - 4.0, y).pre_concat(Transform::from_skew(-0.18, 0.0));
    let (word, weight) = (style.strokes(NAME, (0.0, 0.0)), style.stroke_width());
    let mut slanted = pen.within(slant);
    slanted.halo(&word, weight + 14.0, PINK.alpha(0.4));
    slanted.at((1.2, 1.8)).stroke(&word, weight + 3.4, NIGHT);
    slanted.stroke(&word, weight + 2.8, rgb(0x5a1450));
    let sunset = [(0.0, WHITE), (0.35, GOLD.light(0.3)), (0.7, ORANGE), (1.0, PINK)];
    slanted.stroke(&word, weight, linear((0.0, -16.0), (0.0, 17.0), &sunset));

    pen.text("PINBALL", (x, y + 30.0), CAPTION.spaced(9.0).centred(), CYAN);
    for side in [-1.0, 1.0] {
        let ends = [(x + side * 48.0, y + 30.0), (x + side * 126.0, y + 30.0)];
        let fade = linear(ends[0], ends[1], &[(0.0, CYAN), (1.0, CYAN.alpha(0.0))]);
        pen.stroke(&line(&ends), 0.8, fade);
    }
}

/// Their areas do not overlap.
pub fn readouts(frame: &Frame, layout: Layout) -> Vec<Readout> {
    let mut readouts = figures(frame);
    // Under a card, the keys that these name or stand for do nothing.
    if frame.overlay.is_none() {
        readouts.push(Readout::Hint { hint: hint(frame), by_touch: frame.by_touch });
        if layout != Layout::Wide {
            readouts.extend(Pad::all(frame).into_iter().map(Readout::Pad));
        }
    }
    if layout == Layout::Upright {
        let is_on = frame.game.mode != Mode::Attract;
        let is_joining = readouts.contains(&Readout::Pad(Pad::Join));
        readouts.retain(|readout| match *readout {
            Readout::Player { is_up, .. } => is_up,
            Readout::Bonus(_) => !is_joining,
            // It lies where the buttons are in a game.
            Readout::Status(_) => frame.replaying,
            Readout::Hint { .. } => is_on,
            Readout::Pad(_) => true,
            _ => false,
        });
        readouts.extend((!is_on).then_some(Readout::Logo));
    }
    readouts
}

fn figures(frame: &Frame) -> Vec<Readout> {
    let game = &frame.game;
    let is_on = game.mode != Mode::Attract;
    let mut readouts = Vec::new();
    for (seat, player) in game.players.iter().enumerate() {
        readouts.push(if seat < game.player_count {
            Readout::Player {
                seat,
                score: player.score,
                markers: if is_on { player.markers } else { 0 },
                crazy: player.is_crazy(),
                is_up: is_on && seat == game.current_player,
            }
        } else {
            Readout::EmptySeat(seat)
        });
    }
    if is_on {
        let player = game.player();
        readouts.extend([
            Readout::Bonus(player.secondary_score),
            Readout::Multiplier(player.multiplier),
            Readout::BumperValue(player.bumper_value),
            Readout::Effect(player.effect),
            Readout::Factor { double: game.double_scoring, multiball: game.balls.len() > 1 },
        ]);
    } else {
        readouts.extend([Readout::Moons(game.attract.panel), Readout::Strip(game.attract.strip)]);
    }
    readouts.push(Readout::Best(frame.best.clone()));
    readouts.extend(frame.status.clone().map(Readout::Status));
    let Frame { rules, sound_on, by_touch, .. } = *frame;
    readouts.push(Readout::Footer { rules, sound_on, by_touch });
    readouts
}

fn hint(frame: &Frame) -> Hint {
    let game = &frame.game;
    match game.mode {
        _ if frame.replaying => Hint::Replay,
        Mode::Attract => Hint::Start,
        _ if game.tilt.tilted => Hint::Tilt,
        _ if game.tilt.is_near() => Hint::NearTilt,
        Mode::Joining if game.player_count < game.players.len() => Hint::LaunchOrJoin,
        _ if game.balls.len() > 1 => Hint::Balls(game.balls.len(), game.balls.waiting().is_some()),
        _ if game.wheel_panel.is_running() => Hint::NewWheel,
        _ if let Some(news) = frame.news => Hint::News(news, game.balls.waiting().is_some()),
        _ if game.balls.waiting().is_some() => Hint::Launch,
        _ => Hint::Flip,
    }
}
