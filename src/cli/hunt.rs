//! `parity16 hunt`

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use nix::sys::resource::{Resource, getrlimit};

use super::engines::{self, seconds};
use super::format::Format;
use super::output::print;
use crate::analysis::hunt::{HuntOptions, HuntProgress, Limit, Shard, hunt};
use crate::engine::port::silence_panics;
use crate::report;
use crate::spec::Target;
use crate::support::text::counted;
use crate::trace::find_traces;

const MAX_THREADS: usize = 256;
const BAR_STEPS: u64 = 1000;

/// Search for cases in which the port differs from the original's machine code
#[derive(clap::Args)]
#[command(after_help = "Examples:
  parity16 hunt --seconds 300
  parity16 hunt --no-traces --start 'new_game 2' --entry timer --first
  parity16 hunt --cases 4000000 --shard 2/4 --out findings

Exit status: 0 nothing found, 1 findings, 2 could not judge: an entry is not ported or was never
compared, the original failed in over a third of an entry's cases, or Ctrl-C came
before any finding.")]
pub(super) struct Args {
    /// Traces, or folders of them, whose states to start from [default: traces, if it exists]
    #[arg(value_name = "TRACE|DIR")]
    traces: Vec<PathBuf>,
    /// Start from no trace
    #[arg(long, conflicts_with = "traces")]
    no_traces: bool,
    /// A call that leads from the target's start state to the hunt's; may be repeated
    #[arg(long, value_name = "CALL")]
    start: Vec<String>,
    /// An entry to call; may be repeated [default: all but the target's start calls]
    #[arg(long, value_name = "ENTRY", value_delimiter = ',')]
    entry: Vec<String>,
    /// Stop after this many cases, counted over all shards
    #[arg(long, value_name = "N", conflicts_with = "seconds")]
    cases: Option<NonZeroU64>,
    /// Stop after this time
    #[arg(long, value_name = "S", default_value = "60", value_parser = seconds)]
    seconds: Duration,
    /// The same seed and --cases give the same findings
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Run part I of N, counted from 1
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Shard,
    /// How many threads to use, each with a port of its own [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// The folder for the findings
    #[arg(long, value_name = "DIR", default_value = "findings")]
    out: PathBuf,
    /// Stop at the first finding
    #[arg(long)]
    first: bool,
    /// Also save passing cases that take the edges and meet the boundaries that any did
    #[arg(long)]
    save_passing: bool,
    /// For each 100 cases, run up to this many steps in search of the boundaries of comparisons
    /// [default: 5, or 100 with --save-passing]
    #[arg(long, value_name = "N")]
    steer: Option<u16>,
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    options: engines::EngineArgs,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let target = self.options.open_target()?;
        let options = self.hunt_options(&target)?;
        let style = ProgressStyle::with_template("{bar:24} {wide_msg}")?;
        let bar = ProgressBar::new(BAR_STEPS).with_style(style);
        let mut show = |HuntProgress { cases, planned_cases, elapsed, findings }| {
            let share = planned_cases
                .map_or(elapsed.div_duration_f64(self.seconds), |all| cases as f64 / all as f64);
            let (cases, findings) = (counted(cases, "case"), counted(findings as u64, "finding"));
            bar.set_message(format!("{} s, {cases}, {findings}", elapsed.as_secs()));
            bar.set_position((share * BAR_STEPS as f64) as u64);
        };
        silence_panics();
        let summary = hunt(&target, &options, &|| self.options.port(&target), &mut show);
        bar.finish_and_clear();
        let summary = summary?;
        print(&match self.format {
            Format::Text => summary.to_string(),
            Format::Json => report::hunt::json(&summary)?,
        })?;
        Ok(summary.status().exit_code().into())
    }

    /// Start-up has run already, and a program is seldom made to run it twice.
    fn entries(&self, target: &Target) -> Result<Vec<usize>> {
        let named = self.entry.iter().map(|name| target.entry_named(name).context("--entry"));
        let named = named.collect::<Result<Vec<_>>>()?;
        let is_start_up = |entry| target.start_calls.iter().any(|call| call.entry == entry);
        let all = 0..target.entries.len();
        let has_others = !all.clone().all(is_start_up);
        let is_hunted = |entry: &usize| match named.as_slice() {
            [] => !(has_others && is_start_up(*entry)),
            named => named.contains(entry),
        };
        Ok(all.filter(is_hunted).collect())
    }

    fn hunt_options(&self, target: &Target) -> Result<HuntOptions> {
        let default = &self.options.default_traces();
        let traces = match self.traces.as_slice() {
            [] if self.no_traces || !default.exists() => Vec::new(),
            [] => find_traces(default)?,
            paths => paths.iter().map(|it| find_traces(it)).collect::<Result<Vec<_>>>()?.concat(),
        };
        let start_calls =
            self.start.iter().map(|text| target.parse_answered_call(text).context("--start"));
        let most = most_threads();
        let cores = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        let threads = self.threads.unwrap_or(cores.min(most));
        ensure!(threads.get() <= MAX_THREADS, "--threads: the limit is {MAX_THREADS}");
        ensure!(threads <= most, "--threads: `ulimit -v` leaves room for only {most}");
        ensure!(self.out.is_dir() || !self.out.exists(), "{}: not a folder", self.out.display());
        Ok(HuntOptions {
            traces,
            start_calls: start_calls.collect::<Result<_>>()?,
            entries: self.entries(target)?,
            limit: self.cases.map_or(Limit::Time(self.seconds), |it| Limit::Cases(it.get())),
            seed: self.seed,
            shard: self.shard,
            threads,
            out: self.out.clone(),
            first: self.first,
            save_passing: self.save_passing,
            steer: self.steer.unwrap_or(match self.save_passing {
                true => HuntOptions::STEER_FOR_SAVING,
                false => HuntOptions::USUAL_STEER,
            }),
        })
    }
}

/// Unicorn ends the process when it gets no memory, so `ulimit -v` bounds the threads.
fn most_threads() -> NonZeroUsize {
    const ADDRESS_SPACE_OF_A_THREAD: u64 = 880 << 20;
    let room = getrlimit(Resource::RLIMIT_AS).map_or(u64::MAX, |(soft, _)| soft);
    let count = MAX_THREADS.min((room / ADDRESS_SPACE_OF_A_THREAD) as usize);
    NonZeroUsize::new(count).unwrap_or(NonZeroUsize::MIN)
}
