//! Builds records from points.

use std::collections::BTreeMap;

use borland::{Real48, real};

use super::{Bounds, Flags, Kind, Layers, Material, Record, Table};
use crate::Pixels;

/// Keeps a ball that has sunk into a line within its broadphase.
const LINE_PADDING: i16 = 3;
/// A record this near the border of the layers belongs to both.
const LAYER_OVERLAP: i16 = 10;

// Enough spin holds a ball on a slope. So friction is low, except where the measured transitions
// fix it.
pub const NO_SURFACE: Material = passive(Real48::ZERO, Real48::ZERO);
pub const WALL: Material = passive(real!(0.5), real!(0.01));
/// A hit ends a ball's substeps. With a slight kick, a ball skips along a guide and does not crawl.
pub const GUIDE: Material = Material { kick: 45, ..passive(real!(0.3), real!(0.01)) };
pub const RUBBER: Material = passive(real!(0.6), real!(0.02));
pub const FELT: Material = passive(real!(0.2), real!(0.01));
pub const PLASTIC: Material = passive(real!(0.5), real!(0.02));
pub const SLINGSHOT: Material = passive(real!(0.5), real!(0.1));
pub const DRAIN: Material = passive(real!(0.6), real!(0.1));
pub const RAIL: Material = Material { kick: 1300, threshold: 500, ..PLASTIC };
pub const BUMPER: Material = Material { kick: 1400, threshold: 300, ..PLASTIC };

const fn passive(normal: Real48, tangent: Real48) -> Material {
    Material { normal, tangent, kick: 0, threshold: 0 }
}

pub type Point = (i16, i16);

/// A table that is being laid out.
#[derive(Default)]
pub struct Draft(BTreeMap<u16, Record>);

/// Adds records that share a material, flags and a score.
pub struct Brush<'a> {
    table: &'a mut Draft,
    material: Material,
    flags: Flags,
    score: i16,
    layers: Option<Layers>,
    starts_active: bool,
}

impl Draft {
    pub fn brush(&mut self, material: Material) -> Brush<'_> {
        let flags = Flags::NONE;
        Brush { table: self, material, flags, score: 0, layers: None, starts_active: true }
    }

    /// The records in id order.
    pub fn finish(self) -> Vec<Record> {
        assert!(self.0.keys().copied().eq(1..=Table::RECORD_COUNT), "every id is placed");
        self.0.into_values().collect()
    }
}

impl Brush<'_> {
    pub fn flags(mut self, flags: Flags) -> Self {
        self.flags = flags;
        self
    }

    pub fn score(mut self, score: i16) -> Self {
        self.score = score;
        self
    }

    /// In place of the layers that a record's bounds touch.
    pub fn layers(mut self, layers: Layers) -> Self {
        self.layers = Some(layers);
        self
    }

    pub fn inactive(mut self) -> Self {
        self.starts_active = false;
        self
    }

    pub fn line(self, id: u16, from: Point, to: Point) -> Self {
        let extent = Pixels { x: to.0 - from.0, y: to.1 - from.1 };
        let square = extent.to_direction().dot(extent.to_direction());
        let rounded_length = ((4 * square).isqrt() + 1) / 2;
        self.place(id, Kind::Line, from, extent, rounded_length as i16, LINE_PADDING)
    }

    /// A line from each point to the next.
    pub fn chain(self, ids: impl IntoIterator<Item = u16>, points: &[Point]) -> Self {
        let lines = ids.into_iter().zip(points.windows(2));
        lines.fold(self, |brush, (id, ends)| brush.line(id, ends[0], ends[1]))
    }

    pub fn circle(self, id: u16, centre: Point, radius: i16) -> Self {
        self.rounds(Kind::Circle, id, radius, [centre])
    }

    /// Round records with consecutive ids.
    pub fn rounds(
        self,
        kind: Kind,
        first_id: u16,
        radius: i16,
        centres: impl IntoIterator<Item = Point>,
    ) -> Self {
        (first_id..).zip(centres).fold(self, |brush, (id, centre)| {
            brush.place(id, kind, centre, Pixels::default(), radius, radius)
        })
    }

    pub fn magnet(self, id: u16, corner: Point, opposite: Point) -> Self {
        let extent = Pixels { x: opposite.0 - corner.0, y: opposite.1 - corner.1 };
        self.place(id, Kind::Magnet, corner, extent, 0, 0)
    }

    fn place(self, id: u16, kind: Kind, at: Point, extent: Pixels, size: i16, pad: i16) -> Self {
        let origin = Pixels { x: at.0, y: at.1 };
        let bounds = Bounds {
            left: origin.x + extent.x.min(0) - pad,
            top: origin.y + extent.y.min(0) - pad,
            right: origin.x + extent.x.max(0) + pad,
            bottom: origin.y + extent.y.max(0) + pad,
        };
        let touched = if bounds.top >= Table::LAYER_BORDER + LAYER_OVERLAP {
            Layers::LOWER
        } else if bounds.bottom <= Table::LAYER_BORDER - LAYER_OVERLAP {
            Layers::UPPER
        } else {
            Layers::BOTH
        };
        let layers = self.layers.unwrap_or(touched);
        let Self { material, flags, score, starts_active, .. } = self;
        self.table.0.insert(
            id,
            Record {
                kind,
                origin,
                extent,
                size,
                bounds,
                layers,
                flags,
                score,
                material,
                starts_active,
            },
        );
        self
    }
}
