//! What a card says, as rows. The middle of the card is at x = 0.

use super::GAP;
use crate::frame::{Body, ScoreRow};
use crate::language::Language;
use crate::picture::colour::*;
use crate::picture::emblems::{crazy_tag, tile};
use crate::picture::pen::Pen;
use crate::picture::shape::{Area, area, line, star};
use crate::picture::text::{ELLIPSIS, bold, figure, regular};

const KEY_PITCH: f32 = 18.0;
const SCORE_PITCH: f32 = 26.0;
const MOST_KEYS: usize = 14;
const MOST_ITEMS: usize = 10;
const MOST_SCORES: usize = 10;

/// A slice of a card's body.
pub struct Block<'a> {
    pub height: f32,
    /// It paints downward from y = 0.
    pub paint: Box<dyn Fn(&mut Pen) + 'a>,
    pub controls: Vec<(Area, Control)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Control {
    Item(usize),
    NameField,
}

/// What a body has to fit in.
#[derive(Clone, Copy)]
pub struct Room {
    pub width: f32,
    pub height: f32,
    pub item_height: f32,
    /// For a menu that is too long for one.
    pub most_columns: usize,
}

fn block<'a>(height: f32, paint: impl Fn(&mut Pen) + 'a) -> Block<'a> {
    Block { height, paint: Box::new(paint), controls: Vec::new() }
}

pub fn height_of(blocks: &[Block]) -> f32 {
    blocks.iter().map(|block| block.height).sum()
}

pub fn blocks(body: &Body, language: Language, room: Room) -> Vec<Block<'_>> {
    let (mut blocks, width) = (Vec::new(), room.width);
    let notes =
        match body {
            Body::Text(paragraphs) => return prose(paragraphs, 11.0, width, room.height, PAPER),
            Body::Help { keys, notes } => {
                blocks.extend(keys.iter().take(MOST_KEYS).map(|key| key_row(key, width)));
                notes.as_slice()
            }
            Body::Menu { items, selected } => return vec![menu(items, *selected, room)],
            Body::NameEntry { prompt, name, selected } => {
                blocks = prose(std::slice::from_ref(prompt), 11.0, width, 120.0, PAPER);
                blocks.push(name_field(name, *selected, width));
                return blocks;
            }
            Body::Scores { rows, highlighted, note } => {
                let rows = rows.iter().enumerate().take(MOST_SCORES);
                blocks.extend(rows.map(|(at, row)| {
                    score_row(at, row, highlighted.contains(&at), language, width)
                }));
                note.as_slice()
            }
        };
    if !blocks.is_empty() && !notes.is_empty() {
        blocks.push(block(8.0, |_| {}));
    }
    blocks.extend(prose(notes, 9.0, width, room.height - height_of(&blocks), MIST.light(0.35)));
    blocks
}

/// Centred lines, in the largest size that fits in `room`. In the smallest, the end is cut.
fn prose(
    paragraphs: &[String],
    largest: f32,
    width: f32,
    room: f32,
    colour: Colour,
) -> Vec<Block<'_>> {
    const SMALLEST: f32 = 7.0;
    let mut size = largest;
    loop {
        let (style, pitch) = (regular(size).centred().within(width), (1.7 * size).round());
        let lines = paragraphs.iter().enumerate().flat_map(|(paragraph, text)| {
            style.wrap(text).enumerate().map(move |(row, line)| {
                let gap = if row == 0 && paragraph > 0 { (0.5 * size).round() } else { 0.0 };
                (line.to_owned(), pitch + gap)
            })
        });
        let mut used = 0.0;
        let fits = |(_, height): &(String, f32)| {
            used += height;
            used <= room
        };
        let mut lines: Vec<_> = lines.take_while(fits).collect();
        if used > room && size > SMALLEST {
            size -= 1.0;
            continue;
        }
        if let Some((last, _)) = lines.last_mut().filter(|_| used > room) {
            last.push_str(ELLIPSIS);
        }
        let row = |(text, height): (String, f32)| {
            let anchor = (0.0, height - (pitch / 2.0).round());
            block(height, move |pen| pen.text(&text, anchor, style, colour))
        };
        return lines.into_iter().map(row).collect();
    }
}

fn key_row((key, action): &(String, String), width: f32) -> Block<'_> {
    let (half, divide) = (width / 2.0, -20.0);
    block(KEY_PITCH, move |pen| {
        let (style, key) = bold(8.0).flush_right().within(half + divide - 14.0).fit(key);
        let cap = area(divide - style.width(&key) - 14.0, 1.0, divide, 16.5).rounded(4.0);
        pen.fill(&cap, downward(1.0, 17.0, INDIGO.light(0.1), INDIGO.dark(0.3)));
        pen.text(&key, (divide - 7.0, 8.5), style, GOLD.light(0.4));
        pen.text(action, (divide + 12.0, 8.0), regular(9.0).within(half - divide - 12.0), PAPER);
    })
}

fn menu(items: &[(String, String)], selected: usize, room: Room) -> Block<'_> {
    let first = selected.min(items.len().saturating_sub(1)).saturating_sub(MOST_ITEMS - 1);
    let shown = first..items.len().min(first + MOST_ITEMS);
    let fits = shown.len() as f32 * room.item_height <= room.height;
    let columns = if fits { 1 } else { room.most_columns };
    let rows = shown.len().div_ceil(columns);
    let height = room.item_height.min((room.height / rows as f32).floor());
    let pitch = (room.width + GAP) / columns as f32;
    let band = move |at: usize| {
        let (column, row) = (((at - first) / rows) as f32, ((at - first) % rows) as f32);
        area(0.0, 2.0, pitch - GAP, height - 2.0)
            .moved((pitch * column - room.width / 2.0, height * row))
    };
    let controls = shown.clone().map(|at| (band(at), Control::Item(at))).collect();
    let paint = move |pen: &mut Pen| {
        shown.clone().for_each(|at| menu_row(pen, band(at), &items[at], at == selected));
    };
    Block { controls, ..block(height * rows as f32, paint) }
}

fn menu_row(pen: &mut Pen, band: Area, (name, value): &(String, String), selected: bool) {
    tile(pen, band, selected);
    let (y, colour) = (band.centre().1, if selected { GOLD } else { CYAN });
    if selected {
        pen.fill(&star((band.left + 14.0, y), 4, 6.0, 1.8), GOLD);
    }
    let room = band.width() - 52.0;
    let (style, value) = bold(11.0).flush_right().within(0.5 * room).fit(value);
    pen.text(&value, (band.right - 14.0, y), style, colour);
    pen.text(name, (band.left + 28.0, y), regular(11.0).within(room - style.width(&value)), PAPER);
}

fn name_field(name: &str, selected: bool, width: f32) -> Block<'_> {
    let half = (width / 2.0).min(180.0);
    let field = area(-half, 12.0, half, 56.0);
    let paint = move |pen: &mut Pen| {
        pen.fill(&field.rounded(8.0), NIGHT);
        pen.stroke(&field.rounded(8.0), 1.2, CYAN);
        let (style, name) = bold(18.0).centred().within(field.width() - 40.0).fit(name);
        let caret = style.width(&name) / 2.0 + 5.0;
        if selected && !name.is_empty() {
            pen.fill(&area(-caret, 18.0, caret, 51.0).rounded(3.0), VIOLET.alpha(0.6));
        }
        pen.text(&name, field.centre(), style, WHITE);
        pen.stroke(&line(&[(caret, 22.0), (caret, 46.0)]), 2.0, GOLD);
    };
    Block { controls: vec![(field, Control::NameField)], ..block(62.0, paint) }
}

fn score_row(
    rank: usize,
    row: &ScoreRow,
    highlighted: bool,
    language: Language,
    width: f32,
) -> Block<'_> {
    let (left, right, room) = (-width / 2.0, width / 2.0, width - 106.0);
    block(SCORE_PITCH, move |pen| {
        let (band, y) = (area(left, 1.0, right, SCORE_PITCH - 1.0), SCORE_PITCH / 2.0);
        if highlighted {
            tile(pen, band, true);
        } else if rank.is_multiple_of(2) {
            pen.fill(&band.rounded(6.0), INDIGO.alpha(0.3));
        }
        let medal = [GOLD, STEEL.light(0.55), ORANGE.dark(0.1)].get(rank).copied();
        if let Some(medal) = medal {
            pen.disc((left + 18.0, y), 9.0, sphere((left + 18.0, y), 14.0, medal));
        }
        let number = if medal.is_some() { NIGHT } else { MIST };
        pen.text(&(rank + 1).to_string(), (left + 18.0, y), bold(9.0).centred(), number);
        let colour = if highlighted { GOLD } else { PAPER };
        pen.text(&row.name, (left + 40.0, y), regular(11.0).within(0.6 * room), colour);
        let style = bold(11.0).flush_right().within(0.4 * room);
        pen.text(&figure(row.score, language), (right - 62.0, y), style, colour);
        if row.crazy {
            crazy_tag(pen, (right - 29.0, y));
        }
    })
}
