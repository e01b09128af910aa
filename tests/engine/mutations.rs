//! Seeded damage to good inputs: no parser panics, and what it accepts is consistent.

use std::panic::catch_unwind;

use fastrand::Rng;

use crate::{parsers, seeds};

#[rustfmt::skip]
const SPLINTERS: &[&str] = &[
    "\0\0", "\u{7f}", "é", "\u{feff}", "İ", "\n", "\r", " ", "\"", "\\", ",", ";", "[", "]", "(", ":", "+",
    "-", "@", "0", "0x", "ffff", "65536", "4294967296", "9223372036854775807", "e999",
];

fn damage(input: &mut Vec<u8>, random: &mut Rng) {
    let start = random.usize(..=input.len());
    let end = input.len().min(start + random.usize(1..=16));
    match random.u8(..8) {
        0 => drop(input.drain(start..end)),
        1 => drop(input.splice(start..start, random.choice(SPLINTERS).unwrap().bytes())),
        2 => {
            let (copy, to) = (input[start..end].to_vec(), random.usize(..=input.len()));
            input.splice(to..to, copy);
        }
        3 => input[start..end].iter_mut().take(2).for_each(|byte| *byte = 0xff),
        4 => input[start..end].iter_mut().take(1).for_each(|byte| *byte = random.u8(..)),
        5 => input[start..end].iter_mut().take(1).for_each(|byte| *byte ^= 1 << random.u8(..7)),
        6 => input[start..end].reverse(),
        _ => input[start..end].iter_mut().take(1).for_each(|byte| *byte = byte.wrapping_add(1)),
    }
}

fn survives(check: fn(&[u8]) -> bool, seeds: &[Vec<u8>], cases: u64) {
    for seed in seeds {
        assert!(check(seed), "a seed is refused: {}", seed.escape_ascii());
    }
    let is_accepted = |&case: &u64| {
        let mut random = Rng::with_seed(case);
        let mut input = random.choice(seeds).unwrap().clone();
        (0..random.u8(1..=4)).for_each(|_| damage(&mut input, &mut random));
        let ended = catch_unwind(|| check(&input));
        ended.unwrap_or_else(|_| panic!("case {case}: {}", input.escape_ascii()))
    };
    let accepted = (0..cases).filter(is_accepted).count() as u64;
    assert!((1..cases).contains(&accepted), "{accepted} of {cases} damaged inputs are accepted");
}

macro_rules! survive {
    ($($name:ident: $cases:literal,)*) => {$(
        #[test]
        fn $name() {
            survives(parsers::$name, &seeds::$name(), $cases);
        }
    )*};
}

survive! {
    ne: 20_000,
    program: 60,
    snapshot: 1_000,
    run: 1_000,
    map: 3_000,
    ghidra: 3_000,
    sym: 3_000,
    debug_data: 5_000,
    address: 5_000,
    field: 10_000,
    condition: 10_000,
    real48: 20_000,
    protocol: 10_000,
    target: 1_000,
    start_values: 1_000,
    trace: 3_000,
}
