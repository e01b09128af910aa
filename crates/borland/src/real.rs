//! The stored value: six bytes and the dialect that computes with them.

use std::cmp::Ordering;
use std::marker::PhantomData;
use std::ops::Neg;

use crate::raw::{INTEGER_EXPONENT, Raw};
use crate::{Bp7, Dialect, arithmetic};

/// Borland's 6-byte `Real`, computed as dialect `D` computes it.
///
/// `==` compares the bytes. For Pascal's `=` and `<`, which treat zeros differently, use
/// [`compare`](Self::compare).
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Real<D: Dialect> {
    pub(crate) raw: Raw,
    dialect: PhantomData<D>,
}

/// The `Real` of Borland Pascal 7 and Delphi 1.
pub type Real48 = Real<Bp7>;

impl<D: Dialect> Real<D> {
    /// Six zero bytes.
    pub const ZERO: Self = Self::from_raw(Raw::ZERO);
    /// 1.
    pub const ONE: Self = Self::from_raw(Raw::ONE);
    /// The runtime's value of π.
    pub const PI: Self = Self::from_raw(Raw::PI);

    pub(crate) const fn from_raw(raw: Raw) -> Self {
        Self { raw, dialect: PhantomData }
    }

    /// From bytes in memory order. Every pattern is a valid Real.
    pub const fn from_bytes(bytes: [u8; 6]) -> Self {
        Self::from_raw(Raw(bytes))
    }

    /// The bytes in memory order.
    pub const fn to_bytes(self) -> [u8; 6] {
        self.raw.0
    }

    /// The same bytes in another dialect.
    pub const fn to_dialect<Other: Dialect>(self) -> Real<Other> {
        Real::from_raw(self.raw)
    }

    /// Whether the exponent byte is 0, whatever the other five hold.
    pub const fn is_zero(self) -> bool {
        self.raw.is_zero()
    }

    /// Pascal's `Abs`: clears the sign bit.
    pub const fn abs(self) -> Self {
        Self::from_raw(self.raw.abs())
    }

    /// Pascal's comparison, in which a zero with its sign bit set is less than one without.
    #[cfg_attr(feature = "log", track_caller)]
    pub fn compare(self, other: Self) -> Ordering {
        logged!("cmp", (self.raw, other.raw), arithmetic::compare(self.raw, other.raw))
    }

    /// How many last places `self` lies above `other`; negative if below.
    /// All zeros count as one value, next to the smallest number of each sign.
    pub const fn ulps_from(self, other: Self) -> i64 {
        self.raw.rank() - other.raw.rank()
    }

    /// The exact value, for display. Every zero gives `0.0`.
    pub fn to_f64(self) -> f64 {
        const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
        const BIAS: i32 = f64::MAX_EXP - 1;
        if self.is_zero() {
            return 0.0;
        }
        let significand = self.raw.significand();
        let top = significand.ilog2();
        let exponent = i32::from(self.raw.exponent()) - INTEGER_EXPONENT + top as i32 + BIAS;
        let fraction = (significand ^ (1 << top)) << (FRACTION_BITS - top);
        let sign = u64::from(self.raw.is_negative()) << (u64::BITS - 1);
        f64::from_bits(sign | (exponent as u64) << FRACTION_BITS | fraction)
    }
}

/// Flips the sign bit, but leaves a zero untouched.
impl<D: Dialect> Neg for Real<D> {
    type Output = Self;

    fn neg(self) -> Self {
        Self::from_raw(self.raw.negated())
    }
}

macro_rules! from_integers {
    ($($integer:ty),*) => {$(
        impl<D: Dialect> From<$integer> for Real<D> {
            fn from(value: $integer) -> Self {
                Self::from_raw(Raw::from_long(value.into()))
            }
        }
    )*};
}

from_integers!(i32, i16, u16);
