//! The sprites of the playfield. Each value has one look, and there are only so many values.

use pinball::{RecordId, Side};

use super::geometry::{BALL_RADIUS, origin};
use super::{inserts, mechanisms, targets, wheel_panel};
use crate::picture::colour::*;
use crate::picture::emblems::steel_ball;
use crate::picture::pen::Pen;
use crate::picture::shape::{Area, Point, area, star};
use crate::picture::sprite::Sprite;
use crate::picture::text::bold;

/// A ball is placed to this fraction of a pixel.
const BALL_PHASES: i32 = 4;
const TILT_SIGN: Area = area(95.0, 292.0, 215.0, 340.0);

/// A share from 0 to 1, in steps that are few enough to keep a sprite for each.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Level(u8);

impl Level {
    const STEPS: f32 = 24.0;

    pub fn of(share: f32) -> Self {
        Self((share.clamp(0.0, 1.0) * Self::STEPS).round() as u8)
    }

    pub fn share(self) -> f32 {
        f32::from(self.0) / Self::STEPS
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Piece {
    LitTrigger(RecordId),
    TriggerFlash(RecordId, Level),
    BumperFlash(RecordId, Level),
    BumperValue(usize),
    DropTarget(usize),
    Diamond(usize),
    DiamondSparkle(usize),
    Magnet(RecordId),
    LitRim(RecordId),
    FilledLock(RecordId),
    SpecialLamp,
    SpecialShutter,
    ClawLid(Level),
    Claw {
        closure: Level,
        resting: bool,
    },
    Flipper {
        side: usize,
        lift: Level,
    },
    Plunger(Level),
    Tilt,
    WheelPanel(wheel_panel::Layer),
    /// So many phases right of and below the origin.
    Ball(i32, i32),
}

impl Piece {
    /// The sprite for a ball, and how many of the picture's pixels to move it by.
    pub fn ball(centre: Point, scale: f32) -> (Self, (i32, i32)) {
        let [x, y] =
            [centre.0, centre.1].map(|at| (at * scale * BALL_PHASES as f32).round() as i32);
        let ball = Self::Ball(x.rem_euclid(BALL_PHASES), y.rem_euclid(BALL_PHASES));
        (ball, (x.div_euclid(BALL_PHASES), y.div_euclid(BALL_PHASES)))
    }

    pub fn sprite(self, scale: f32) -> Sprite {
        Sprite::paint(self.area(scale), scale, |pen| self.paint(pen, scale))
    }

    fn area(self, scale: f32) -> Area {
        let lamp = |centre| Area::around(centre, inserts::GLOW_RADIUS);
        match self {
            Self::LitTrigger(id)
            | Self::TriggerFlash(id, _)
            | Self::LitRim(id)
            | Self::FilledLock(id) => lamp(origin(id)),
            Self::BumperFlash(id, _) => Area::around(origin(id), 34.0),
            Self::BumperValue(step) => lamp(inserts::bumper_value_place(step)),
            Self::DropTarget(index) => targets::drop_target_area(index).inset(-4.0),
            Self::Diamond(index) | Self::DiamondSparkle(index) => {
                lamp(targets::diamond_centre(index))
            }
            Self::Magnet(id) => inserts::magnet_field(id).inset(-5.0),
            Self::SpecialLamp | Self::SpecialShutter => lamp(inserts::SPECIAL_LAMP.centre()),
            Self::ClawLid(_) | Self::Claw { .. } => Area::around(origin(RecordId::CLAW), 32.0),
            Self::Flipper { side, .. } => mechanisms::flipper_area(Side::BOTH[side]),
            Self::Plunger(_) => mechanisms::LAUNCHER,
            Self::WheelPanel(layer) => layer.area(),
            Self::Tilt => TILT_SIGN.inset(-12.0),
            Self::Ball(..) => area(-7.5, -7.5, 10.0, 11.0).inset(-1.0 / scale),
        }
    }

    fn paint(self, pen: &mut Pen, scale: f32) {
        match self {
            Self::LitTrigger(id) => inserts::trigger(pen, id, true),
            Self::TriggerFlash(id, level) => inserts::flash(pen, id, level.share()),
            Self::BumperFlash(id, level) => targets::bumper(pen, id, level.share()),
            Self::BumperValue(step) => inserts::bumper_value(pen, step, true),
            Self::DropTarget(index) => targets::drop_target(pen, index, true),
            Self::Diamond(index) => targets::diamond(pen, index, true),
            Self::DiamondSparkle(index) => {
                let centre = targets::diamond_centre(index);
                pen.glow(centre, 18.0, CYAN.light(0.6));
                pen.fill(&star(centre, 4, 14.0, 2.0), WHITE);
            }
            Self::Magnet(id) => inserts::magnet(pen, id, true),
            Self::LitRim(id) => targets::lit_rim(pen, id, GREEN),
            Self::FilledLock(id) => targets::filled_lock(pen, id),
            Self::SpecialLamp => inserts::special_lamp(pen),
            Self::SpecialShutter => targets::shutter(pen, RecordId::SPECIAL_HOLE),
            Self::ClawLid(time_left) => mechanisms::claw_lid(pen, time_left.share()),
            Self::Claw { closure, resting } => {
                let lamp = if resting { RED } else { GREEN.mix(GOLD, closure.share()) };
                mechanisms::claw(pen, closure.share(), lamp);
            }
            Self::Flipper { side, lift } => {
                mechanisms::flipper(pen, Side::BOTH[side], lift.share());
            }
            Self::Plunger(charge) => {
                mechanisms::plunger(pen, charge.share() * f32::from(mechanisms::FULL_CHARGE));
            }
            Self::WheelPanel(layer) => layer.paint(pen),
            Self::Tilt => {
                let sign = TILT_SIGN.rounded(10.0);
                pen.halo(&sign, 22.0, RED);
                pen.fill(&sign, NIGHT.alpha(0.92));
                pen.tube(&sign, 2.6, RED);
                let style = bold(24.0).spaced(2.4).centred();
                pen.halo(&style.strokes("TILT", TILT_SIGN.centre()), 14.0, RED);
                pen.text("TILT", TILT_SIGN.centre(), style, RED.light(0.6));
            }
            Self::Ball(x, y) => {
                let [x, y] = [x, y].map(|phase| phase as f32 / (BALL_PHASES as f32 * scale));
                pen.glow((x + 1.8, y + 2.6), BALL_RADIUS + 2.2, BLACK);
                steel_ball(pen, (x, y), BALL_RADIUS);
            }
        }
    }
}
