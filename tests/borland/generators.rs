//! `rand`, `srand` and the x87's `Random`. The numbers are those of the compilers' own code.

use borland::log::{self, Number};
use borland::{Rand, Random, RandomFormula, real};

#[test]
fn rand_gives_each_librarys_sequence() {
    for (mut generator, numbers) in [
        (Rand::microsoft(1), [41, 18_467, 6_334, 26_500]),
        (Rand::borland(1), [346, 130, 10_982, 1_090]),
    ] {
        assert_eq!(numbers.map(|_| generator.rand()), numbers);
        generator.srand(0xfffe);
        assert_eq!(generator.seed, 0xfffe);
    }
}

#[test]
fn the_x87s_random_differs_from_the_reals_and_between_versions() {
    let x87 = |seed, formula| Random::with_formula(seed, formula).x87();
    assert_eq!(Random::new(1_234_567_890).real().to_f64(), 0.437_291_509_239_003_06);
    assert_eq!(x87(1_234_567_890, RandomFormula::Bp7), 0.937_291_509_239_003_1);
    assert_eq!(x87(1_234_567_890, RandomFormula::Tpw), 0.874_583_018_478_006_1);
    // The next seed is 2^31.
    assert_eq!(x87(2_796_574_515, RandomFormula::Bp7), 0.0);
    assert_eq!(x87(2_796_574_515, RandomFormula::Tpw), 1.0);
}

#[test]
fn draws_are_logged_with_the_callers_line() {
    let mut generator = Rand::microsoft(7);
    log::start();
    let (line, _) = (line!(), (generator.srand(1), generator.rand(), Random::new(0).x87()));
    let entries = log::finish();
    let logged: Vec<_> =
        entries.iter().map(|it| (it.name, &it.operands[..], &it.results[..])).collect();
    let half = Number::Real(real!("0.50000000023283064365386962890625"));
    let expected: [(_, &[_], &[_]); 3] = [
        ("srand", &[Number::Whole(1)], &[]),
        ("rand", &[], &[Number::Whole(41)]),
        ("random_x87", &[], &[half]),
    ];
    assert_eq!(logged, expected);
    assert!(entries.iter().all(|it| (it.place.file(), it.place.line()) == (file!(), line)));
}
