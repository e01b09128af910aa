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
pub use font::can_show;
use panel::Readout;
use shape::{Area, area};
use sprite::{Patch, Sprite};
use table::Piece;

const WHOLE: Area = area(0.0, 0.0, 640.0, 460.0);
const PLAYFIELD: Area = Area { right: pinball::Table::WIDTH as f32, ..WHOLE };
const SMALLEST_SCALE: f32 = 0.25;
const LARGEST_SCALE: f32 = 8.0;

pub struct Renderer {
    scale: f32,
    backdrop: Sprite,
    picture: Sprite,
    pieces: HashMap<Piece, Sprite>,
    /// The rest is what `picture` now shows.
    language: Language,
    readouts: Vec<(Readout, Sprite)>,
    card: Option<(Overlay, Sprite)>,
}

impl Renderer {
    /// For pictures of `scale` times 640x460 pixels. The scale is clamped to 0.25 to 8.
    pub fn new(scale: f32) -> Self {
        let scale = if scale.is_nan() { 1.0 } else { scale.clamp(SMALLEST_SCALE, LARGEST_SCALE) };
        let backdrop = Sprite::paint(WHOLE, scale, |pen| {
            pen.fill(&WHOLE.inset(-4.0).rounded(0.0), colour::NIGHT);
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
        for (_, stale) in self.readouts.extract_if(.., |(shown, _)| !wanted.contains(shown)) {
            self.picture.restore(&self.backdrop, stale.patch);
        }
        if is_spoilt {
            self.picture.restore(&self.backdrop, clip);
            self.readouts.iter().for_each(|(_, sprite)| self.picture.stamp(sprite, (0, 0), clip));
        }
        for readout in wanted {
            if self.readouts.iter().all(|(shown, _)| *shown != readout) {
                let sprite = Sprite::paint(readout.area(), self.scale, |pen| {
                    readout.paint(pen, frame.language);
                });
                self.picture.stamp(&sprite, (0, 0), clip);
                self.readouts.push((readout, sprite));
            }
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
        if let Some(porthole) = table::wheel_panel(frame, scale) {
            self.picture.stamp(&porthole, (0, 0), clip);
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
        self.card.take_if(|(shown, _)| Some(&*shown) != overlay);
        let Some(overlay) = overlay else { return };
        let (_, sprite) = self.card.get_or_insert_with(|| {
            let paint = |pen: &mut pen::Pen| card::paint(pen, overlay, self.language);
            (overlay.clone(), Sprite::paint(WHOLE, self.scale, paint))
        });
        self.picture.stamp(sprite, (0, 0), sprite.patch);
    }
}
