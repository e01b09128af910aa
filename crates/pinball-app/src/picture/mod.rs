//! The one renderer, for the window and for PNG files. All its art is vectors made by code.
//!
//! The backdrop is painted once. Each lamp and moving part is a sprite, painted when it is first
//! needed, and a part of the panel is painted again only when what it says changes.

mod card;
mod colour;
mod emblems;
mod font;
mod motion;
mod panel;
mod pen;
mod shape;
mod sprite;
mod table;
mod text;

use std::collections::HashMap;

use tiny_skia::Pixmap;

use crate::frame::{Frame, Overlay};
use crate::language::Language;
use card::Card;
pub use font::can_show;
use panel::Readout;
use shape::{Area, area};
use sprite::{Patch, Sprite};
use table::Piece;
pub use text::figure;

const WHOLE: Area = area(0.0, 0.0, 640.0, 460.0);
const PLAYFIELD: Area = Area { right: pinball::Table::WIDTH as f32, ..WHOLE };
const SMALLEST_SCALE: f32 = 0.25;
const LARGEST_SCALE: f32 = 8.0;

struct Shown {
    readout: Readout,
    plate: Sprite,
    sprite: Sprite,
}

pub struct Renderer {
    scale: f32,
    backdrop: Sprite,
    picture: Sprite,
    pieces: HashMap<Piece, Sprite>,
    /// The rest is what `picture` now shows.
    language: Language,
    readouts: Vec<Shown>,
    card: Option<Card>,
}

impl Renderer {
    /// For pictures of `scale` times 640x460 pixels. The scale is clamped to 0.25 to 8.
    pub fn new(scale: f32) -> Self {
        let scale = if scale.is_nan() { 1.0 } else { scale.clamp(SMALLEST_SCALE, LARGEST_SCALE) };
        let backdrop = Sprite::paint(WHOLE, scale, |pen| {
            pen.flood(colour::NIGHT);
            table::paint_backdrop(pen);
            panel::paint_backdrop(pen);
        });
        Self {
            scale,
            picture: backdrop.clone(),
            backdrop,
            pieces: HashMap::new(),
            language: Language::default(),
            readouts: Vec::new(),
            card: None,
        }
    }

    /// The picture is opaque, and does not depend on what was drawn before.
    pub fn draw(&mut self, frame: &Frame) -> &Pixmap {
        let panel_is_spoilt = self.card.is_some() || self.language != frame.language;
        if self.language != frame.language {
            self.language = frame.language;
            self.readouts.clear();
            self.card = None;
        }
        self.draw_panel(frame, panel_is_spoilt);
        self.draw_table(frame);
        self.draw_card(frame.overlay.as_ref());
        &self.picture.pixmap
    }

    fn draw_panel(&mut self, frame: &Frame, is_spoilt: bool) {
        let wanted = panel::readouts(frame);
        let clip = Patch::of(panel::AREA, self.scale);
        let stale: Vec<_> =
            self.readouts.extract_if(.., |old| !wanted.contains(&old.readout)).collect();
        stale.iter().for_each(|old| self.picture.restore(&self.backdrop, old.sprite.patch));
        if is_spoilt {
            self.picture.restore(&self.backdrop, clip);
            self.readouts.iter().for_each(|kept| self.picture.stamp(&kept.sprite, (0, 0), clip));
        }
        for readout in wanted {
            if self.readouts.iter().any(|kept| kept.readout == readout) {
                continue;
            }
            let plate = match stale.iter().find(|old| old.readout.shares_plate_with(&readout)) {
                Some(old) => old.plate.clone(),
                None => Sprite::paint(readout.area(), self.scale, |pen| {
                    readout.paint_plate(pen, frame.language)
                }),
            };
            let sprite = plate
                .clone()
                .painted_over(self.scale, |pen| readout.paint_news(pen, frame.language));
            self.picture.stamp(&sprite, (0, 0), clip);
            self.readouts.push(Shown { readout, plate, sprite });
        }
    }

    fn draw_table(&mut self, frame: &Frame) {
        let (scale, clip) = (self.scale, Patch::of(PLAYFIELD, self.scale));
        self.picture.restore(&self.backdrop, clip);
        let mut stamp = |picture: &mut Sprite, piece: Piece, offset| {
            let sprite = self.pieces.entry(piece).or_insert_with(|| piece.sprite(scale));
            picture.stamp(sprite, offset, clip);
        };
        for piece in table::below_balls(frame) {
            stamp(&mut self.picture, piece, (0, 0));
        }
        for centre in motion::ball_centres(frame) {
            let (ball, offset) = Piece::ball(centre, scale);
            stamp(&mut self.picture, ball, offset);
        }
        for piece in table::above_balls(frame) {
            stamp(&mut self.picture, piece, (0, 0));
        }
    }

    fn draw_card(&mut self, overlay: Option<&Overlay>) {
        let last = self.card.take();
        let Some(overlay) = overlay else { return };
        let card = self.card.insert(match last {
            Some(card) if card.overlay == *overlay => card,
            last => Card::new(overlay, self.language, self.scale, last),
        });
        self.picture.stamp(&card.sprite, (0, 0), card.sprite.patch);
    }
}
