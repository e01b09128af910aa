//! What a port or a report uses beyond single operations: mixed operands, errors and distances.

use borland::{Random, Real, Real48, RuntimeError, Tpw, draws_between, real};
use proptest::prelude::*;

#[test]
fn operands_mix_and_keep_their_order() {
    let x = real!(8);
    let formulas = [
        x - 2,
        2 - x,
        x / 2,
        2 / x,
        1 - (x + x),
        x / (x * 2),
        (1 + x) - (3 * x),
        -(x + 1),
        (1 - x).abs(),
    ];
    let results = formulas.map(|formula| formula.value().unwrap().to_f64());
    assert_eq!(results, [6.0, -6.0, 4.0, 0.25, -15.0, 0.5, -15.0, -9.0, 7.0]);
    assert_eq!((x + 1).compare(10), Ok(std::cmp::Ordering::Less));
    assert_eq!((real!(2.5, Tpw) * Real::from(-1_i16)).round(), Ok(-3));
}

#[test]
fn the_first_error_wins() {
    let (by_zero, overflow) = (Real48::ONE / 0, real!(1e38).sqr());
    assert_eq!((by_zero + overflow).round(), Err(RuntimeError::DivisionByZero));
    assert_eq!((overflow / by_zero).sqrt().value(), Err(RuntimeError::Overflow));
    assert_eq!((Real48::ZERO * overflow).compare(by_zero), Err(RuntimeError::Overflow));
}

#[test]
fn negation_spares_a_zero_and_abs_does_not() {
    let signed_zero = Real48::from_bytes([0, 1, 2, 3, 4, 0x85]);
    assert_eq!(-Real48::ZERO, Real48::ZERO);
    assert_eq!(-signed_zero, signed_zero);
    assert_eq!(signed_zero.abs().to_bytes(), [0, 1, 2, 3, 4, 5]);
    assert_eq!(-Real48::ONE, real!(-1));
}

#[test]
fn last_places_count_across_zero_and_binades() {
    let smallest = real!("0x010000000000");
    assert_eq!(smallest.ulps_from(-smallest), 2);
    assert_eq!(real!(-2).ulps_from(real!(-1)), -(1 << 39));
    assert_eq!(real!("0x000102030485").ulps_from(Real48::ZERO), 0);
}

#[test]
fn half_the_cycle_is_the_farthest_distance() {
    assert_eq!(draws_between(7, 7 ^ (1 << 31)), i32::MIN);
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..Default::default() })]

    #[test]
    fn draws_between_counts_draws(seed: u32, draws in 0..100_000) {
        let mut random = Random::new(seed);
        for _ in 0..draws {
            random.below(0);
        }
        prop_assert_eq!(draws_between(seed, random.seed), draws);
        prop_assert_eq!(draws_between(random.seed, seed), -draws);
    }

    #[test]
    fn one_more_draw_adds_one_at_any_distance(from: u32, to: u32) {
        let mut random = Random::new(to);
        random.real();
        prop_assert_eq!(draws_between(from, random.seed), draws_between(from, to).wrapping_add(1));
    }

    #[test]
    fn sqrt_settles_near_the_root_at_every_exponent(mut bytes: [u8; 6]) {
        for exponent in 1..=255 {
            bytes[0] = exponent;
            let x = Real48::from_bytes(bytes).abs();
            let root = x.sqrt().value().unwrap().to_f64();
            prop_assert!((root / x.to_f64().sqrt() - 1.0).abs() < 1e-11, "{:?}", x);
        }
    }

    #[test]
    fn to_f64_is_exact(value: i32) {
        prop_assert_eq!(Real48::from(value).to_f64(), f64::from(value));
    }
}
