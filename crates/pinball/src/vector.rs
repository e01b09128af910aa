//! Pairs of coordinates. y grows downward.

use std::ops::{Add, AddAssign, Sub};

use borland::{Bp7, Calc, Real48, long};

use crate::Result;

pub(crate) const MILLIPIXELS_PER_PIXEL: i32 = 1000;

/// A point or an offset in the table's geometry, in whole pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pixels {
    /// Rightward.
    pub x: i16,
    /// Downward.
    pub y: i16,
}

impl Pixels {
    /// The same point in the units that balls move in.
    pub fn to_millipixels(self) -> Vector {
        Vector::new(millipixels(self.x), millipixels(self.y))
    }

    /// The same numbers, for use where only the direction matters.
    pub(crate) fn to_direction(self) -> Vector {
        Vector::new(self.x.into(), self.y.into())
    }
}

pub(crate) fn millipixels(pixels: i16) -> i32 {
    i32::from(pixels) * MILLIPIXELS_PER_PIXEL
}

/// Pascal's `div`.
pub(crate) fn quotient(dividend: i32, divisor: i32) -> Result<i32> {
    long::div_rem(dividend, divisor).map(|(quotient, _)| quotient)
}

/// A position in millipixels, or a velocity in millipixels a substep. Its arithmetic wraps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Vector {
    /// Rightward.
    pub x: i32,
    /// Downward.
    pub y: i32,
}

impl Vector {
    /// From its components.
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    pub(crate) fn dot(self, other: Self) -> i32 {
        self.x.wrapping_mul(other.x).wrapping_add(self.y.wrapping_mul(other.y))
    }

    /// Turned a quarter clockwise on screen: from along a surface to into it.
    pub(crate) fn turned(self) -> Self {
        Self::new(self.y.wrapping_neg(), self.x)
    }

    pub(crate) fn length_squared(self) -> Calc<Bp7> {
        Real48::from(self.x).sqr() + Real48::from(self.y).sqr()
    }

    pub(crate) fn length(self) -> Calc<Bp7> {
        self.length_squared().sqrt()
    }
}

impl Add for Vector {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x.wrapping_add(other.x), self.y.wrapping_add(other.y))
    }
}

impl AddAssign for Vector {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Vector {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x.wrapping_sub(other.x), self.y.wrapping_sub(other.y))
    }
}
