//! What never changes about a record.

use std::ops::BitOr;

use borland::Real48;

use crate::vector::millipixels;
use crate::{Pixels, Vector};

/// What shape a record has, and how a ball meets it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Solid from its left, as seen on screen by someone who walks along it.
    Line,
    /// Solid from outside.
    Circle,
    /// A round capture hole.
    Hole,
    /// A round area that a ball rolls over.
    Trigger,
    /// A magnetic rectangle.
    Magnet,
    /// Another ball, wherever that is.
    Ball,
}

/// The halves of the table from which a ball can meet a record, as bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layers(pub u8);

impl Layers {
    /// Above [`Table::LAYER_BORDER`](crate::Table::LAYER_BORDER).
    pub const UPPER: Self = Self(1);
    /// From the border down.
    pub const LOWER: Self = Self(2);
    /// Anywhere.
    pub const BOTH: Self = Self(3);

    /// Whether all of `other` is in this set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

/// The roles of a record, as bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags(pub u16);

impl Flags {
    /// No role.
    pub const NONE: Self = Self(0);
    /// A hit ends the ball.
    pub const DRAIN: Self = Self(0x0001);
    /// A kick flashes, sounds and pays the bumper value.
    pub const BUMPER: Self = Self(0x0002);
    /// A kick plays the rail sound.
    pub const RAIL: Self = Self(0x0004);
    /// The floor of the launcher lane.
    pub const SHOOTER_STOP: Self = Self(0x0008);
    /// Part of the left flipper.
    pub const LEFT_FLIPPER: Self = Self(0x0010);
    /// Part of the right flipper.
    pub const RIGHT_FLIPPER: Self = Self(0x0020);
    /// Part of the bumper bank.
    pub const BUMPER_BANK: Self = Self(0x0040);
    /// Part of the diamond bank.
    pub const DIAMOND_BANK: Self = Self(0x0080);
    /// One of the wheel's holes.
    pub const LOCK: Self = Self(0x0100);
    /// The claw's hole.
    pub const CLAW: Self = Self(0x0200);
    /// The special hole.
    pub const SPECIAL: Self = Self(0x0400);
    /// One of the rotating targets.
    pub const ROTATING: Self = Self(0x0800);
    /// A trigger for the player's effect.
    pub const EFFECT: Self = Self(0x1000);
    /// A trigger for one letter of the word.
    pub const LETTER: Self = Self(0x2000);
    /// A line that lets go of a ball as soon as it is behind it.
    pub const THIN: Self = Self(0x4000);

    /// Whether all of `other` is in this set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A box in pixels, edges included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bounds {
    /// The least x.
    pub left: i16,
    /// The least y.
    pub top: i16,
    /// The greatest x.
    pub right: i16,
    /// The greatest y.
    pub bottom: i16,
}

impl Bounds {
    /// Whether `point` is inside, or at most `margin` millipixels outside.
    pub(crate) fn covers(self, point: Vector, margin: i32) -> bool {
        let widened = |low, high| millipixels(low) - margin..=millipixels(high) + margin;
        widened(self.left, self.right).contains(&point.x)
            && widened(self.top, self.bottom).contains(&point.y)
    }
}

/// How a surface answers a hit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Material {
    /// The share of the approach speed that the ball gets back.
    pub normal: Real48,
    /// Friction, as a share of the approach speed.
    pub tangent: Real48,
    /// Extra speed away from the surface; 0 for none.
    pub kick: i16,
    /// The approach speed that a hit must exceed to be kicked.
    pub threshold: i16,
}

/// One part of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Record {
    /// Its shape.
    pub kind: Kind,
    /// A line's start, a rectangle's corner, or a centre.
    pub origin: Pixels,
    /// From the origin to a line's end or a rectangle's opposite corner.
    pub extent: Pixels,
    /// A line's rounded length, or a radius, in pixels.
    pub size: i16,
    /// For the broadphase.
    pub bounds: Bounds,
    /// Where it can be met from.
    pub layers: Layers,
    /// Its roles.
    pub flags: Flags,
    /// What a hit pays.
    pub score: i16,
    /// How it answers a hit.
    pub material: Material,
    /// Whether it takes part in the scan at first.
    pub starts_active: bool,
}
