//! Parsing and printing, judged by the standard library's exact `f64` conversions: an `f64` holds
//! every Real, and every point halfway between two.

use borland::{ParseRealError, Real48, real};
use proptest::prelude::*;

const LAST_FRACTION: u64 = (1 << 39) - 1;

fn positive(exponent: u8, fraction: u64) -> Real48 {
    let [bytes @ .., _, _] = (fraction << 8 | u64::from(exponent)).to_le_bytes();
    Real48::from_bytes(bytes)
}

/// The numbers that round to a positive Real, from `low` up to but not including `high`.
fn rounding_interval(x: Real48) -> (f64, f64) {
    let half_place = 1 << 12;
    let bits = x.to_f64().to_bits();
    (f64::from_bits(bits - half_place), f64::from_bits(bits + half_place))
}

/// A positive number as its leading power of ten and its digits, which sorts by value.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
struct Exact(i32, String);

impl Exact {
    fn rounded(value: f64, digits: usize) -> Self {
        let text = format!("{value:.*e}", digits - 1);
        let (digits, power) = text.split_once('e').unwrap();
        Self(power.parse().unwrap(), digits.replace('.', "").trim_end_matches('0').into())
    }

    fn of(value: f64) -> Self {
        Self::rounded(value, 200)
    }

    fn text(&self) -> String {
        format!("0.{}e{}", self.1, self.0 + 1)
    }

    fn just_below(&self) -> Self {
        let (head, last) = self.1.split_at(self.1.len() - 1);
        Self(self.0, format!("{head}{}{}", last.parse::<u8>().unwrap() - 1, "9".repeat(60)))
    }

    fn rounds_to(&self, x: Real48) -> bool {
        let (low, high) = rounding_interval(x);
        (Self::of(low)..Self::of(high)).contains(self)
    }
}

fn check_rounding_boundaries(x: Real48) {
    let (low, high) = rounding_interval(x);
    let (low, high) = (Exact::of(low), Exact::of(high));
    let places_from_x = |number: Exact| number.text().parse::<Real48>().map(|y| y.ulps_from(x));
    let below = if x == positive(1, 0) { Err(ParseRealError::Underflow) } else { Ok(-1) };
    let above =
        if x == positive(255, LAST_FRACTION) { Err(ParseRealError::Overflow) } else { Ok(1) };
    assert_eq!(places_from_x(low.just_below()), below, "{x:?}");
    assert_eq!(places_from_x(low), Ok(0), "{x:?}");
    assert_eq!(places_from_x(high.just_below()), Ok(0), "{x:?}");
    assert_eq!(places_from_x(high), above, "{x:?}");
}

fn check_shortest_and_nearest(x: Real48) {
    let text = x.to_string();
    assert_eq!(text.parse(), Ok(x));
    // An f64 keeps 15 digits unchanged, and no Real needs that many.
    let printed = Exact::rounded(text.parse().unwrap(), 15);
    assert!(printed.rounds_to(x), "{x:?}");
    let length = printed.1.len();
    // If any number of some length lies in the interval, so does the one nearest to its middle.
    let (low, high) = rounding_interval(x);
    for shorter in 1..length {
        assert!(!Exact::rounded(low.midpoint(high), shorter).rounds_to(x), "{x:?}");
    }
    // `next_up` makes a tie go away from zero.
    let nearest = Exact::rounded(x.to_f64().next_up(), length);
    let plainly_nearest = Exact::rounded(x.to_f64(), length);
    assert!(printed == nearest || printed == plainly_nearest || !nearest.rounds_to(x), "{x:?}");
}

#[test]
fn both_ends_of_every_binade_convert_exactly() {
    for exponent in 1..=255 {
        for fraction in [0, 1, LAST_FRACTION] {
            check_rounding_boundaries(positive(exponent, fraction));
            check_shortest_and_nearest(positive(exponent, fraction));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_bytes_read_back(bytes: [u8; 6]) {
        let x = Real48::from_bytes(bytes);
        prop_assert_eq!(x.to_string().parse(), Ok(x));
    }

    #[test]
    fn parsing_changes_value_exactly_halfway(exponent in 1..=255_u8, fraction in 0..=LAST_FRACTION) {
        check_rounding_boundaries(positive(exponent, fraction));
    }

    #[test]
    fn printing_is_shortest(exponent in 1..=255_u8, fraction in 0..=LAST_FRACTION) {
        check_shortest_and_nearest(positive(exponent, fraction));
    }

    #[test]
    fn short_decimals_keep_their_digits(digits in "[1-9]([0-9]{0,9}[1-9])?", power in -38..38) {
        let number = Exact(power, digits);
        let x: Real48 = number.text().parse().unwrap();
        prop_assert!(number.rounds_to(x));
        prop_assert_eq!(Exact::rounded(x.to_string().parse().unwrap(), 15), number);
    }

    #[test]
    fn decimal_syntax_is_that_of_f64(text in "[-+0-9.eE, é]{0,7}") {
        let malformed = text.parse::<Real48>() == Err(ParseRealError::Malformed);
        prop_assert_eq!(malformed, text.parse::<f64>().is_err());
    }
}

#[test]
fn each_spelling_prints_in_one_form() {
    for (text, printed) in [
        ("-0.0", "0"),
        ("0e99999999999", "0"),
        ("+.40", "0.4"),
        ("0012.", "12"),
        ("-1.5E+03", "-1500"),
        ("1e-7", "0.0000001"),
        ("9.5e-8", "9.5e-8"),
        ("999999999999", "999999999999"),
        ("1000000000000", "1e12"),
        ("0X8221A2DA0F49", "3.14159265359"),
        ("0x000000000080", "0x000000000080"),
    ] {
        assert_eq!(text.parse::<Real48>().unwrap().to_string(), printed);
    }
    assert_eq!(format!("{:>6.0}|{:<4}|", real!(-0.25), real!(1)), " -0.25|1   |");
}

#[test]
fn bad_text_names_its_cause() {
    use ParseRealError::*;
    for (text, error) in [
        ("", Malformed),
        ("1,5", Malformed),
        ("NaN", Malformed),
        ("-0x810000000000", Malformed),
        ("0x81", MalformedBytes),
        ("0x+81000000000", MalformedBytes),
        ("0x8100000000é", MalformedBytes),
        ("1.8e38", Overflow),
        ("1e99999999999999999999", Overflow),
        (&"9".repeat(256), Overflow),
        ("2.9e-39", Underflow),
        ("-1e-99999999999999999999", Underflow),
        (&"0".repeat(257), TooLong),
    ] {
        assert_eq!(text.parse::<Real48>(), Err(error), "{text}");
    }
}

#[test]
fn the_longest_text_is_read_at_every_size() {
    for power in -38..=38 {
        let longest = format!("{}e{}", "9".repeat(251), power - 251);
        assert_eq!(longest.parse::<Real48>().unwrap(), format!("1e{power}").parse().unwrap());
    }
}
