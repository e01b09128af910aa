//! Sets words in the font, and keeps them within the room that they are given.

use tiny_skia::{PathBuilder, Transform};

use super::colour::Ink;
use super::font::{CAP_HEIGHT, glyph};
use super::pen::Pen;
use super::shape::{Point, Shape};
use crate::language::Language;

pub const ELLIPSIS: &str = "...";
/// Text shrinks to this share of its size before it is cut.
const SMALLEST: f32 = 0.72;

/// Lengths other than `size` are in the units of the glyphs.
#[derive(Clone, Copy)]
pub struct Style {
    /// The height of a capital.
    size: f32,
    weight: f32,
    gap: f32,
    /// The share of the text that lies left of its anchor.
    alignment: f32,
    room: f32,
}

pub const fn regular(size: f32) -> Style {
    Style { size, weight: 1.3, gap: 1.25, alignment: 0.0, room: f32::INFINITY }
}

pub const fn bold(size: f32) -> Style {
    Style { weight: 1.8, gap: 1.15, ..regular(size) }
}

/// For small capitals over a figure.
pub const CAPTION: Style = Style { weight: 1.6, gap: 1.9, ..regular(6.0) };

impl Style {
    pub const fn centred(self) -> Self {
        Self { alignment: 0.5, ..self }
    }

    pub const fn flush_right(self) -> Self {
        Self { alignment: 1.0, ..self }
    }

    pub const fn spaced(self, gap: f32) -> Self {
        Self { gap, ..self }
    }

    /// Text wider than `room` shrinks, and then is cut.
    pub const fn within(self, room: f32) -> Self {
        Self { room, ..self }
    }

    fn unit(self) -> f32 {
        self.size / CAP_HEIGHT
    }

    pub fn stroke_width(self) -> f32 {
        self.weight * self.unit()
    }

    fn advance(self, character: char) -> f32 {
        (glyph(character).width + self.weight + self.gap) * self.unit()
    }

    pub fn width(self, text: &str) -> f32 {
        let advances: f32 = text.chars().map(|character| self.advance(character)).sum();
        (advances - self.gap * self.unit()).max(0.0)
    }

    /// Splits off as much as fits in `room`.
    fn split(self, text: &str, mut room: f32) -> (&str, &str) {
        let overflow = text.char_indices().find(|&(_, character)| {
            room -= self.advance(character);
            room < -self.gap * self.unit()
        });
        text.split_at(overflow.map_or(text.len(), |(index, _)| index))
    }

    /// The style and the text as they are drawn.
    pub fn fit(self, text: &str) -> (Self, String) {
        let share = self.room / self.width(text).max(f32::EPSILON);
        let style = Self { size: self.size * share.clamp(SMALLEST, 1.0), ..self };
        if share >= SMALLEST {
            return (style, text.to_owned());
        }
        let (kept, _) = style.split(text, self.room - style.width(ELLIPSIS) - style.size / 4.0);
        (style, format!("{kept}{ELLIPSIS}"))
    }

    /// Breaks at spaces, and inside a word only if it is longer than a line.
    pub fn wrap(self, paragraph: &str) -> impl Iterator<Item = &str> {
        let mut rest = paragraph.trim();
        std::iter::from_fn(move || {
            let first = rest.chars().next()?.len_utf8();
            let (fitting, beyond) = self.split(rest, self.room);
            let is_whole = beyond.is_empty() || beyond.starts_with(' ');
            let space = fitting.rfind(' ').filter(|_| !is_whole);
            let end = fitting.find('\n').or(space).unwrap_or(fitting.len());
            let (line, next) = rest.split_at(end.max(first));
            rest = next.trim_start();
            Some(line.trim_end())
        })
    }

    /// The middle lines of the strokes. The anchor is level with the middle of a capital.
    pub fn strokes(self, text: &str, (x, y): Point) -> Shape {
        let mut left = x - self.alignment * self.width(text) + self.stroke_width() / 2.0;
        let mut path = PathBuilder::new();
        for character in text.chars() {
            let place = Transform::from_translate(left, y - self.size / 2.0)
                .pre_scale(self.unit(), self.unit());
            if let Some(strokes) = glyph(character).strokes.clone().and_then(|s| s.transform(place))
            {
                path.push_path(&strokes);
            }
            left += self.advance(character);
        }
        path.finish()
    }
}

impl Pen<'_> {
    pub fn text(&mut self, text: &str, anchor: Point, style: Style, ink: impl Into<Ink>) {
        let (style, text) = style.fit(text);
        self.stroke(&style.strokes(&text, anchor), style.stroke_width(), ink);
    }
}

/// With its thousands grouped.
pub fn figure(number: i32, language: Language) -> String {
    let mut text = number.unsigned_abs().to_string();
    for index in (1..text.len()).rev().skip(2).step_by(3) {
        text.insert(index, language.pick(',', '.'));
    }
    if number < 0 { format!("-{text}") } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_grouped() {
        let english = [0, 999, 1000, 123_456, i32::MIN].map(|n| figure(n, Language::English));
        assert_eq!(english, ["0", "999", "1,000", "123,456", "-2,147,483,648"]);
        assert_eq!(figure(1_234_567, Language::German), "1.234.567");
    }

    #[test]
    fn wrapping_keeps_every_letter_within_the_room() {
        let style = regular(10.0).within(70.0);
        let text = "to the moon\nand Donaudampfschifffahrtsgesellschaft zurück";
        let lines: Vec<_> = style.wrap(text).collect();
        assert!(lines.iter().all(|line| style.width(line) <= 70.0), "{lines:?}");
        assert_eq!(lines.concat().replace(' ', ""), text.replace([' ', '\n'], ""));
        assert_eq!(lines[..3], ["to the", "moon", "and"]);
    }
}
