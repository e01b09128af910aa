//! The cases that a hunt runs before it makes any of its own.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::answers::KnownAnswers;
use super::case::Case;
use super::legal::{MayChange, RealSteps, repair};
use super::options::{HuntOptions, Limit};
use super::play::{Play, Source, Witness};
use super::rng::CaseRng;
use super::space::Space;
use crate::engine::emulator::Emulator;
use crate::engine::{Before, Engine, Request};
use crate::spec::{Call, State, Target};
use crate::support::interrupt;
use crate::trace::{Role, TraceReader};

/// Real play and scripts are each sampled down to this many steps.
const MAX_TRACE_STEPS: usize = 20_000;

/// A case of one step, and where it comes from.
pub struct Start {
    pub case: Case,
    pub source: Source,
    /// The state as its source has it, if the hunt had to make it legal.
    unmended: Option<State>,
}

impl Start {
    pub fn call(&self) -> &Call {
        &self.case.calls()[0]
    }

    pub fn own_state(&self) -> &State {
        self.unmended.as_ref().unwrap_or(&self.case.state)
    }
}

pub struct Gathered {
    /// Real play comes first, then a call of each entry from the start, then the scripts.
    pub starts: Vec<Start>,
    pub play: Play,
    pub answers: KnownAnswers,
    pub traced: RealSteps,
    pub warnings: Vec<String>,
}

pub fn gather(
    target: &Target,
    space: &Space,
    emulator: &mut Emulator,
    options: &HuntOptions,
    began: Instant,
) -> Result<Gathered> {
    let start = emulator.start_state().clone();
    let first = state_after(target, emulator, &options.start_calls)?;
    let mut reading = Reading::new(target, space, &start);
    for (index, path) in options.traces.iter().enumerate() {
        let is_late = || matches!(options.limit, Limit::Time(time) if began.elapsed() > time / 2);
        if !reading.read(path, is_late)? {
            let (path, more) = (path.display(), options.traces.len() - index - 1);
            reading.warnings.push(format!(
                "reading took half of --seconds, so the rest of {path} and {more} more traces are \
                 not used"
            ));
            break;
        }
    }
    let Reading { real, scripted, witness, answers, traced, mut warnings, mut rng, .. } = reading;
    warnings.extend(traced.warnings());
    let (mut starts, real_count) = (real.kept, real.seen.min(MAX_TRACE_STEPS));
    let play = Play::new(target, space, &starts, witness);
    // Where real play shows the states that an entry is called on, the start is none of them.
    let is_wanted = |call: &&Call| !options.start_calls.is_empty() || !play.has(call.entry);
    starts.extend(space.calls.iter().filter(is_wanted).map(|call| Start {
        case: Case::new(&first, std::slice::from_ref(call)),
        source: Source::default(),
        unmended: None,
    }));
    starts.extend(scripted.kept);
    for start in &mut starts[real_count..] {
        let own = start.case.state.clone();
        space.confine(&mut start.case);
        if !traced.has(&start.case.state, start.call()) {
            repair(target, space, (&mut start.case, &own), MayChange::FieldsAndArguments, &mut rng);
        }
        start.unmended = Some(own).filter(|own| *own != start.case.state);
    }
    Ok(Gathered { starts, play, answers, traced, warnings })
}

fn state_after(target: &Target, emulator: &mut Emulator, calls: &[Call]) -> Result<State> {
    let start = emulator.start_state().clone();
    let mut state = start.clone();
    for (index, call) in calls.iter().enumerate() {
        let before = if index == 0 { Before::Reset(&start) } else { Before::Nothing };
        let text = || format!("--start `{}`", target.call_text(call));
        let step = emulator.step(Request { before, call }).with_context(text)?;
        ensure!(!step.outcome.ends_case(), "{} ended with {}", text(), step.outcome);
        state.clone_from(&step.state);
    }
    Ok(state)
}

#[derive(Default)]
struct Sample {
    kept: Vec<Start>,
    seen: usize,
}

impl Sample {
    fn offer(&mut self, start: Start, rng: &mut CaseRng) {
        self.seen += 1;
        if self.kept.len() < MAX_TRACE_STEPS {
            self.kept.push(start);
        } else if let Some(replaced) = self.kept.get_mut(rng.below(self.seen)) {
            *replaced = start;
        }
    }
}

struct Reading<'a> {
    target: &'a Target,
    space: &'a Space,
    start: &'a State,
    real: Sample,
    scripted: Sample,
    witness: Witness,
    answers: KnownAnswers,
    traced: RealSteps,
    warnings: Vec<String>,
    rng: CaseRng,
}

impl<'a> Reading<'a> {
    fn new(target: &'a Target, space: &'a Space, start: &'a State) -> Self {
        let (real, scripted, answers, warnings) = Default::default();
        let (witness, traced, rng) =
            (Witness::new(target), RealSteps::new(target), CaseRng::of_case(0, 0));
        Self { target, space, start, real, scripted, witness, answers, traced, warnings, rng }
    }

    /// Gives whether the trace was read to its end.
    fn read(&mut self, path: &Path, is_late: impl Fn() -> bool) -> Result<bool> {
        let mut reader = TraceReader::open(path, Role::Recording, self.target, self.start)?;
        self.warnings.extend(reader.header.warnings(path));
        let (origin, trace) =
            (reader.header.origin.clone().unwrap_or_default(), path.display().to_string());
        let (mut before, mut is_partial) = (self.start.clone(), false);
        let mut unstated = vec![true; self.space.fields.len()];
        reader.header.fields.iter().for_each(|&it| unstated[it] = false);
        while let Some(mut row) = reader.next_row()? {
            interrupt::check()?;
            // A field that was added to the target later has no real value here.
            for field in (0..unstated.len()).filter(|&it| !row.is_whole && unstated[it]) {
                self.space.fields[field].slot.confine(self.space.bytes_mut(&mut row.state, field));
            }
            if let Some(mut call) = row.call {
                // A port knows only what the target has its other stubs return.
                call.answers.retain(|it| self.target.is_recorded(it));
                self.answers.add(&call);
                let place = || format!("{trace}:{}", row.line);
                self.traced.add(self.target, &before, &call, place);
                let is_real_play = origin.is_real_play(&row.case);
                if is_real_play {
                    self.witness.add(&before, &call, &row.state, row.step > 1);
                }
                let (trace, case) = (Some(trace.clone()), Some(row.case.to_string()));
                let source = Source { trace, case, step: Some(row.step), is_real_play, is_partial };
                self.offer(&before, call, source);
            }
            (before, is_partial) = (row.state, !row.is_whole);
            if is_late() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn offer(&mut self, before: &State, mut call: Call, source: Source) {
        if !self.space.is_hunted(&call) {
            if source.is_real_play {
                return;
            }
            call = self.rng.pick(&self.space.calls).clone();
        }
        let sample = if source.is_real_play { &mut self.real } else { &mut self.scripted };
        let start = Start { case: Case::new(before, &[call]), source, unmended: None };
        sample.offer(start, &mut self.rng);
    }
}
