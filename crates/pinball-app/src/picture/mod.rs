//! The one renderer, for the window and for PNG files. All its art is vectors made by code.
//!
//! The backdrop is painted once. Each lamp and moving part is a sprite, painted when it is first
//! needed, and a part of the panel is painted again only when what it says changes.

mod card;
mod colour;
mod emblems;
mod font;
mod layout;
mod motion;
mod panel;
mod pen;
mod shape;
mod sprite;
mod table;
mod targets;
mod text;

use std::collections::HashMap;

use tiny_skia::Pixmap;

use crate::frame::{Frame, Overlay};
use crate::language::Language;
use card::Card;
pub use font::can_show;
pub use layout::Layout;
use panel::Readout;
use shape::area;
pub use shape::{Area, Point};
use sprite::{Patch, Sprite};
use table::Piece;
pub use targets::{name_field, target_at, targets};
pub use text::figure;

const WIDE: Area = area(0.0, 0.0, 640.0, 460.0);
const PLAYFIELD: Area = Area { right: pinball::Table::WIDTH as f32, ..WIDE };
const SMALLEST_SCALE: f32 = 0.25;
const LARGEST_SCALE: f32 = 8.0;

struct Shown {
    readout: Readout,
    plate: Sprite,
    sprite: Sprite,
}

pub struct Renderer {
    layout: Layout,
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
    /// For pictures of `scale` times 640x460 pixels.
    pub fn new(scale: f32) -> Self {
        Self::laid_out(Layout::Wide, scale)
    }

    /// The scale is clamped to 0.25 to 8.
    pub fn laid_out(layout: Layout, scale: f32) -> Self {
        let scale = if scale.is_nan() { 1.0 } else { scale.clamp(SMALLEST_SCALE, LARGEST_SCALE) };
        let backdrop = Sprite::paint(layout.whole(), scale, |pen| {
            pen.flood(colour::NIGHT);
            table::paint_backdrop(pen);
            panel::paint_backdrop(pen, layout);
        });
        Self {
            layout,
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
        let wanted = panel::readouts(frame, self.layout);
        let clip = self.picture.patch;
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
            let area = readout.area(self.layout);
            let plate = match stale.iter().find(|old| old.readout.shares_plate_with(&readout)) {
                Some(old) => old.plate.clone(),
                None => Sprite::paint(area, self.scale, |pen| {
                    readout.paint_plate(pen, area, frame.language)
                }),
            };
            let sprite = plate
                .clone()
                .painted_over(self.scale, |pen| readout.paint_news(pen, area, frame.language));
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
            last => Card::new(overlay, self.language, self.layout, self.scale, last),
        });
        self.picture.stamp(&card.sprite, (0, 0), card.sprite.patch);
    }
}
