//! An `f80` from a decimal and back, exactly.

use borland::big::Big;

use super::Extended;

/// No value has more digits than this, even when all are written out.
const MAX_BYTES: usize = 17_000;
/// Every number but zero lies between `10^-DECADES` and `10^DECADES`, with room to round.
const DECADES: i64 = 4952;
/// The significand, a bit that decides the rounding, and one more in case the first is zero.
const QUOTIENT_BITS: i32 = 66;
/// So many digits tell any two numbers apart.
const MAX_DIGITS: usize = 21;
/// A number that needs more zeros than this around its digits is written with an exponent.
const MAX_PADDING: i32 = 3;

pub(super) fn parse(text: &str) -> Option<Extended> {
    // This settles the syntax, but for `inf` and `nan`.
    let is_negative =
        text.parse::<f64>().ok().filter(|_| text.len() <= MAX_BYTES)?.is_sign_negative();
    let unsigned = text.trim_start_matches(['-', '+']);
    if unsigned.starts_with(char::is_alphabetic) {
        return None;
    }
    let (number, power) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let beyond = if power.starts_with('-') { i32::MIN } else { i32::MAX };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let power = i64::from(power.parse().unwrap_or(beyond)) - fraction.len() as i64;
    let digits = [whole, fraction].concat();
    let digits = digits.trim_start_matches('0');
    let decade = digits.len() as i64 + power;
    if digits.is_empty() || decade < -DECADES {
        return Extended::nearest(is_negative, 0, 0);
    }
    if decade > DECADES {
        return None;
    }
    // A limb holds 19 digits, and the time grows with the limbs.
    let (whole, power) = match (digits.len() as i64).max(decade).max(-power) {
        ..70 => binary::<4>(digits, power as i32),
        70..600 => binary::<32>(digits, power as i32),
        _ => binary::<1160>(digits, power as i32),
    };
    Extended::nearest(is_negative, whole, power)
}

/// `digits * 10^power` as a whole number and a power of two. The last bit stands for all the rest.
fn binary<const LIMBS: usize>(digits: &str, power: i32) -> (u128, i32) {
    let (mut rest, mut unit) = (Big::<LIMBS>::new(0), Big::new(1));
    digits.bytes().for_each(|digit| rest.mul_add(10, (digit - b'0').into()));
    rest.mul_power(10, power);
    unit.mul_power(10, -power);
    let first_place = rest.width() - unit.width();
    rest.mul_power(2, -first_place);
    unit.mul_power(2, first_place);
    let mut whole = 0;
    for _ in 0..QUOTIENT_BITS {
        whole = whole << 1 | u128::from(rest.try_sub(&unit));
        rest.mul(2);
    }
    (whole << 1 | u128::from(!rest.is_below(&Big::new(1))), first_place - QUOTIENT_BITS)
}

/// A short decimal that reads back as `value`.
pub(super) fn text(value: Extended) -> Option<String> {
    // A spreadsheet would spoil a decimal beyond an `f64`'s range, and it is slow to work out.
    let double = value.to_f64();
    value.rank().filter(|&rank| rank == 0 || double.is_normal())?;
    let reads_back = |text: &String| parse(text) == Some(value);
    Some(format!("{double:?}")).filter(reads_back).or_else(|| {
        let (digits, power) = leading_digits(value);
        let sign = if value.is_negative() { "-" } else { "" };
        let mut spellings = (19..=MAX_DIGITS).map(|count| {
            let dropped = digits.ilog10() + 1 - count as u32;
            let kept = (digits / 10_u128.pow(dropped - 1) + 5) / 10;
            format!("{sign}{}", spelled(kept, power + dropped as i32, count))
        });
        spellings.find(reads_back)
    })
}

/// More than [`MAX_DIGITS`] digits of a number in the range of an `f64`, and the last one's power of ten.
fn leading_digits(value: Extended) -> (u128, i32) {
    let (mut rest, mut unit) = (Big::<20>::new(value.significand()), Big::new(1));
    // This starts at or above the leading digit, however the logarithm is rounded.
    let mut power = value.to_f64().abs().log10() as i32 + 1;
    rest.mul_power(2, value.power());
    rest.mul_power(10, -power);
    unit.mul_power(2, -value.power());
    unit.mul_power(10, power);
    let mut digits = 0;
    loop {
        while rest.try_sub(&unit) {
            digits += 1;
        }
        if digits >= 10_u128.pow(MAX_DIGITS as u32) {
            return (digits, power);
        }
        rest.mul(10);
        digits *= 10;
        power -= 1;
    }
}

/// Writes `digits * 10^power`, of which `count` digits are known. It always has a point, because
/// twenty bare digits could be taken for the bytes.
fn spelled(digits: u128, power: i32, count: usize) -> String {
    let digits = digits.to_string();
    let whole_digits = power + digits.len() as i32;
    let digits = digits.trim_end_matches('0');
    let with_point = |whole: usize| match digits.split_at_checked(whole) {
        Some((whole, fraction)) if !fraction.is_empty() => format!("{whole}.{fraction}"),
        _ => format!("{digits:0<whole$}.0"),
    };
    let most = (digits.len() as i32 + MAX_PADDING).min(count as i32);
    if !(1 - MAX_PADDING..=most).contains(&whole_digits) {
        format!("{}E{:+}", with_point(1), whole_digits - 1)
    } else if whole_digits > 0 {
        with_point(whole_digits as usize)
    } else {
        format!("0.{}{digits}", "0".repeat(-whole_digits as usize))
    }
}
