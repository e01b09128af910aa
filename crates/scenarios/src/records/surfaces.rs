//! For a line, a circle, a hole's rim or a ball: hits from several directions, and a near miss.

use anyhow::{Context, Result};

use super::{GRAVITY, first_passing};
use crate::shapes::{Point, Round};
use crate::{Bench, Case};

/// A name, the speeds along and into the surface, and a spin.
type Approach = (&'static str, f64, f64, f64);

const HEAD_ON: Approach = ("head-on", 0.0, 2400.0, 0.0);
const NEAR_MISS: Approach = ("near-miss", 0.0, 2400.0, 0.0);
const HITS: [Approach; 5] = [
    HEAD_ON,
    ("glancing-forward", 2600.0, 1100.0, 0.0),
    ("glancing-backward", -2600.0, 1100.0, 0.0),
    ("spin", 1300.0, 1900.0, 37.3),
    ("backspin", 700.0, 2100.0, -21.7),
];

/// A point of a surface, and the unit vector along it there.
#[derive(Clone, Copy)]
pub struct Spot {
    at: Point,
    along: Point,
}

impl Spot {
    fn vector(self, along: f64, into: f64) -> Point {
        let (x, y) = self.along;
        (along * x - into * y, along * y + into * x)
    }
}

/// Uses no trigonometry, whose last digits differ between systems.
fn unit((x, y): Point) -> Point {
    let length = (x * x + y * y).sqrt();
    (x / length, y / length)
}

pub fn along((x, y): Point, extent: Point) -> Vec<Spot> {
    let at = |share| (x + extent.0 * share, y + extent.1 * share);
    [0.5, 0.3, 0.7, 0.1, 0.9].map(|share| Spot { at: at(share), along: unit(extent) }).into()
}

pub fn around(Round { centre: (x, y), radius }: Round) -> Vec<Spot> {
    [(7, 2), (7, -2), (2, 7), (2, -7), (-7, 2), (-7, -2), (-2, 7), (-2, -7)]
        .map(|(x, y)| unit((x.into(), y.into())))
        .map(|along| Spot { at: (x + along.1 * radius, y - along.0 * radius), along })
        .into()
}

pub struct Surface {
    /// Several, because a record with a lower id may cover some.
    pub spots: Vec<Spot>,
    pub settings: String,
    /// The moving ball's name in the notation, and its slot.
    pub mover: &'static str,
    pub slot: u8,
    /// The expectation that shows a hit on this record.
    pub hit: String,
}

impl Surface {
    /// A ball that reaches the spot halfway through its substep, if `further` is 0.
    /// The second substep shows what the first one left behind.
    fn text(&self, spot: Spot, approach: Approach, further: f64, expected: &str) -> String {
        let Self { settings, mover, slot, .. } = self;
        let (name, along, into, spin) = approach;
        let (vx, vy) = spot.vector(along, into);
        let back = spot.vector(along / 2.0, into / 2.0 + further);
        let [x, y, vx, vy] =
            [spot.at.0 - back.0, spot.at.1 - back.1, vx, vy - GRAVITY].map(|n| n.round() as i32);
        let ball = format!("{mover}={x},{y},{vx},{vy} ball[{}].spin={spin}", slot - 1);
        format!("{name} {settings} {ball}\n substep {slot}: {expected}\n substep {slot}")
    }

    /// Backs away a millipixel at a time, from a little before the move ends on the surface.
    fn near_miss(&self, bench: &mut Bench) -> Result<Case> {
        for &spot in &self.spots {
            let text = |n: i8, expected| {
                self.text(spot, NEAR_MISS, NEAR_MISS.2 / 2.0 + f64::from(n), expected)
            };
            if first_passing(bench, [text(-5, &self.hit)])?.is_some()
                && let Some(miss) = first_passing(bench, (-4..=5).map(|n| text(n, "result=0")))?
            {
                return Ok(miss);
            }
        }
        anyhow::bail!("no near miss")
    }

    pub fn cases(&self, bench: &mut Bench) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        for approach in HITS {
            let tries = self.spots.iter().map(|&spot| self.text(spot, approach, 0.0, &self.hit));
            cases.push(first_passing(bench, tries)?.context(format!("no {} hit", approach.0))?);
        }
        cases.push(self.near_miss(bench)?);
        Ok(cases)
    }
}
