//! The measured transitions, and cases on both sides of each rule of the substep.

use anyhow::{Result, ensure};
use borland::{Real48, real};
use pinball::Outcome::{self, Drained, LeftTable, Moved};
use pinball::RecordId;

use crate::case::{Case, Slot};
use crate::script::Script;

const OPEN_SPACE: (i32, i32) = (155_000, 300_000);
const ABOVE_DRAIN: (i32, i32) = (120_000, 451_000);
const ABOVE_BUMPER: (i32, i32) = (202_000, 119_900);
const BESIDE_RAIL: (i32, i32) = (91_700, 326_000);
const FOOT_OF_WALL: (i32, i32) = (301_000, 457_500);
const BEHIND_CEILING: (i32, i32) = (100_000, 5500);
const DRAINED: Outcome = Drained(RecordId(2));

fn hit(id: u16) -> Outcome {
    Outcome::Hit(RecordId(id))
}

/// Fails if a change to the table has moved a case away from what it is about.
fn checked(name: &str, cases: impl IntoIterator<Item = (Case, Outcome)>) -> Result<Script> {
    let check = |(case, outcome): (Case, Outcome)| {
        ensure!(case.begins_with(outcome), "case {} does not begin with {outcome:?}", case.name);
        Ok(case)
    };
    Ok(Script {
        name: name.to_owned(),
        cases: cases.into_iter().map(check).collect::<Result<_>>()?,
    })
}

pub fn measured() -> Result<Script> {
    let once =
        |name, position, velocity| Case { substeps: 1, ..Case::new(name, position, velocity) };
    let m1 = once("M1", (75_530, 354_765), (3000, 15));
    let m2 = once("M2", (231_000, 359_000), (-3000, 15));
    checked("measured", [(m1, hit(57)), (m2, hit(72))])
}

pub fn rules() -> Result<Script> {
    let case = Case::new;
    let tilted = |case| Case { tilted: true, ..case };
    let second = |case| Case { slot: Slot::Two, ..case };
    let unclean_zero = Real48::from_bytes([0, 1, 2, 3, 4, 0x85]);
    let cases = [
        (case("P1-gravity", OPEN_SPACE, (100, 0)), Moved),
        (case("P1-at-limit", OPEN_SPACE, (0, 3785)), Moved),
        (case("P1-over-limit", OPEN_SPACE, (0, 3786)), Moved),
        (case("P1-over-limit-diagonally", OPEN_SPACE, (3100, -2900)), Moved),
        (case("P1-velocity-wraps", OPEN_SPACE, (i32::MIN, i32::MAX)), Moved),
        (case("P2-right-edge", (339_000, 5000), (1000, 0)), Moved),
        (case("P2-past-right-edge", (339_000, 5000), (1001, 0)), LeftTable),
        (case("P2-bottom-edge", (330_000, 459_000), (0, 985)), Moved),
        (case("P2-left-edge", (1000, 1000), (-1000, 0)), LeftTable),
        (case("P2-top-edge", (1000, 1000), (0, -1015)), LeftTable),
        (case("P2-before-scan", FOOT_OF_WALL, (2000, 3000)), LeftTable),
        (case("P2-lands-outside", FOOT_OF_WALL, (2000, 2000)).with_spin(real!(-2000)), hit(8)),
        (second(case("P2-one-slot-alone", FOOT_OF_WALL, (2000, 3000))), LeftTable),
        (case("P3-from-upper", (146_000, 229_999), (2000, 500)), hit(155)),
        (case("P3-from-lower", (146_000, 230_000), (2000, -500)), Moved),
        (case("P4-edge-of-bounds", BEHIND_CEILING, (0, -3515)), hit(1)),
        (case("P4-overshoots", BEHIND_CEILING, (0, -3516)), Moved),
        (case("P5-circle-before-line", (303_000, 93_500), (2500, 1985)), hit(9)),
        (case("P5-line-before-circle", (301_000, 101_000), (2500, -15)), hit(8)),
        (case("P6-first-not-nearest", (319_900, 429_900), (-2000, 2000)), hit(5)),
        (case("P10-zero-is-positive", ABOVE_DRAIN, (0, 3000)), DRAINED),
        (case("P10-negative", ABOVE_DRAIN, (-1, 3000)), DRAINED),
        (case("P10-spin", (75_530, 354_765), (3000, 15)).with_spin(real!(250)), hit(57)),
        (case("P10-unclean-zero", ABOVE_DRAIN, (0, 3000)).with_spin(unclean_zero), DRAINED),
        // The new spin would round the impulse differently.
        (case("P11-old-spin", ABOVE_DRAIN, (3000, 1985)).with_spin(real!(100)), DRAINED),
        (case("P11-rounding", (231_000, 359_000), (-2777, -333)), hit(72)),
        (case("P12-bumper-at-threshold", ABOVE_BUMPER, (0, 285)), hit(50)),
        (case("P12-bumper-past-threshold", ABOVE_BUMPER, (0, 286)), hit(50)),
        (tilted(case("P12-bumper-tilted", ABOVE_BUMPER, (0, 2000))), hit(50)),
        (second(case("P12-bumper-slot-two", ABOVE_BUMPER, (0, 2000))), hit(50)),
        (case("P12-rail-weak", BESIDE_RAIL, (-400, 0)), hit(55)),
        (case("P12-rail-strong", BESIDE_RAIL, (-2000, 0)), hit(55)),
        (tilted(case("P12-rail-tilted", BESIDE_RAIL, (-2000, 0))), hit(55)),
    ];
    checked("rules", cases)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_case_begins_as_intended() {
        assert_eq!(measured().unwrap().cases.len(), 2);
        let cases = rules().unwrap().cases;
        for rule in [1, 2, 3, 4, 5, 6, 10, 11, 12] {
            assert!(cases.iter().any(|case| case.name.starts_with(&format!("P{rule}-"))));
        }
    }

    #[test]
    fn a_case_that_misses_its_point_is_refused() {
        assert!(checked("rules", [(Case::new("idle", OPEN_SPACE, (0, 0)), hit(1))]).is_err());
    }
}
