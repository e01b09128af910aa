//! An overlay, as a card over the dimmed table. Whatever it says stays inside it.

mod body;

use self::body::{Block, Control, Room, blocks, height_of};
use super::Layout;
use super::colour::*;
use super::emblems::button_plate;
use super::pen::Pen;
use super::shape::{Area, area, line, star};
use super::sprite::Sprite;
use super::text::{bold, regular};
use crate::frame::{FooterButton, Overlay};
use crate::language::Language;
use crate::shell::Target;

const HEADER: f32 = 56.0;
/// Between buttons, and between the card and the picture's edge.
const GAP: f32 = 8.0;

/// Where the parts of a card lie, both for painting and for pointing.
pub struct Sheet<'a> {
    card: Area,
    width: f32,
    /// Each with its top.
    blocks: Vec<(f32, Block<'a>)>,
    buttons: Vec<(Area, &'a FooterButton)>,
}

impl<'a> Sheet<'a> {
    pub fn new(overlay: &'a Overlay, language: Language, layout: Layout) -> Self {
        let (width, margin, button, item_height, most_columns) = match layout {
            Layout::Wide => (420.0, 24.0, 24.0, 32.0, 1),
            Layout::Sideways => (600.0, 24.0, 46.0, 52.0, 2),
            Layout::Upright => (308.0, 11.0, 42.0, 46.0, 1),
        };
        let (whole, footer) = (layout.whole(), button + 20.0);
        let height = whole.height() - 2.0 * GAP - HEADER - footer;
        let body =
            blocks(&overlay.body, language, Room { width, height, item_height, most_columns });
        let height = HEADER + height_of(&body) + footer;
        // A phone's keyboard covers the lower half.
        let share = if layout == Layout::Upright { 0.38 } else { 0.5 };
        let top = (whole.top + (share * whole.height() - height / 2.0).max(GAP)).round();
        let left = whole.centre().0 - width / 2.0;
        let card = area(left - margin, top, left + width + margin, top + height);

        let mut y = top + HEADER;
        let place = |block: Block<'a>| {
            y += block.height;
            (y - block.height, block)
        };
        let pitch = (width + GAP) / overlay.footer.len() as f32;
        let buttons = (0_u8..).zip(&overlay.footer).map(|(at, it)| {
            let (left, bottom) = (left + pitch * f32::from(at), card.bottom - 11.0);
            (area(left, bottom - button, left + pitch - GAP, bottom), it)
        });
        Self {
            card,
            width,
            blocks: body.into_iter().map(place).collect(),
            buttons: buttons.collect(),
        }
    }

    fn controls(&self) -> impl Iterator<Item = (Area, Control)> {
        self.blocks.iter().flat_map(|(top, block)| {
            block
                .controls
                .iter()
                .map(|&(area, control)| (area.moved((self.card.centre().0, *top)), control))
        })
    }

    pub fn targets(&self) -> Vec<(Area, Target)> {
        let items = self.controls().filter_map(|(area, control)| match control {
            Control::Item(item) => Some((area, Target::Item(item))),
            Control::NameField => None,
        });
        let buttons = self.buttons.iter().map(|(area, it)| (*area, Target::Key(it.button)));
        items.chain(buttons).collect()
    }

    pub fn name_field(&self) -> Option<Area> {
        self.controls().find(|&(_, control)| control == Control::NameField).map(|(area, _)| area)
    }

    fn paint(&self, pen: &mut Pen, title: &str) {
        let (middle, top) = (self.card.centre().0, self.card.top);
        heading(&mut pen.at((middle, top)), title, self.width);
        for (top, block) in &self.blocks {
            (block.paint)(&mut pen.at((middle, *top)));
        }
        for &(area, FooterButton { label, .. }) in &self.buttons {
            button_plate(pen, area, CYAN);
            let size = (0.375 * area.height()).min(11.0);
            let style = regular(size).centred().within(area.width() - 12.0);
            pen.text(label, area.centre(), style, CYAN.light(0.4));
        }
    }
}

pub struct Card {
    pub overlay: Overlay,
    pub sprite: Sprite,
    /// The card without words. It is slow to paint, and typing or choosing does not change it.
    blank: (Area, Sprite),
}

impl Card {
    pub fn new(
        overlay: &Overlay,
        language: Language,
        layout: Layout,
        scale: f32,
        last: Option<Self>,
    ) -> Self {
        let sheet = Sheet::new(overlay, language, layout);
        let card = sheet.card;
        let kept = last.map(|last| last.blank).filter(|(area, _)| *area == card);
        let blank = kept.unwrap_or_else(|| {
            (card, Sprite::paint(layout.whole(), scale, |pen| mount(pen, card)))
        });
        let sprite = blank.1.clone().painted_over(scale, |pen| sheet.paint(pen, &overlay.title));
        Self { overlay: overlay.clone(), sprite, blank }
    }
}

fn mount(pen: &mut Pen, card: Area) {
    pen.flood(NIGHT.alpha(0.66));
    let shape = card.rounded(14.0);
    pen.halo(&shape, 22.0, VIOLET.alpha(0.3));
    let stops = [(0.0, rgb(0x33237c)), (0.35, NAVY), (1.0, NAVY.dark(0.45))];
    pen.fill(&shape, linear((0.0, card.top), (0.0, card.top + 200.0), &stops));
    pen.stroke(&shape, 1.5, downward(card.top, card.bottom, GOLD, VIOLET));
}

fn heading(pen: &mut Pen, title: &str, width: f32) {
    let y = 24.0;
    let (style, title) = bold(16.0).centred().within(width - 50.0).fit(title);
    pen.text(&title, (0.0, y), style, downward(y - 8.0, y + 9.0, GOLD.light(0.8), GOLD));
    for side in [-1.0, 1.0] {
        pen.fill(&star((side * (style.width(&title) / 2.0 + 17.0), y), 4, 6.5, 1.7), CYAN);
    }
    let ends = [(-width / 2.0, 45.5), (width / 2.0, 45.5)];
    let stops = [(0.0, GOLD.alpha(0.0)), (0.5, GOLD.alpha(0.7)), (1.0, GOLD.alpha(0.0))];
    pen.stroke(&line(&ends), 1.0, linear(ends[0], ends[1], &stops));
}
