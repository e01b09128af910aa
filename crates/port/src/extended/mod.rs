//! The x87's 80-bit real.

mod decimal;

use std::fmt;

use crate::spelling::Hex;

const SIGN: u128 = 1 << 79;
const INTEGER_BIT: u64 = 1 << 63;
const QUIET_BIT: u64 = 1 << 62;
const HIGHEST_EXPONENT: u16 = 0x7fff;
/// The power of two of the last place of the smallest numbers.
const LOWEST_POWER: i32 = -16445;
/// The same for an `f64`.
const LOWEST_F64_POWER: i32 = -1074;

/// An `f80`: Pascal's `Extended`, or C's `long double`. It holds any ten bytes, and two are equal
/// if all their bits are.
///
/// It does no arithmetic. [`to_bits`](Self::to_bits) and [`from_bits`](Self::from_bits) fit those
/// of `X87DoubleExtended` in the crate `rustc_apfloat`, which does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Extended([u8; 10]);

impl Extended {
    /// Takes the bytes in memory order.
    pub const fn from_bytes(bytes: [u8; 10]) -> Self {
        Self(bytes)
    }

    /// The bytes in memory order.
    pub const fn to_bytes(self) -> [u8; 10] {
        self.0
    }

    /// Takes the low 80 bits.
    pub fn from_bits(bits: u128) -> Self {
        Self(std::array::from_fn(|index| bits.to_le_bytes()[index]))
    }

    /// The sign is bit 79.
    pub fn to_bits(self) -> u128 {
        self.0.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte))
    }

    /// The nearest `f64`. An unnormal form gives a NaN.
    pub fn to_f64(self) -> f64 {
        let (exponent, significand) = (self.exponent(), self.significand());
        let infinity = f64::INFINITY.to_bits();
        let size = match exponent {
            0 => 0,
            HIGHEST_EXPONENT if significand == INTEGER_BIT => infinity,
            _ if self.rank().is_none() => infinity | (significand | QUIET_BIT) << 1 >> 12,
            _ => {
                let last_place = (self.power() + 11).max(LOWEST_F64_POWER);
                let kept = rounded(significand.into(), last_place - self.power());
                // The leading bit, and any carry out of it, adds to the exponent.
                let bits = (((last_place - LOWEST_F64_POWER) as u128) << 52) + kept;
                bits.min(infinity.into()) as u64
            }
        };
        f64::from_bits(u64::from(self.is_negative()) << 63 | size)
    }

    /// The value that is nearest to a decimal. `None` if the text is none, or is too large.
    pub fn from_decimal(text: &str) -> Option<Self> {
        decimal::parse(text)
    }

    /// How many last places it is above `other`, if both are numbers and an `i64` can say.
    #[doc(hidden)]
    pub fn last_places_from(self, other: Self) -> Option<i64> {
        (self.rank()? - other.rank()?).try_into().ok()
    }

    fn of_parts(is_negative: bool, exponent: u16, significand: u64) -> Self {
        let sign = if is_negative { SIGN } else { 0 };
        Self::from_bits(sign | u128::from(exponent) << 64 | u128::from(significand))
    }

    /// The number that is nearest to `whole * 2^power`. `None` if that is too large.
    fn nearest(is_negative: bool, whole: u128, power: i32) -> Option<Self> {
        let Some(leading) = whole.checked_ilog2() else {
            return Some(Self::of_parts(is_negative, 0, 0));
        };
        let last_place = (power + leading as i32 - 63).max(LOWEST_POWER);
        let rank =
            (((last_place - LOWEST_POWER) as u128) << 63) + rounded(whole, last_place - power);
        let exponent = u16::try_from(rank >> 63).ok().filter(|&it| it < HIGHEST_EXPONENT)?;
        let integer_bit = if exponent == 0 { 0 } else { INTEGER_BIT };
        Some(Self::of_parts(is_negative, exponent, rank as u64 & !INTEGER_BIT | integer_bit))
    }

    fn is_negative(self) -> bool {
        self.to_bits() & SIGN != 0
    }

    fn exponent(self) -> u16 {
        (self.to_bits() >> 64) as u16 & HIGHEST_EXPONENT
    }

    fn significand(self) -> u64 {
        self.to_bits() as u64
    }

    /// The power of two of its last place.
    fn power(self) -> i32 {
        i32::from(self.exponent().max(1)) - 1 + LOWEST_POWER
    }

    /// Its place among the finite numbers. `None` for a NaN, an infinity, and the unnormal forms
    /// whose integer bit does not fit their exponent.
    fn rank(self) -> Option<i128> {
        let (exponent, significand) = (self.exponent(), self.significand());
        let is_number =
            exponent != HIGHEST_EXPONENT && (exponent == 0) == (significand & INTEGER_BIT == 0);
        let size = i128::from(exponent) << 63 | i128::from(significand & !INTEGER_BIT);
        is_number.then_some(if self.is_negative() { -size } else { size })
    }
}

/// Drops the lowest `bits` of `whole`, which is below 2^126. A half goes to the even number.
fn rounded(whole: u128, bits: i32) -> u128 {
    if bits <= 0 {
        return whole << -bits;
    }
    let bits = bits.min(127);
    (whole + (1 << (bits - 1)) - 1 + (whole >> bits & 1)) >> bits
}

/// The very same number, as `fld` loads it.
impl From<f64> for Extended {
    fn from(value: f64) -> Self {
        let (is_negative, bits) = (value.is_sign_negative(), value.to_bits());
        let (exponent, fraction) = ((bits >> 52 & 0x7ff) as i32, bits & ((1 << 52) - 1));
        let whole = fraction | u64::from(exponent != 0) << 52;
        let power = exponent.max(1) - 1 + LOWEST_F64_POWER;
        let number = Self::nearest(is_negative, whole.into(), power).filter(|_| value.is_finite());
        let quiet = if value.is_nan() { QUIET_BIT } else { 0 };
        number.unwrap_or(Self::of_parts(is_negative, HIGHEST_EXPONENT, whole << 11 | quiet))
    }
}

/// Within the range of an `f64`, a decimal that reads back to the same bits. Otherwise `0x` and the bytes.
impl fmt::Display for Extended {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match decimal::text(*self) {
            Some(text) => f.write_str(&text),
            None => Hex(&self.0).fmt(f),
        }
    }
}
