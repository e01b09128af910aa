//! An overlay, as a card over the dimmed table. Whatever it says stays inside it.

use super::WHOLE;
use super::colour::*;
use super::emblems::{crazy_tag, tile};
use super::pen::Pen;
use super::shape::{Area, area, line, star};
use super::sprite::Sprite;
use super::text::{ELLIPSIS, bold, figure, regular};
use crate::frame::{Body, Overlay, ScoreRow};
use crate::language::Language;

const LEFT: f32 = 110.0;
const RIGHT: f32 = 530.0;
const MIDDLE: f32 = 320.0;
const WIDTH: f32 = RIGHT - LEFT;
const MARGIN: f32 = 24.0;
const HEADER: f32 = 56.0;
const FOOTER: f32 = 42.0;
const TALLEST_BODY: f32 = 346.0;

const KEY_PITCH: f32 = 18.0;
const MENU_PITCH: f32 = 32.0;
const SCORE_PITCH: f32 = 26.0;
const MOST_KEYS: usize = 14;
const MOST_ITEMS: usize = 10;
const MOST_SCORES: usize = 10;

/// A slice of a card's body: its height, and how to paint it downward from y = 0.
type Block<'a> = (f32, Box<dyn Fn(&mut Pen) + 'a>);

pub struct Card {
    pub overlay: Overlay,
    pub sprite: Sprite,
    /// The card without words. It is slow to paint, and typing or choosing does not change it.
    blank: (Area, Sprite),
}

impl Card {
    pub fn new(overlay: &Overlay, language: Language, scale: f32, last: Option<Self>) -> Self {
        let blocks = blocks(&overlay.body, language);
        let height = HEADER + height_of(&blocks) + FOOTER;
        let top = ((WHOLE.bottom - height) / 2.0).round();
        let card = area(LEFT - MARGIN, top, RIGHT + MARGIN, top + height);
        let kept = last.map(|last| last.blank).filter(|(area, _)| *area == card);
        let blank =
            kept.unwrap_or_else(|| (card, Sprite::paint(WHOLE, scale, |pen| mount(pen, card))));
        let sprite = blank.1.clone().painted_over(scale, |pen| {
            title_and_footer(pen, card, overlay);
            let mut y = top + HEADER;
            for (height, paint) in blocks {
                paint(&mut pen.at((0.0, y)));
                y += height;
            }
        });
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

fn title_and_footer(pen: &mut Pen, card: Area, overlay: &Overlay) {
    let y = card.top + 24.0;
    let (style, title) = bold(16.0).centred().within(WIDTH - 50.0).fit(&overlay.title);
    pen.text(&title, (MIDDLE, y), style, downward(y - 8.0, y + 9.0, GOLD.light(0.8), GOLD));
    for side in [-1.0, 1.0] {
        pen.fill(&star((MIDDLE + side * (style.width(&title) / 2.0 + 17.0), y), 4, 6.5, 1.7), CYAN);
    }
    for (y, colour) in [(card.top + 45.5, GOLD.alpha(0.7)), (card.bottom - 31.5, INDIGO)] {
        let stops = [(0.0, colour.alpha(0.0)), (0.5, colour), (1.0, colour.alpha(0.0))];
        pen.stroke(&line(&[(LEFT, y), (RIGHT, y)]), 1.0, linear((LEFT, y), (RIGHT, y), &stops));
    }
    let style = regular(9.0).centred().within(WIDTH);
    pen.text(&overlay.footer, (MIDDLE, card.bottom - 17.0), style, CYAN);
}

fn height_of(blocks: &[Block]) -> f32 {
    blocks.iter().map(|(height, _)| height).sum()
}

fn blocks(body: &Body, language: Language) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    let notes = match body {
        Body::Text(paragraphs) => return prose(paragraphs, 11.0, TALLEST_BODY, PAPER),
        Body::Help { keys, notes } => {
            blocks.extend(keys.iter().take(MOST_KEYS).map(|(key, action)| key_row(key, action)));
            notes.as_slice()
        }
        Body::Menu { items, selected } => {
            let first =
                (*selected).min(items.len().saturating_sub(1)).saturating_sub(MOST_ITEMS - 1);
            let shown = items.iter().enumerate().skip(first).take(MOST_ITEMS);
            let rows = shown.map(|(at, (name, value))| menu_row(name, value, at == *selected));
            return rows.collect();
        }
        Body::NameEntry { prompt, name, selected } => {
            blocks = prose(std::slice::from_ref(prompt), 11.0, 120.0, PAPER);
            blocks.push(name_field(name, *selected));
            return blocks;
        }
        Body::Scores { rows, highlighted, note } => {
            let rows = rows.iter().enumerate().take(MOST_SCORES);
            blocks.extend(
                rows.map(|(at, row)| score_row(at, row, highlighted.contains(&at), language)),
            );
            note.as_slice()
        }
    };
    if !blocks.is_empty() && !notes.is_empty() {
        blocks.push((8.0, Box::new(|_| {})));
    }
    blocks.extend(prose(notes, 9.0, TALLEST_BODY - height_of(&blocks), MIST.light(0.35)));
    blocks
}

/// Centred lines, in the largest size that fits in `room`. In the smallest, the end is cut.
fn prose(paragraphs: &[String], largest: f32, room: f32, colour: Colour) -> Vec<Block<'_>> {
    const SMALLEST: f32 = 7.0;
    let mut size = largest;
    loop {
        let (style, pitch) = (regular(size).centred().within(WIDTH), (1.7 * size).round());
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
        let block = |(text, height): (String, f32)| -> Block {
            let anchor = (MIDDLE, height - (pitch / 2.0).round());
            (height, Box::new(move |pen| pen.text(&text, anchor, style, colour)))
        };
        return lines.into_iter().map(block).collect();
    }
}

fn key_row<'a>(key: &'a str, action: &'a str) -> Block<'a> {
    const DIVIDE: f32 = LEFT + 190.0;
    let paint = move |pen: &mut Pen| {
        let (style, key) = bold(8.0).flush_right().within(DIVIDE - LEFT - 14.0).fit(key);
        let cap = area(DIVIDE - style.width(&key) - 14.0, 1.0, DIVIDE, 16.5).rounded(4.0);
        pen.fill(&cap, downward(1.0, 17.0, INDIGO.light(0.1), INDIGO.dark(0.3)));
        pen.text(&key, (DIVIDE - 7.0, 8.5), style, GOLD.light(0.4));
        pen.text(action, (DIVIDE + 12.0, 8.0), regular(9.0).within(RIGHT - DIVIDE - 12.0), PAPER);
    };
    (KEY_PITCH, Box::new(paint))
}

fn menu_row<'a>(name: &'a str, value: &'a str, selected: bool) -> Block<'a> {
    let paint = move |pen: &mut Pen| {
        tile(pen, area(LEFT, 2.0, RIGHT, MENU_PITCH - 2.0), selected);
        let (y, colour) = (MENU_PITCH / 2.0, if selected { GOLD } else { CYAN });
        if selected {
            pen.fill(&star((LEFT + 14.0, y), 4, 6.0, 1.8), GOLD);
        }
        let room = if value.is_empty() { WIDTH - 40.0 } else { 200.0 };
        pen.text(name, (LEFT + 28.0, y), regular(11.0).within(room), PAPER);
        pen.text(value, (RIGHT - 14.0, y), bold(11.0).flush_right().within(168.0), colour);
    };
    (MENU_PITCH, Box::new(paint))
}

fn name_field(name: &str, selected: bool) -> Block<'_> {
    let paint = move |pen: &mut Pen| {
        let field = area(LEFT + 30.0, 12.0, RIGHT - 30.0, 56.0);
        pen.fill(&field.rounded(8.0), NIGHT);
        pen.stroke(&field.rounded(8.0), 1.2, CYAN);
        let (style, name) = bold(18.0).centred().within(field.width() - 40.0).fit(name);
        let caret = MIDDLE + style.width(&name) / 2.0 + 5.0;
        if selected && !name.is_empty() {
            pen.fill(
                &area(2.0 * MIDDLE - caret, 18.0, caret, 51.0).rounded(3.0),
                VIOLET.alpha(0.6),
            );
        }
        pen.text(&name, field.centre(), style, WHITE);
        pen.stroke(&line(&[(caret, 22.0), (caret, 46.0)]), 2.0, GOLD);
    };
    (62.0, Box::new(paint))
}

fn score_row(rank: usize, row: &ScoreRow, highlighted: bool, language: Language) -> Block<'_> {
    let paint = move |pen: &mut Pen| {
        let (band, y) = (area(LEFT, 1.0, RIGHT, SCORE_PITCH - 1.0), SCORE_PITCH / 2.0);
        if highlighted {
            tile(pen, band, true);
        } else if rank.is_multiple_of(2) {
            pen.fill(&band.rounded(6.0), INDIGO.alpha(0.3));
        }
        let medal = [GOLD, STEEL.light(0.55), ORANGE.dark(0.1)].get(rank).copied();
        if let Some(medal) = medal {
            pen.disc((LEFT + 18.0, y), 9.0, sphere((LEFT + 18.0, y), 14.0, medal));
        }
        let number = if medal.is_some() { NIGHT } else { MIST };
        pen.text(&(rank + 1).to_string(), (LEFT + 18.0, y), bold(9.0).centred(), number);
        let colour = if highlighted { GOLD } else { PAPER };
        pen.text(&row.name, (LEFT + 40.0, y), regular(11.0).within(190.0), colour);
        let style = bold(11.0).flush_right().within(120.0);
        pen.text(&figure(row.score, language), (RIGHT - 62.0, y), style, colour);
        if row.crazy {
            crazy_tag(pen, (RIGHT - 29.0, y));
        }
    };
    (SCORE_PITCH, Box::new(paint))
}
