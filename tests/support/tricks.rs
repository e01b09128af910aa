//! Hunts on a trick's winner that has been learned, with the port in tricks.py.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

pub struct Tricks<'a> {
    /// It has the target, whose fields are named as in the port, and one trace.
    pub folder: &'a Path,
    /// The target's other fields.
    pub others: &'a str,
}

impl Tricks<'_> {
    /// The right port is hunted for this many cases.
    pub fn check(&self, cases: u32) -> Result<()> {
        fs_err::write(self.folder.join("tricks.py"), include_str!("tricks.py"))?;
        let right = self.run("right", &format!("hunt --cases {cases}"))?;
        let findings = right["findings"].as_array().context("no findings")?;
        let is_clean = findings.iter().all(|it| it["reachable"] == false);
        ensure!(is_clean && right["compared"].as_u64() > Some(u64::from(cases) / 2), "{right:#}");

        for limit in ["--first", "--cases 3000"] {
            let first = self.first_finding(limit)?;
            ensure!(
                first["reachable"] == true && first["nearest"]["real_play"] == true,
                "{first:#}"
            );
        }

        // Where the first seat leads, the mistake does not show.
        self.keep_tricks_of_first_seat()?;
        ensure!(self.run("seat-0", "replay")?["status"] == "equal");
        for limit in ["--first", "--cases 3000"] {
            let first = self.first_finding(limit)?;
            let changed = first["changed"].as_array().context("no changes")?;
            ensure!(first["reachable"] == false && changed.len() <= 2, "{first:#}");
            ensure!(changed[0]["name"] == "leader" && changed[0]["from"] == "1", "{first:#}");
        }
        Ok(())
    }

    fn run(&self, mistake: &str, words: &str) -> Result<Value> {
        let port = format!("python3 tricks.py {mistake} {}", self.others);
        let mut command = Command::new(env!("CARGO_BIN_EXE_parity16"));
        command.args(words.split(' ')).args(["--format", "json", "--port", &port]);
        let output = command.current_dir(self.folder).output()?;
        ensure!(matches!(output.status.code(), Some(0 | 1)), "{words}: {output:?}");
        Ok(serde_json::from_slice(&output.stdout)?)
    }

    /// Requires that it is a legal trick, on which the right port passes.
    fn first_finding(&self, limit: &str) -> Result<Value> {
        let first = self.run("seat-0", &format!("hunt {limit}"))?["findings"][0].take();
        let card = |seat| first["injected"][format!("played[{seat}]")].as_str()?.parse().ok();
        let cards: BTreeSet<u8> = (0..4).filter_map(card).collect();
        ensure!(cards.len() == 4 && cards.iter().all(|it| (1..=52).contains(it)), "{first:#}");
        let replay = format!("replay {}", first["file"].as_str().context("no file")?);
        ensure!(self.run("seat-0", &replay)?["status"] == "diverged", "{first:#}");
        ensure!(self.run("right", &replay)?["status"] == "equal", "{first:#}");
        Ok(first)
    }

    fn keep_tricks_of_first_seat(&self) -> Result<()> {
        let path =
            fs_err::read_dir(self.folder.join("traces"))?.next().context("no trace")??.path();
        let (text, mut kept) = (fs_err::read_to_string(&path)?, String::new());
        let (mut leader, mut is_kept) = (None, true);
        for line in text.lines() {
            let cells: Vec<_> = line.split(',').collect();
            match leader {
                None if line.starts_with('#') => {}
                None => leader = cells.iter().position(|it| ["v_12a6", "leader"].contains(it)),
                // An empty cell is the start's value, which is at most 1.
                Some(column) if cells[1] == "0" => is_kept = matches!(cells[column], "" | "1"),
                Some(_) => {}
            }
            kept.extend([line, "\n"].into_iter().filter(|_| is_kept));
        }
        Ok(fs_err::write(path, kept)?)
    }
}
