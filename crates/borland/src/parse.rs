//! Text to the nearest Real, exactly. All of it is `const`, so `real!` and `FromStr` are one parser.

use std::fmt;
use std::str::FromStr;

use crate::raw::{GUARD_BITS, Raw, WIDE_BITS};
use crate::{Dialect, Real};

/// Room for every digit of any Real, or of a point halfway between two.
const MAX_LENGTH: usize = 256;
/// Every Real but zero lies between `10^-DECADES` and `10^DECADES`.
const DECADES: i32 = 39;

/// Holds `10^(MAX_LENGTH + DECADES)`, which has 980 bits.
type Big = crate::big::Big<16>;

/// A [`Real48`](crate::Real48) constant, converted at compile time to the nearest value.
/// A second argument selects another dialect.
///
/// ```
/// use borland::{Real, Real48, Tpw, real};
///
/// const DAMPING: Real48 = real!(-0.4);
/// const OLDER: Real<Tpw> = real!("-4e-1", Tpw);
/// assert_eq!(DAMPING.to_bytes(), [0x7f, 0xcd, 0xcc, 0xcc, 0xcc, 0xcc]);
/// assert_eq!(OLDER.to_bytes(), DAMPING.to_bytes());
/// ```
///
/// A number that no Real can hold does not compile:
///
/// ```compile_fail,E0080
/// const HUGE: borland::Real48 = borland::real!(1e39);
/// ```
#[macro_export]
macro_rules! real {
    ($number:literal) => {
        $crate::real!($number, $crate::Bp7)
    };
    ($number:literal, $dialect:ty) => {
        const { $crate::Real::<$dialect>::from_literal(::core::concat!($number)) }
    };
}

/// Why a text is not a Real.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParseRealError {
    /// Not a decimal number.
    Malformed,
    /// `0x` followed by anything but 12 hex digits.
    MalformedBytes,
    /// Rounds to more than the largest Real.
    Overflow,
    /// Not zero, but rounds to less than the smallest Real.
    Underflow,
    /// Longer than 256 bytes.
    TooLong,
}

impl ParseRealError {
    const fn message(self) -> &'static str {
        match self {
            Self::Malformed => "expected a decimal number such as -12.5 or 1.25e-3",
            Self::MalformedBytes => "expected exactly 12 hex digits after 0x",
            Self::Overflow => "too large for a Real48, whose largest size is about 1.7e38",
            Self::Underflow => "too close to 0 for a Real48, whose smallest size is about 2.94e-39",
            Self::TooLong => "too long for a number: the limit is 256 characters",
        }
    }
}

impl fmt::Display for ParseRealError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for ParseRealError {}

/// Reads a decimal number as the nearest Real, halves away from zero, or `0x` and 12 hex digits
/// as the bytes in memory order.
impl<D: Dialect> FromStr for Real<D> {
    type Err = ParseRealError;

    fn from_str(text: &str) -> Result<Self, ParseRealError> {
        parse(text).map(Self::from_raw)
    }
}

impl<D: Dialect> Real<D> {
    /// For `real!` alone, where the panic is a compile error.
    #[doc(hidden)]
    pub const fn from_literal(text: &str) -> Self {
        match parse(text) {
            Ok(raw) => Self::from_raw(raw),
            Err(error) => panic!("{}", error.message()),
        }
    }
}

const fn parse(text: &str) -> Result<Raw, ParseRealError> {
    if text.len() > MAX_LENGTH {
        return Err(ParseRealError::TooLong);
    }
    if let [b'0', b'x' | b'X', digits @ ..] = text.as_bytes() {
        return parse_bytes(digits);
    }
    match Decimal::parse(text.as_bytes()) {
        Some(decimal) => decimal.nearest(),
        None => Err(ParseRealError::Malformed),
    }
}

const fn parse_bytes(digits: &[u8]) -> Result<Raw, ParseRealError> {
    // `from_str_radix` alone would accept a leading plus sign.
    if digits.len() != 12 || !digits[0].is_ascii_hexdigit() {
        return Err(ParseRealError::MalformedBytes);
    }
    match str::from_utf8(digits) {
        Ok(digits) if let Ok(value) = u64::from_str_radix(digits, 16) => Ok(Raw::hex(value)),
        _ => Err(ParseRealError::MalformedBytes),
    }
}

const fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] | rest => (false, rest),
    }
}

/// Saturates, because a power that large is out of range whatever the digits are.
const fn parse_power(text: &[u8]) -> Option<i32> {
    let (negative, mut rest) = split_sign(text);
    if rest.is_empty() {
        return None;
    }
    let mut size = 0_u16;
    while let [digit @ b'0'..=b'9', tail @ ..] = rest {
        size = size.saturating_mul(10).saturating_add((*digit - b'0') as u16);
        rest = tail;
    }
    match rest {
        [] if negative => Some(-(size as i32)),
        [] => Some(size as i32),
        _ => None,
    }
}

/// The number `digits * 10^power`.
struct Decimal {
    negative: bool,
    digits: Big,
    /// Without leading zeros.
    digit_count: i32,
    power: i32,
}

impl Decimal {
    const fn parse(text: &[u8]) -> Option<Self> {
        let (negative, mut rest) = split_sign(text);
        if !matches!(rest, [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]) {
            return None;
        }
        let mut decimal = Self { negative, digits: Big::new(0), digit_count: 0, power: 0 };
        let mut after_point = false;
        while let [byte, tail @ ..] = rest {
            match *byte {
                digit @ b'0'..=b'9' => decimal.push(digit - b'0', after_point),
                b'.' if !after_point => after_point = true,
                b'e' | b'E' if let Some(power) = parse_power(tail) => {
                    decimal.power += power;
                    break;
                }
                _ => return None,
            }
            rest = tail;
        }
        Some(decimal)
    }

    const fn push(&mut self, digit: u8, after_point: bool) {
        if digit != 0 || self.digit_count != 0 {
            self.digits.mul_add(10, digit as u64);
            self.digit_count += 1;
        }
        if after_point {
            self.power -= 1;
        }
    }

    const fn nearest(self) -> Result<Raw, ParseRealError> {
        if self.digit_count == 0 {
            return Ok(Raw::ZERO);
        }
        let decade = self.digit_count + self.power;
        if decade > DECADES {
            return Err(ParseRealError::Overflow);
        }
        if decade <= -DECADES {
            return Err(ParseRealError::Underflow);
        }
        let (mut numerator, mut denominator) = (self.digits, Big::new(1));
        numerator.mul_power(10, self.power);
        denominator.mul_power(10, -self.power);
        let (power_of_two, wide) = binary_quotient(numerator, denominator);
        match Raw::rounded(self.negative, Raw::ONE.exponent() as i32 + power_of_two, wide) {
            Ok(raw) if raw.is_zero() => Err(ParseRealError::Underflow),
            Ok(raw) => Ok(raw),
            Err(_) => Err(ParseRealError::Overflow),
        }
    }
}

/// The power of two of a quotient's leading bit, and the quotient as a wide significand.
/// Only the first guard bit is computed, as that one decides the rounding.
const fn binary_quotient(mut numerator: Big, mut denominator: Big) -> (i32, u64) {
    let mut power = numerator.width() - denominator.width();
    numerator.mul_power(2, -power);
    denominator.mul_power(2, power);
    if numerator.is_below(&denominator) {
        numerator.mul(2);
        power -= 1;
    }
    let mut wide = 0;
    let mut bit = WIDE_BITS;
    while bit >= GUARD_BITS {
        bit -= 1;
        wide |= (numerator.try_sub(&denominator) as u64) << bit;
        numerator.mul(2);
    }
    (power, wide)
}
