//! Outlines, in the pixels of the 640x460 frame.

use std::f32::consts::TAU;

use tiny_skia::{Path, PathBuilder};

pub type Point = (f32, f32);
/// `None` is an outline with nothing in it.
pub type Shape = Option<Path>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

pub const fn area(left: f32, top: f32, right: f32, bottom: f32) -> Area {
    Area { left, top, right, bottom }
}

impl Area {
    pub fn around((x, y): Point, reach: f32) -> Self {
        area(x - reach, y - reach, x + reach, y + reach)
    }

    pub fn inset(self, by: f32) -> Self {
        area(self.left + by, self.top + by, self.right - by, self.bottom - by)
    }

    pub fn width(self) -> f32 {
        self.right - self.left
    }

    pub fn height(self) -> f32 {
        self.bottom - self.top
    }

    pub fn moved(self, (x, y): Point) -> Self {
        area(self.left + x, self.top + y, self.right + x, self.bottom + y)
    }

    pub fn holds(self, (x, y): Point) -> bool {
        (self.left..self.right).contains(&x) && (self.top..self.bottom).contains(&y)
    }

    pub fn centre(self) -> Point {
        (self.left.midpoint(self.right), self.top.midpoint(self.bottom))
    }

    pub fn rounded(self, radius: f32) -> Shape {
        let Self { left, top, right, bottom } = self;
        let mut path = PathBuilder::new();
        path.move_to(left + radius, top);
        path.line_to(right - radius, top);
        path.quad_to(right, top, right, top + radius);
        path.line_to(right, bottom - radius);
        path.quad_to(right, bottom, right - radius, bottom);
        path.line_to(left + radius, bottom);
        path.quad_to(left, bottom, left, bottom - radius);
        path.line_to(left, top + radius);
        path.quad_to(left, top, left + radius, top);
        path.close();
        path.finish()
    }
}

/// Clockwise from straight up, in whole turns.
pub fn polar((x, y): Point, radius: f32, turns: f32) -> Point {
    let (sin, cos) = (turns * TAU).sin_cos();
    (x + radius * sin, y - radius * cos)
}

pub fn between(from: Point, to: Point, share: f32) -> Point {
    (from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share)
}

pub fn circle((x, y): Point, radius: f32) -> Shape {
    PathBuilder::from_circle(x, y, radius.max(0.0))
}

fn trace(points: &[Point]) -> Option<PathBuilder> {
    let (&(x, y), rest) = points.split_first()?;
    let mut path = PathBuilder::new();
    path.move_to(x, y);
    rest.iter().for_each(|&(x, y)| path.line_to(x, y));
    Some(path)
}

pub fn line(points: &[Point]) -> Shape {
    trace(points)?.finish()
}

pub fn polygon(points: &[Point]) -> Shape {
    let mut path = trace(points)?;
    path.close();
    path.finish()
}

/// The same line with a few pixels cut from each corner.
pub fn softened(points: &[Point]) -> Vec<Point> {
    let toward = |from: Point, to: Point| {
        between(from, to, (5.0 / (to.0 - from.0).hypot(to.1 - from.1)).min(0.25))
    };
    let cut = |three: &[Point]| [toward(three[1], three[0]), toward(three[1], three[2])];
    let (first, last) = (points.first().copied(), points.last().copied());
    first.into_iter().chain(points.windows(3).flat_map(cut)).chain(last).collect()
}

pub fn arc_points(centre: Point, radius: f32, from: f32, to: f32) -> Vec<Point> {
    let steps = ((to - from).abs() * (24.0 + radius)).ceil().max(1.0);
    let point = |step: u16| polar(centre, radius, from + (to - from) * f32::from(step) / steps);
    (0..=steps as u16).map(point).collect()
}

pub fn arc(centre: Point, radius: f32, from: f32, to: f32) -> Shape {
    line(&arc_points(centre, radius, from, to))
}

pub fn star(centre: Point, tips: u8, outer: f32, inner: f32) -> Shape {
    let corner = |index: u8| {
        let radius = if index.is_multiple_of(2) { outer } else { inner };
        polar(centre, radius, f32::from(index) / f32::from(2 * tips))
    };
    polygon(&(0..2 * tips).map(corner).collect::<Vec<_>>())
}

/// The bright part of a waxing moon, from new at 0 to full at 1.
pub fn moon_phase(centre: Point, radius: f32, fullness: f32) -> Shape {
    let mut points = arc_points(centre, radius, 0.0, 0.5);
    let squeeze = |&(x, y): &Point| (centre.0 + (x - centre.0) * (1.0 - 2.0 * fullness), y);
    let terminator: Vec<_> = points.iter().rev().map(squeeze).collect();
    points.extend(terminator);
    polygon(&points)
}

/// A number from 0 to 1 that looks random, and is the same in every picture.
pub fn scatter(index: u32, salt: u32) -> f32 {
    let mut bits = index.wrapping_mul(0x9e37_79b9) ^ salt.wrapping_mul(0x85eb_ca6b);
    for _ in 0..2 {
        bits = (bits ^ (bits >> 15)).wrapping_mul(0x2c1b_3c6d);
    }
    (bits >> 8) as f32 / (1 << 24) as f32
}
