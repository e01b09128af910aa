//! A minute of real input to each of three programs, replayed stretch by stretch and learned from.

use std::path::Path;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;

use crate::tally::Tally;
use crate::{corpus_folder, live, play};

type Check = fn(&Tally, &Path) -> Result<()>;

pub fn trials() -> Vec<Trial> {
    vec![
        trial("estwhi16.exe", play::ESTWHI, |tally, run| {
            // These decide a trick's winner, and bid.
            let calls = [tally.visits("1000:2b68")?, tally.visits("1000:2e12")?];
            ensure!(calls.iter().all(|&it| it >= 6), "{calls:?}");
            crate::learn::trick_winner_and_bid(run)?;
            crate::hunt::trick_winner(run)
        }),
        // It captures the mouse at each click on a square.
        trial("WINMINE.EXE", play::WINMINE, |tally, run| {
            at_least(tally, "USER.SetCapture", 50)?;
            crate::learn::mine_placement(run)
        }),
        trial("EDITEQ.EXE", play::EDITEQ, |tally, _| {
            at_least(tally, "int 21", 100)?;
            at_least(tally, "USER.DispatchMessage", 50)
        }),
    ]
}

fn at_least(tally: &Tally, name: &str, least: u64) -> Result<()> {
    ensure!(tally.crossings(name) >= least, "{name}: {} times", tally.crossings(name));
    Ok(())
}

fn trial(program: &'static str, script: &'static str, check: Check) -> Trial {
    let name = format!("runs::a_minute_of_{program}_replays_equal");
    let test = move |corpus: &Path| {
        let folder = tempfile::tempdir()?;
        let run = folder.path().join("a.run");
        play::watch(&corpus.join(program), script, 60, &run, drop)?;
        let tally = Tally::of(&run)?;
        ensure!(tally.verdict.unobserved_calls == 0, "{:?}", tally.verdict);
        check(&tally, &run)
    };
    played_trial(name, test)
}

/// Ignored without the corpus, Wine or Xvfb.
pub fn played_trial(
    name: String,
    test: impl FnOnce(&Path) -> Result<()> + Send + 'static,
) -> Trial {
    let trial = match corpus_folder() {
        Some(corpus) => live::trial(name, move |_| test(&corpus)),
        None => crate::trial(name, test),
    };
    let is_ignored = trial.has_ignored_flag() || play::is_skipped();
    trial.with_ignored_flag(is_ignored)
}
