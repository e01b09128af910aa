//! Long runs from one injection.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use borland::Random;
use pinball::{Outcome, Vector};

use crate::case::{Case, Slot};
use crate::script::Script;

const SUBSTEPS: usize = 1000;
const CANDIDATES: usize = 100;

/// How many different records the ball hits, if it stays in play.
fn variety(case: &Case) -> Option<usize> {
    let in_play = |outcome: &Outcome| matches!(outcome, Outcome::Moved | Outcome::Hit(_));
    let outcomes: Vec<_> = case.outcomes().take_while(in_play).collect();
    let records: BTreeSet<_> = outcomes.iter().filter_map(|outcome| outcome.record()).collect();
    (outcomes.len() == SUBSTEPS).then_some(records.len())
}

/// The liveliest of some variations on a case, whose velocities differ by less than `spread`.
fn liveliest(case: &Case, spread: (u16, u16), random: &mut Random) -> Option<Case> {
    let vary = |_| {
        let mut case = Case { substeps: SUBSTEPS, ..case.clone() };
        let (x, y) = (random.below(spread.0), random.below(spread.1));
        case.ball.velocity += Vector::new(x.into(), y.into());
        Some((variety(&case)?, case))
    };
    (0..CANDIDATES).filter_map(vary).max_by_key(|(variety, _)| *variety).map(|(_, case)| case)
}

pub fn scripts() -> Result<Vec<Script>> {
    let second_ball = Case::new("second-ball", (17_000, 23_000), (0, 3040));
    let starts = [
        (Case::new("launch", (330_000, 429_000), (0, -3800)), (1, 200)),
        (Case::new("left-flipper-shot", (128_000, 395_000), (0, -3600)), (2000, 400)),
        (Case::new("right-flipper-shot", (182_000, 395_000), (-2000, -3600)), (2000, 400)),
        (Case { slot: Slot::Two, ..second_ball }, (600, 1)),
    ];
    let mut random = Random::new(1);
    let script = |(number, (start, spread)): (u32, (Case, _))| {
        let case = liveliest(&start, spread, &mut random)
            .with_context(|| format!("no {} stays in play", start.name))?;
        Ok(Script { name: format!("free-run-{number}"), cases: vec![case] })
    };
    (1..).zip(starts).map(script).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_run_stays_in_play_and_meets_several_records() {
        for script in scripts().unwrap() {
            assert!(variety(&script.cases[0]) >= Some(6), "{}", script.name);
        }
    }
}
