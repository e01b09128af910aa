//! Sqrt, Sin, Cos, Ln, Exp and ArcTan on bare bytes.
//!
//! Every step rounds in the dialect's own arithmetic, so the order of the steps is part of the result.

use crate::arithmetic::{add, compare, div, frac, mul, round, sqr, sub};
use crate::constants::{
    ATAN_SECTORS, ATAN_SERIES, EXP_SERIES, HALF_LN2, HALF_PI, LN_SERIES, LN2, ROOT_HALF, ROOT2,
    SIN_SERIES, TWO_PI,
};
use crate::raw::{Outcome, Raw};
use crate::{Dialect, RuntimeError};

/// Below this exponent Sin returns its argument.
const LEAST_SIN_EXPONENT: u8 = 108;
/// Below this exponent a logarithm counts as zero.
const LEAST_LN_EXPONENT: u8 = 103;
/// From this exponent on, a power of two is at least 128.
const OVERFLOWING_POWER_EXPONENT: u8 = 136;

fn at_least(a: Raw, b: Raw) -> bool {
    compare(a, b).is_ge()
}

/// Newton's iteration, until a step is 20 binary places smaller than the first guess.
pub(crate) fn sqrt<D: Dialect>(x: Raw) -> Outcome {
    if x.is_zero() {
        return Ok(x);
    }
    if x.is_negative() {
        return Err(RuntimeError::InvalidOperation);
    }
    let mut root = x.with_exponent(x.exponent() / 2 + 64);
    let settled_below = root.exponent() - 20;
    loop {
        let next = add::<D>(div(x, root)?, root)?.scaled(-1)?;
        if sub::<D>(next, root)?.exponent() < settled_below {
            return Ok(next);
        }
        root = next;
    }
}

pub(crate) fn sin<D: Dialect>(mut x: Raw) -> Outcome {
    if x.exponent() < LEAST_SIN_EXPONENT {
        return Ok(x);
    }
    if at_least(x.abs(), TWO_PI) {
        x = mul::<D>(frac::<D>(div(x, TWO_PI)?)?, TWO_PI)?;
    }
    if x.is_negative() {
        x = add::<D>(x, TWO_PI)?;
    }
    let second_half_turn = at_least(x, Raw::PI);
    if second_half_turn {
        x = sub::<D>(x, Raw::PI)?;
    }
    if at_least(x, HALF_PI) {
        x = sub::<D>(Raw::PI, x)?;
    }
    if x.exponent() >= LEAST_SIN_EXPONENT {
        x = odd_series::<D>(&SIN_SERIES, x)?;
    }
    Ok(if second_half_turn { x.negated() } else { x })
}

pub(crate) fn cos<D: Dialect>(x: Raw) -> Outcome {
    sin::<D>(sub::<D>(x, HALF_PI)?.negated())
}

pub(crate) fn ln<D: Dialect>(x: Raw) -> Outcome {
    if x.is_zero() || x.is_negative() {
        return Err(RuntimeError::InvalidOperation);
    }
    let power = i32::from(x.exponent()) - i32::from(Raw::ONE.exponent());
    let near_one = mul::<D>(x.with_exponent(Raw::ONE.exponent()), ROOT_HALF)?;
    let ratio = div(sub::<D>(near_one, Raw::ONE)?, add::<D>(near_one, Raw::ONE)?)?;
    let of_significand = add::<D>(odd_series::<D>(&LN_SERIES, ratio)?.scaled(1)?, HALF_LN2)?;
    let logarithm = add::<D>(of_significand, mul::<D>(Raw::from_long(power), LN2)?)?;
    Ok(if logarithm.exponent() < LEAST_LN_EXPONENT { Raw::ZERO } else { logarithm })
}

/// Works on `|x|` and inverts at the end, so a very negative argument overflows too.
pub(crate) fn exp<D: Dialect>(x: Raw) -> Outcome {
    // The runtime overlooks an overflow in this one division.
    let Ok(power) = div(x.abs(), LN2) else {
        return Ok(Raw::ONE);
    };
    if power.exponent() >= OVERFLOWING_POWER_EXPONENT {
        return Err(RuntimeError::Overflow);
    }
    let halves = round::<D>(power.scaled(1)?)?;
    let rest = sub::<D>(power, Raw::from_long(halves).scaled(-1)?)?;
    let mut value = series::<D>(&EXP_SERIES, rest)?;
    if halves % 2 == 1 {
        value = mul::<D>(value, ROOT2)?;
    }
    value = value.scaled(halves / 2)?;
    if x.is_negative() { div(Raw::ONE, value) } else { Ok(value) }
}

pub(crate) fn arctan<D: Dialect>(x: Raw) -> Outcome {
    if x.is_zero() {
        return Ok(x);
    }
    let angle = if at_least(x.abs(), Raw::ONE) {
        sub::<D>(HALF_PI, arctan_up_to_one::<D>(div(Raw::ONE, x.abs())?)?)?
    } else {
        arctan_up_to_one::<D>(x.abs())?
    };
    Ok(if x.is_negative() { angle.with_sign(true) } else { angle })
}

fn arctan_up_to_one<D: Dialect>(x: Raw) -> Outcome {
    let Some(sector) = ATAN_SECTORS.iter().rfind(|sector| at_least(x, sector.start)) else {
        return odd_series::<D>(&ATAN_SERIES, x);
    };
    let rise = sub::<D>(x, sector.tangent)?;
    let run = add::<D>(mul::<D>(x, sector.tangent)?, Raw::ONE)?;
    add::<D>(odd_series::<D>(&ATAN_SERIES, div(rise, run)?)?, sector.angle)
}

/// Horner's rule, with a constant term of 1.
fn series<D: Dialect>(coefficients: &[Raw], x: Raw) -> Outcome {
    let mut sum = Raw::ZERO;
    for &coefficient in coefficients {
        sum = mul::<D>(add::<D>(sum, coefficient)?, x)?;
    }
    add::<D>(sum, Raw::ONE)
}

fn odd_series<D: Dialect>(coefficients: &[Raw], x: Raw) -> Outcome {
    mul::<D>(series::<D>(coefficients, sqr::<D>(x)?)?, x)
}
