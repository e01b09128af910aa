//! The parts of the panel. Each value holds all that its part shows.

use pinball::{Effect, Rules};

use super::hint::Hint;
use super::{AREA, Pad, logo};
use crate::frame::ScoreRow;
use crate::language::Language;
use crate::picture::Layout;
use crate::picture::colour::*;
use crate::picture::emblems::{MOON, crazy_tag, steel_ball, tile};
use crate::picture::pen::Pen;
use crate::picture::shape::{Area, area, moon_phase, star};
use crate::picture::text::{CAPTION, bold, figure, regular};
use crate::shell::Button;

const LEFT: f32 = 356.0;
const RIGHT: f32 = 628.0;
const PADDING: f32 = 10.0;
/// More markers than this are shown as a figure.
const MARKERS_IN_A_ROW: i16 = 5;

#[derive(PartialEq)]
pub enum Readout {
    Player {
        seat: usize,
        score: i32,
        markers: i16,
        crazy: bool,
        is_up: bool,
    },
    EmptySeat(usize),
    Bonus(i32),
    Multiplier(i16),
    BumperValue(i16),
    Effect(Option<Effect>),
    Factor {
        double: bool,
        multiball: bool,
    },
    /// A2: the item panel.
    Moons(i16),
    /// A1: the strip.
    Strip(i16),
    Best(Option<ScoreRow>),
    Hint {
        hint: Hint,
        by_touch: bool,
    },
    Pad(Pad),
    /// Only where the backdrop has none.
    Logo,
    Status(String),
    Footer {
        rules: Rules,
        sound_on: bool,
        by_touch: bool,
    },
}

impl Readout {
    pub fn area(&self, layout: Layout) -> Area {
        let is_upright = layout == Layout::Upright;
        match *self {
            Self::Pad(pad) => pad.area(layout),
            Self::Logo => area(0.0, -84.0, 292.0, -1.0),
            Self::Player { .. } if is_upright => area(4.0, -80.0, 244.0, -44.0),
            Self::Hint { .. } if is_upright => area(4.0, -40.0, 244.0, -3.0),
            Self::Bonus(_) if is_upright => area(248.0, -40.0, 336.0, -3.0),
            Self::Status(_) if is_upright => area(4.0, 488.0, 336.0, 508.0),
            Self::Player { seat, .. } | Self::EmptySeat(seat) => {
                let top = 94.0 + 35.0 * seat as f32;
                area(LEFT, top, RIGHT, top + 32.0)
            }
            Self::Bonus(_) => area(LEFT, 240.0, 460.0, 281.0),
            Self::Multiplier(_) => area(464.0, 240.0, 544.0, 281.0),
            Self::BumperValue(_) => area(548.0, 240.0, RIGHT, 281.0),
            Self::Effect(_) => area(LEFT, 285.0, 544.0, 326.0),
            Self::Factor { .. } => area(548.0, 285.0, RIGHT, 326.0),
            Self::Moons(_) => area(LEFT, 240.0, RIGHT, 296.0),
            Self::Strip(_) => area(LEFT, 300.0, RIGHT, 326.0),
            Self::Best(_) => area(LEFT, 330.0, RIGHT, 357.0),
            Self::Hint { .. } => area(LEFT, 366.0, RIGHT, 416.0),
            Self::Status(_) => area(LEFT, 419.0, RIGHT, 437.0),
            Self::Footer { .. } => area(LEFT, 437.0, RIGHT, 456.0),
        }
    }

    /// The key that pressing it stands for.
    pub fn button(&self) -> Option<Button> {
        match self {
            Self::Pad(pad) => Some(pad.button()),
            // A finger has the pads.
            Self::Hint { hint, by_touch: false } => hint.button(),
            _ => None,
        }
    }

    /// Whether they differ only in what [`Self::paint_news`] paints.
    pub fn shares_plate_with(&self, other: &Self) -> bool {
        match (self, other) {
            (&Self::Player { score, .. }, &Self::Player { seat, markers, crazy, is_up, .. }) => {
                *self == Self::Player { seat, score, markers, crazy, is_up }
            }
            (Self::Bonus(_), Self::Bonus(_)) | (Self::Hint { .. }, Self::Hint { .. }) => true,
            _ => false,
        }
    }

    /// What can change in every callback. It goes over the plate.
    pub fn paint_news(&self, pen: &mut Pen, area: Area, language: Language) {
        let (right, y) = (area.right - PADDING, area.centre().1);
        match *self {
            Self::Player { score, is_up, .. } => {
                let (size, upper, lower) =
                    if is_up { (17.0, GOLD.light(0.75), GOLD) } else { (14.0, PAPER, MIST) };
                let style = bold(size).flush_right().within(area.width() - 104.0);
                let ink = downward(y - 8.0, y + 6.0, upper, lower);
                pen.text(&figure(score, language), (right, y - 0.5), style, ink);
            }
            Self::Bonus(bonus) => gauge_value(pen, area, &figure(bonus, language), CYAN),
            Self::Hint { hint, by_touch } => hint.paint(pen, area, language, by_touch),
            _ => {}
        }
    }

    pub fn paint_plate(&self, pen: &mut Pen, area: Area, language: Language) {
        let (left, right, y) = (area.left + PADDING, area.right - PADDING, area.centre().1);
        match *self {
            Self::Player { seat, markers, crazy, is_up, .. } => {
                tile(pen, area, is_up);
                let (badge, number) = if is_up { (GOLD, NIGHT) } else { (INDIGO, PAPER) };
                pen.disc((left + 7.0, y), 10.0, badge);
                pen.text(&(seat + 1).to_string(), (left + 6.8, y), bold(10.0).centred(), number);
                ball_markers(pen, (left + 29.0, if crazy { y - 7.0 } else { y }), markers);
                if crazy {
                    crazy_tag(pen, (left + 46.0, y + 6.5));
                }
            }
            Self::EmptySeat(seat) => {
                pen.fill(&area.rounded(6.0), NIGHT.alpha(0.4));
                pen.ring((left + 7.0, y), 9.5, 1.0, INDIGO.alpha(0.7));
                pen.text(&(seat + 1).to_string(), (left + 6.8, y), bold(10.0).centred(), INDIGO);
                pen.text("- - -", (right, y), bold(10.0).flush_right(), INDIGO);
            }
            Self::Bonus(_) => gauge(pen, area, "BONUS", "", CYAN),
            Self::Multiplier(times) => {
                let caption = language.pick("BONUS X", "BONUS MAL");
                gauge(pen, area, caption, &format!("x{times}"), CYAN);
            }
            Self::BumperValue(value) => {
                gauge(pen, area, "BUMPER", &figure(value.into(), language), PINK.light(0.2));
            }
            Self::Effect(effect) => {
                let caption = language.pick("NEXT EFFECT", "NÄCHSTER EFFEKT");
                gauge(pen, area, caption, effect_name(effect, language), GREEN);
                for each in Effect::ALL {
                    let at = (right - 58.0 + 8.0 * f32::from(each.number()), area.top + 11.5);
                    pen.disc(at, 2.4, if Some(each) == effect { GREEN } else { INDIGO });
                }
            }
            Self::Factor { double, multiball } => {
                let (caption, times, colour) = match (double, multiball) {
                    (false, false) => (language.pick("SCORING", "WERTUNG"), "x1", MIST),
                    (true, false) => (language.pick("DOUBLE", "DOPPELT"), "x2", GOLD),
                    (false, true) => ("MULTIBALL", "x2", GOLD),
                    (true, true) => (language.pick("FOURFOLD", "VIERFACH"), "x4", ORANGE),
                };
                gauge(pen, area, caption, times, colour);
            }
            Self::Moons(lit) => moons(pen, area, lit),
            Self::Strip(lit) => strip(pen, area, lit),
            Self::Best(ref row) => best(pen, area, row.as_ref(), language),
            Self::Hint { .. } => Hint::paint_plate(pen, area),
            Self::Pad(pad) => pad.paint(pen, area, language),
            Self::Logo => logo(&mut pen.at((area.left - AREA.left - 8.0, area.top - 2.0))),
            Self::Status(ref status) => {
                let style = regular(8.0).centred().within(area.width() - 4.0);
                pen.text(status, (area.centre().0, y - 0.5), style, WHITE);
            }
            Self::Footer { rules, sound_on, by_touch } => {
                let rules = match rules {
                    Rules::Original => language.pick("Original rules", "Originalregeln"),
                    Rules::Modern => language.pick("Modern rules", "Moderne Regeln"),
                };
                pen.text(rules, (area.left + 2.0, y - 0.5), regular(8.0), MIST);
                let help = if by_touch { "" } else { language.pick("F1 Help", "F1 Hilfe") };
                pen.text(help, (area.right - 2.0, y - 0.5), regular(8.0).flush_right(), MIST);
                if !sound_on {
                    let words = language.pick("Sound off", "Ton aus");
                    pen.text(words, (area.centre().0 + 20.0, y - 0.5), bold(8.0).centred(), ORANGE);
                }
            }
        }
    }
}

fn ball_markers(pen: &mut Pen, (x, y): (f32, f32), markers: i16) {
    if markers > MARKERS_IN_A_ROW {
        steel_ball(pen, (x, y), 4.0);
        return pen.text(&format!("x{markers}"), (x + 8.0, y), bold(8.0).within(40.0), PAPER);
    }
    (0..markers).for_each(|marker| steel_ball(pen, (x + 10.0 * f32::from(marker), y), 4.0));
}

fn gauge(pen: &mut Pen, area: Area, caption: &str, value: &str, colour: Colour) {
    let (left, room) = (area.left + PADDING, area.width() - 2.0 * PADDING);
    tile(pen, area, false);
    pen.text(caption, (left, area.top + 11.5), CAPTION.within(room), MIST);
    gauge_value(pen, area, value, colour);
}

fn gauge_value(pen: &mut Pen, area: Area, value: &str, colour: Colour) {
    let (left, room) = (area.left + PADDING, area.width() - 2.0 * PADDING);
    pen.text(value, (left, area.top + 27.0), bold(11.0).within(room), colour);
}

fn effect_name(effect: Option<Effect>, language: Language) -> &'static str {
    match effect {
        None => "-",
        Some(Effect::SmallAward) => language.pick("5,000 points", "5.000 Punkte"),
        Some(Effect::SecondaryAward) => language.pick("10,000 bonus", "10.000 Bonus"),
        Some(Effect::OutlaneMagnets) => language.pick("Outlane magnets", "Außenmagnete"),
        Some(Effect::SpotLetter) => language.pick("A free letter", "Ein Buchstabe"),
        Some(Effect::LargeAward) => language.pick("15,000 points", "15.000 Punkte"),
        Some(Effect::MiddleMagnet) => language.pick("Middle magnet", "Mittelmagnet"),
        Some(Effect::Multiball) => "Multiball",
    }
}

fn moons(pen: &mut Pen, area: Area, lit: i16) {
    const COUNT: i16 = 9;
    tile(pen, area, false);
    for index in 0..COUNT {
        let (x, y) = area.centre();
        let at = (x + 28.5 * f32::from(index - COUNT / 2), y);
        let phase = moon_phase(at, 11.0, f32::from(index + 1) / f32::from(COUNT));
        if index < lit {
            pen.glow(at, 20.0, GOLD.alpha(0.45));
        }
        pen.disc(at, 11.0, NAVY);
        pen.fill(&phase, if index < lit { MOON } else { INDIGO });
    }
}

fn strip(pen: &mut Pen, area: Area, lit: i16) {
    tile(pen, area, false);
    for index in 0..10_i16 {
        let (x, y) = area.centre();
        let at = (x + 26.0 * (f32::from(index) - 4.5), y);
        if index == lit {
            pen.glow(at, 12.0, CYAN);
        }
        pen.fill(&star(at, 4, 7.0, 2.2), if index == lit { WHITE } else { INDIGO });
    }
}

fn best(pen: &mut Pen, area: Area, row: Option<&ScoreRow>, language: Language) {
    let (left, right, y) = (area.left + PADDING, area.right - PADDING, area.centre().1);
    tile(pen, area, false);
    pen.text(language.pick("BEST", "REKORD"), (left, y), CAPTION.within(36.0), GOLD);
    let Some(row) = row else {
        let words = language.pick("No score yet", "Noch keiner");
        return pen.text(words, (right, y), regular(9.0).flush_right(), MIST);
    };
    let room = if row.crazy { 84.0 } else { 130.0 };
    pen.text(&row.name, (left + 42.0, y), regular(9.0).within(room), PAPER);
    if row.crazy {
        crazy_tag(pen, (right - 100.0, y));
    }
    pen.text(&figure(row.score, language), (right, y), bold(9.0).flush_right().within(74.0), GOLD);
}
