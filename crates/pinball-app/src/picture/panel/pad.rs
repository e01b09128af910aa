//! The buttons around the table, which stand for keys.

use pinball::{Game, Mode, Nudge};

use crate::frame::Frame;
use crate::language::Language;
use crate::picture::Layout;
use crate::picture::colour::*;
use crate::picture::emblems::button_plate;
use crate::picture::pen::Pen;
use crate::picture::shape::{Area, area, line};
use crate::picture::text::{CAPTION, bold};
use crate::shell::Button;

#[derive(Clone, Copy, PartialEq)]
pub enum Pad {
    Pause,
    Menu,
    Play,
    Scores,
    Help,
    LeftFlipper,
    RightFlipper,
    Launch,
    Join,
    Nudge(Nudge),
}

impl Pad {
    /// Those that work now. The launcher and the nudges take turns in one place, so both are large.
    pub fn all(frame: &Frame) -> Vec<Self> {
        let game = &frame.game;
        let mut pads = vec![Self::Pause, Self::Menu];
        if frame.replaying {
            return pads;
        }
        if game.mode == Mode::Attract {
            return vec![Self::Menu, Self::Scores, Self::Play, Self::Help];
        }
        pads.extend([Self::LeftFlipper, Self::RightFlipper]);
        if game.balls.waiting().is_some() {
            let may_join = game.mode == Mode::Joining && game.player_count < Game::MAX_PLAYERS;
            pads.push(Self::Launch);
            pads.extend(may_join.then_some(Self::Join));
        } else {
            pads.extend([Nudge::Left, Nudge::Forward, Nudge::Right].map(Self::Nudge));
        }
        pads
    }

    /// Each is a key under both rule sets.
    pub fn button(self) -> Button {
        match self {
            Self::Pause => Button::Pause,
            Self::Menu => Button::Escape,
            Self::Play | Self::Launch => Button::Down,
            Self::Scores => Button::F9,
            Self::Help => Button::F1,
            Self::LeftFlipper => Button::LeftCtrl,
            Self::RightFlipper => Button::KeypadEnter,
            Self::Join => Button::KeypadPlus,
            Self::Nudge(Nudge::Left) => Button::Slash,
            Self::Nudge(Nudge::Forward) => Button::LeftShift,
            Self::Nudge(Nudge::Right) => Button::Z,
        }
    }

    pub fn area(self, layout: Layout) -> Area {
        let row = |left, right| area(left, 466.0, right, 530.0);
        let left = |top, bottom| area(-90.0, top, -6.0, bottom);
        let right = |top, bottom| area(644.0, top, 730.0, bottom);
        let (upright, sideways) = match self {
            Self::Pause => (area(248.0, -80.0, 290.0, -44.0), left(6.0, 62.0)),
            Self::Menu => (area(294.0, -80.0, 336.0, -44.0), right(6.0, 62.0)),
            Self::Play => (row(98.0, 242.0), right(270.0, 454.0)),
            Self::Scores => (row(4.0, 94.0), left(364.0, 454.0)),
            Self::Help => (row(246.0, 336.0), left(270.0, 358.0)),
            Self::LeftFlipper => (row(4.0, 94.0), left(270.0, 454.0)),
            Self::RightFlipper => (row(246.0, 336.0), right(270.0, 454.0)),
            Self::Launch => (row(98.0, 242.0), right(110.0, 250.0)),
            Self::Join => (area(248.0, -40.0, 336.0, -3.0), left(182.0, 250.0)),
            Self::Nudge(Nudge::Left) => (row(98.0, 144.0), left(182.0, 250.0)),
            Self::Nudge(Nudge::Forward) => (row(147.0, 193.0), right(110.0, 178.0)),
            Self::Nudge(Nudge::Right) => (row(196.0, 242.0), right(182.0, 250.0)),
        };
        if layout == Layout::Upright { upright } else { sideways }
    }

    pub fn paint(self, pen: &mut Pen, area: Area, language: Language) {
        let colour = match self {
            Self::Play | Self::Launch => GOLD,
            Self::LeftFlipper | Self::RightFlipper => PINK,
            _ => CYAN,
        };
        button_plate(pen, area, colour);
        let mut ink = colour.light(0.4);
        if matches!(self, Self::Play | Self::Launch) {
            let gold = downward(area.top, area.bottom, GOLD.light(0.3), ORANGE);
            pen.fill(&area.inset(0.6).rounded(8.0), gold);
            ink = NIGHT;
        }
        let mut pen = pen.at(area.centre());
        let room = area.width() - 10.0;
        let mut word = |size, english, german| {
            let style = bold(size).centred().within(room);
            pen.text(language.pick(english, german), (0.0, 0.0), style, ink);
        };
        match self {
            Self::Play => word(15.0, "Play", "Spielen"),
            Self::Launch => word(14.0, "Launch", "Abschuss"),
            Self::Scores => word(11.0, "Scores", "Rekorde"),
            Self::Help => word(11.0, "Help", "Hilfe"),
            Self::Join => word(10.0, "+ Player", "+ Spieler"),
            Self::Pause => {
                for x in [-4.0, 4.0] {
                    pen.stroke(&line(&[(x, -6.0), (x, 6.0)]), 3.5, ink);
                }
            }
            Self::Menu => {
                for y in [-6.0, 0.0, 6.0] {
                    pen.stroke(&line(&[(-8.0, y), (8.0, y)]), 2.2, ink);
                }
            }
            Self::LeftFlipper | Self::RightFlipper => {
                let pivot = if self == Self::LeftFlipper { -20.0 } else { 20.0 };
                for side in [-3.5, 3.5] {
                    pen.stroke(&line(&[(pivot, side - 8.0), (-pivot, 10.0)]), 7.0, PAPER);
                }
                pen.disc((pivot, -8.0), 7.4, PAPER);
                pen.disc((pivot, -8.0), 3.0, RED);
            }
            Self::Nudge(nudge) => {
                let turns = match nudge {
                    Nudge::Left => -0.25,
                    Nudge::Forward => 0.0,
                    Nudge::Right => 0.25,
                };
                let arrow = line(&[(-8.0, 4.0), (0.0, -4.0), (8.0, 4.0)]);
                pen.posed((0.0, -7.0), turns, 1.0).stroke(&arrow, 3.0, ink);
                let style = CAPTION.centred().within(room);
                pen.text(language.pick("NUDGE", "STOSS"), (0.0, 15.0), style, ink);
            }
        }
    }
}
