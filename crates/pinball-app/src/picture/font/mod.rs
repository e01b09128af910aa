//! A stroke font for printable ASCII, and the letters of Latin-1 and of most other European alphabets
//! that are Latin.

mod glyphs;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use tiny_skia::{PathBuilder, Transform};

use super::shape::{Point, Shape, between};
use glyphs::{ACCENTS, ATTACHMENTS, GLYPHS};

/// In the units of the glyphs.
pub const CAP_HEIGHT: f32 = 10.0;
const ACCENT_LIFT: f32 = 3.0;
const SPACE_WIDTH: f32 = 1.8;
/// All digits are as wide as this, so that a running score stands still.
const DIGIT_WIDTH: f32 = 5.6;
/// How far a curve's handles reach toward its corner: a little squarer than a circle.
const ROUNDNESS: f32 = 0.6;

pub struct Glyph {
    pub strokes: Shape,
    pub width: f32,
}

static FONT: LazyLock<BTreeMap<char, Glyph>> = LazyLock::new(cut_font);
static MISSING: LazyLock<Glyph> = LazyLock::new(|| Glyph::plain("0,0 5.6,0 5.6,10 0,10 0,0"));

/// Whether the font has this character. Any other is drawn as a box.
pub fn can_show(character: char) -> bool {
    FONT.contains_key(&character)
}

pub fn glyph(character: char) -> &'static Glyph {
    FONT.get(&character).unwrap_or(&MISSING)
}

impl Glyph {
    fn plain(source: &str) -> Self {
        let strokes = parse(source);
        Self { width: strokes.as_ref().map_or(SPACE_WIDTH, |path| path.bounds().right()), strokes }
    }

    fn accented(&self, accent: &str, lift: f32) -> Self {
        let place = Transform::from_translate(self.width / 2.0, -lift);
        let accent = parse(accent).and_then(|path| path.transform(place));
        let mut both = PathBuilder::new();
        self.strokes.iter().chain(&accent).for_each(|path| both.push_path(path));
        Self { strokes: both.finish(), width: self.width }
    }
}

fn cut_font() -> BTreeMap<char, Glyph> {
    let mut font = BTreeMap::new();
    for &(character, source) in GLYPHS {
        let mut glyph = Glyph::plain(source);
        if character.is_ascii_digit() {
            glyph.width = DIGIT_WIDTH;
        }
        font.insert(character, glyph);
    }
    let above = ACCENTS.iter().map(|&row| (row, ACCENT_LIFT));
    for ((accented, plain, accent), lift) in above.chain(ATTACHMENTS.iter().map(|&row| (row, 0.0)))
    {
        for (character, plain) in accented.chars().zip(plain.chars()) {
            // An i gives up its dot for an accent.
            let base = &font[&if plain == 'i' { 'ı' } else { plain }];
            let glyph = base.accented(accent, if plain.is_uppercase() { lift } else { 0.0 });
            font.insert(character, glyph);
        }
    }
    font
}

fn parse(source: &str) -> Shape {
    let mut path = PathBuilder::new();
    for stroke in source.split('|') {
        let mut points = stroke.split_whitespace().map(parse_point).peekable();
        let (mut here, _) = points.next()?;
        path.move_to(here.0, here.1);
        while let Some((point, is_corner)) = points.next() {
            match points.peek().filter(|_| is_corner) {
                Some(&(next, next_is_corner)) => {
                    let end = if next_is_corner { between(point, next, 0.5) } else { next };
                    let [first, second] = [here, end].map(|from| between(from, point, ROUNDNESS));
                    path.cubic_to(first.0, first.1, second.0, second.1, end.0, end.1);
                    here = end;
                }
                None if point == here => {}
                None => {
                    path.line_to(point.0, point.1);
                    here = point;
                }
            }
        }
    }
    path.finish()
}

fn parse_point(word: &str) -> (Point, bool) {
    let (x, y) = word.trim_start_matches('~').split_once(',').expect("a glyph's point is x,y");
    let [x, y] = [x, y].map(|number| number.parse().expect("a glyph's point is numbers"));
    ((x, y), word.starts_with('~'))
}
