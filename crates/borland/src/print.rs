//! A Real as the shortest text that reads back to the same bytes.

use std::fmt;
use std::ops::Range;

use crate::raw::{INTEGER_EXPONENT, LEADING_BIT, Raw};
use crate::{Dialect, Real};

/// The powers of ten of a leading digit that are written without an exponent. Up to 10^12 every
/// whole number is a Real, so no padding zero stands for a digit that was lost.
const PLAIN: Range<i32> = -7..12;

/// No number here exceeds 180 bits.
type Big = crate::big::Big<4>;

/// The shortest decimal that reads back to the same bytes, and the nearest such. A zero with stray
/// bits has no decimal and is written as `0x` and its bytes. Width applies; precision does not.
impl<D: Dialect> fmt::Display for Real<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let raw = self.raw;
        if raw == Raw::ZERO {
            f.pad_integral(true, "", "0")
        } else if raw.is_zero() {
            f.pad_integral(true, "", &bytes_text(raw))
        } else {
            let (digits, power) = shortest(raw);
            f.pad_integral(!raw.is_negative(), "", &decimal_text(digits, power))
        }
    }
}

impl<D: Dialect> fmt::Debug for Real<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} ({})", bytes_text(self.raw))
    }
}

fn bytes_text(raw: Raw) -> String {
    let [a, b, c, d, e, f] = raw.0;
    format!("{:#014x}", u64::from_be_bytes([0, 0, a, b, c, d, e, f]))
}

/// Writes `digits * 10^power`.
fn decimal_text(digits: u64, power: i32) -> String {
    let digits = digits.to_string();
    let leading_power = power + digits.len() as i32 - 1;
    let digits = digits.trim_end_matches('0');
    if !PLAIN.contains(&leading_power) {
        format!("{}e{leading_power}", with_point(digits, 1))
    } else if leading_power < 0 {
        format!("0.{}{digits}", "0".repeat((-leading_power - 1) as usize))
    } else {
        with_point(digits, leading_power as usize + 1)
    }
}

fn with_point(digits: &str, whole_digits: usize) -> String {
    if digits.len() > whole_digits {
        let (whole, fraction) = digits.split_at(whole_digits);
        format!("{whole}.{fraction}")
    } else {
        format!("{digits:0<whole_digits$}")
    }
}

/// Steele and White's method: produce digits until cutting off there, or rounding up there, gives
/// a number that reads back as `raw`. The result is `digits * 10^power`.
fn shortest(raw: Raw) -> (u64, i32) {
    // In quarters of a last place, because the Reals are twice as dense below a power of two.
    let quarter = i32::from(raw.exponent()) - INTEGER_EXPONENT - 2;
    let reach_below = if raw.significand() == LEADING_BIT { 1 } else { 2 };
    let mut numerators = [4 * raw.significand(), reach_below, 2].map(Big::new);
    let mut unit = Big::new(1);

    // Starts at or above the leading digit, as 0.3 is a little under log10(2). Leading zeros are harmless.
    let mut power = (i32::from(raw.exponent()) - 128) * 3 / 10 + 1;
    for numerator in &mut numerators {
        numerator.mul_power(2, quarter);
        numerator.mul_power(10, -power);
    }
    unit.mul_power(2, -quarter);
    unit.mul_power(10, power);

    let mut digits = 0;
    loop {
        let [rest, reach_below, reach_above] = &mut numerators;
        while rest.try_sub(&unit) {
            digits += 1;
        }
        let mut shortfall = unit;
        shortfall.try_sub(rest);
        // Halves read away from zero, so the lower bound belongs to `raw` and the upper does not.
        let down_reads_back = !reach_below.is_below(rest);
        let up_reads_back = shortfall.is_below(reach_above);
        if down_reads_back && (!up_reads_back || rest.is_below(&shortfall)) {
            return (digits, power);
        }
        if up_reads_back {
            return (digits + 1, power);
        }
        numerators.iter_mut().for_each(|numerator| numerator.mul(10));
        digits *= 10;
        power -= 1;
    }
}
