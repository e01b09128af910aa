//! The layout of a Real's six bytes, and the rounding that ends every operation.
//!
//! Byte 0 is the exponent, and 0 there means zero whatever follows. Bytes 1 to 5 are the
//! significand, little-endian, with the sign stored in place of its leading 1.

use crate::RuntimeError;

pub(crate) type Outcome = Result<Raw, RuntimeError>;

/// A Real is worth `significand * 2^(exponent - INTEGER_EXPONENT)`.
pub(crate) const INTEGER_EXPONENT: i32 = 168;
pub(crate) const LEADING_BIT: u64 = 1 << 39;
pub(crate) const GUARD_BITS: u32 = 8;
/// The width of a significand with its guard bits.
pub(crate) const WIDE_BITS: u32 = 40 + GUARD_BITS;

const SIGN_BIT: u8 = 0x80;

/// A Real of no particular dialect.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Raw(pub [u8; 6]);

impl Raw {
    pub const ZERO: Self = Self([0; 6]);
    pub const ONE: Self = Self::hex(0x8100_0000_0000);
    pub const PI: Self = Self::hex(0x8221_a2da_0f49);

    /// From 12 hex digits in memory order.
    pub const fn hex(digits: u64) -> Self {
        let [_, _, bytes @ ..] = digits.to_be_bytes();
        Self(bytes)
    }

    pub const fn new(negative: bool, exponent: u8, significand: u64) -> Self {
        let [bytes @ .., _, _] = (significand << 8 | exponent as u64).to_le_bytes();
        Self(bytes).with_sign(negative)
    }

    /// Rounds a normalised significand with guard bits, halves away from zero.
    /// Underflow is a silent zero.
    pub const fn rounded(negative: bool, mut exponent: i32, wide: u64) -> Outcome {
        let mut significand = (wide + (1 << (GUARD_BITS - 1))) >> GUARD_BITS;
        if significand == 2 * LEADING_BIT {
            significand = LEADING_BIT;
            exponent += 1;
        }
        match exponent {
            ..=0 => Ok(Self::ZERO),
            1..=255 => Ok(Self::new(negative, exponent as u8, significand)),
            256.. => Err(RuntimeError::Overflow),
        }
    }

    pub const fn exponent(self) -> u8 {
        self.0[0]
    }

    pub const fn significand(self) -> u64 {
        let [_, a, b, c, d, e] = self.0;
        u64::from_le_bytes([a, b, c, d, e, 0, 0, 0]) | LEADING_BIT
    }

    /// The sign bit, which a zero can have too.
    pub const fn is_negative(self) -> bool {
        self.0[5] & SIGN_BIT != 0
    }

    pub const fn is_zero(self) -> bool {
        self.exponent() == 0
    }

    pub const fn with_exponent(mut self, exponent: u8) -> Self {
        self.0[0] = exponent;
        self
    }

    pub const fn with_sign(mut self, negative: bool) -> Self {
        self.0[5] = self.0[5] & !SIGN_BIT | if negative { SIGN_BIT } else { 0 };
        self
    }

    pub const fn abs(self) -> Self {
        self.with_sign(false)
    }

    /// Leaves a zero untouched.
    pub const fn negated(self) -> Self {
        if self.is_zero() { self } else { self.with_sign(!self.is_negative()) }
    }

    /// Times `2^power`, by changing the exponent alone. Leaves a zero untouched.
    pub const fn scaled(self, power: i32) -> Outcome {
        if self.is_zero() {
            return Ok(self);
        }
        let exponent = self.exponent() as i32 + power;
        Self::rounded(self.is_negative(), exponent, self.significand() << GUARD_BITS)
    }

    /// Exactly `magnitude / 2^fraction_bits`, for up to 32 fraction bits.
    pub const fn from_fixed(negative: bool, magnitude: u32, fraction_bits: u32) -> Self {
        if magnitude == 0 {
            return Self::ZERO;
        }
        let shift = LEADING_BIT.ilog2() - magnitude.ilog2();
        let exponent = INTEGER_EXPONENT as u32 - shift - fraction_bits;
        Self::new(negative, exponent as u8, (magnitude as u64) << shift)
    }

    pub const fn from_long(value: i32) -> Self {
        Self::from_fixed(value < 0, value.unsigned_abs(), 0)
    }

    /// The position among all values in ascending order, with every zero at 0.
    pub const fn rank(self) -> i64 {
        if self.is_zero() {
            return 0;
        }
        let whole_binades = (self.exponent() as u64 - 1) * LEADING_BIT;
        let rank = (whole_binades + (self.significand() - LEADING_BIT) + 1) as i64;
        if self.is_negative() { -rank } else { rank }
    }
}
