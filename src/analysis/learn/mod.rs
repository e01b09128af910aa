//! Learns a target and its traces from a run.
//!
//! 1. `recording` replays the run once, and keeps some calls of each subject on tapes.
//! 2. `drawing` chooses the functions to leave out.
//! 3. `flow` follows the bytes through each tape. `scalars`, `objects` and `shapes` make
//!    types, objects and whole variables of what it finds.
//! 4. `draft` writes those as a target.
//! 5. `steps` reads each tape in that target's terms, and has the emulator repeat it.

mod attempt;
mod draft;
mod drawing;
mod flow;
mod folder;
mod liveness;
mod objects;
mod recording;
mod scalars;
mod setting;
pub mod shapes;
mod steps;
mod subject;
mod trace;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use rustc_hash::FxHashSet;
use serde::Serialize;

use self::attempt::Attempt;
pub use self::draft::{Choice, LearnedField};
use self::draft::{Document, add_ranges};
use self::flow::{Decisions, Study};
pub use self::folder::Folder;
use self::recording::Recording;
use self::setting::Setting;
use self::shapes::Shapes;
pub use self::subject::Subject;
pub use self::trace::Loss;
use self::trace::Thinned;
use crate::engine::run::{Run, RunEnd, RunVerdict};
use crate::spec::{Callee, Outcome, Step, Target};

/// What was added to the folder.
#[derive(Serialize)]
pub struct Lesson {
    pub target: PathBuf,
    pub entries: Vec<LearnedEntry>,
    pub fields: Vec<LearnedField>,
    pub choices: Vec<Choice>,
    /// The new fields that have one value in all the calls that were kept.
    pub unvaried: Vec<String>,
    #[serde(skip)]
    pub run: RunVerdict,
}

#[derive(Serialize)]
pub struct LearnedEntry {
    pub name: String,
    pub address: String,
    pub trace: PathBuf,
    /// Its calls in the run, and those of them that the trace has.
    pub calls: u64,
    pub steps: usize,
    /// The calls among which the losses were counted.
    pub tried: u64,
    pub lost: Vec<Loss>,
    pub lost_branches: usize,
}

/// Each trace keeps `calls` calls. No target or trace is written unless every subject has one.
pub fn learn(run: &Run, folder: &Folder, subjects: &[Subject], calls: usize) -> Result<Lesson> {
    let (recording, verdict) = Recording::of(run, subjects, calls)?;
    let part = if verdict.end == RunEnd::Whole {
        "this run"
    } else {
        "the part of this run that can be read"
    };
    for (subject, count) in subjects.iter().zip(&recording.counts) {
        ensure!(
            count.calls > 0,
            "{subject} was never called in {part}. `parity16 functions` lists what was; a part of a function is written START..END"
        );
    }
    let runtime = super::runtime::find(&folder.program)?;
    let setting = Setting::new((&folder.program, &run.segments), subjects, &recording, &runtime);
    let document = folder.document(&runtime)?;
    let old = folder.parse(&document)?;
    let attempt = best_attempt(&setting, folder, &document, &old)?;
    let thinned: Vec<_> =
        (0..subjects.len()).map(|it| Thinned::new(&setting, &attempt, it, calls)).collect();
    let mut traces = Vec::new();
    for ((subject, count), thinned) in subjects.iter().zip(&recording.counts).zip(&thinned) {
        if let (None, Some(loss)) =
            (thinned.steps.first(), thinned.losses.iter().max_by_key(|it| it.calls))
        {
            bail!(
                "no call of {subject} can be learned: {}. Learn the functions that it calls, or a fragment of it",
                loss.reason
            );
        }
        let shows_any = |step: &Step| !step.events.is_empty() || step.outcome != Outcome::default();
        ensure!(
            !attempt.target.layout.fields().is_empty()
                || thinned
                    .steps
                    .iter()
                    .any(|it| shows_any(&it.1.step) || !it.1.call.answers.is_empty()),
            "{subject} has nothing to compare: its calls touch no state, give no result, and at most draw"
        );
        traces.push(thinned.to_bytes(&attempt, &run.engine, count.calls)?);
    }
    let mut document = attempt.draft.document.clone();
    let fixed = add_ranges(
        &mut document,
        [&old, &attempt.target],
        thinned.iter().flat_map(|it| &it.steps).map(|it| it.1),
    )?;
    folder.parse(&document)?;
    folder.save_target(&document)?;
    let mut entries = Vec::new();
    for (index, (thinned, bytes)) in thinned.into_iter().zip(traces).enumerate() {
        let name = attempt.draft.entries[index].clone();
        entries.push(LearnedEntry {
            trace: folder.save_trace(&name, &bytes)?,
            name,
            address: subjects[index].to_string(),
            calls: recording.counts[index].calls,
            steps: thinned.steps.len(),
            tried: thinned.tried,
            lost: thinned.losses,
            lost_branches: thinned.lost_branches,
        });
    }
    let (fields, choices) = (attempt.draft.fields, attempt.draft.choices);
    let unvaried =
        fields.iter().filter(|it| fixed.contains(&it.name)).map(|it| it.name.clone()).collect();
    Ok(Lesson { target: folder.target_path(), entries, fields, choices, unvaried, run: verdict })
}

/// Drawing functions are left out whole, and blocks of the local heap are objects. Either is given
/// up if it loses calls, or spoils a trace that was there.
fn best_attempt(
    setting: &Setting,
    folder: &Folder,
    document: &Document,
    old: &std::sync::Arc<Target>,
) -> Result<Attempt> {
    let shapes = Shapes::new(setting.program, setting.segments, &setting.recording.sites);
    let pointer = |at| setting.segments.pointer_to(at);
    let stubs = old.intercepts.iter().filter_map(|it| match it.callee {
        Callee::Function { at, .. } => Some((pointer(at), it.stub.is_some())),
        _ => None,
    });
    let stubbed: FxHashSet<_> = stubs.clone().filter(|it| it.1).map(|it| it.0).collect();
    let entries = old.entries.iter().map(|it| it.at).chain(setting.subjects.iter().map(|it| it.at));
    let kept = entries.map(pointer).chain(stubs.map(|it| it.0)).collect();
    let drawing = drawing::only_drawing(&mut Study::new(setting), &kept);
    let (equal, mut best, mut spoilt) = (folder.equal_traces(old)?, None::<Attempt>, None);
    let mut ways = vec![Decisions { left_out: &stubbed | &drawing, ..Decisions::default() }];
    if !drawing.is_empty() {
        ways.insert(0, Decisions { left_out: stubbed, ..Decisions::default() });
    }
    while let Some(way) = ways.pop() {
        let attempt =
            Attempt::new(Study::new(setting), way.clone(), &shapes, (folder, document, old))?;
        if attempt.has_near_objects && !way.has_plain_heap {
            ways.push(Decisions { has_plain_heap: true, ..way });
        }
        let still_equal = folder.equal_traces(&attempt.target)?;
        if let Some(trace) = equal.iter().find(|it| !still_equal.contains(it)) {
            spoilt = Some(trace);
        } else if best.as_ref().is_none_or(|it| attempt.failures() < it.failures()) {
            best = Some(attempt);
        }
        if best.as_ref().is_some_and(|it| it.failures() == 0) {
            break;
        }
    }
    match (best, spoilt) {
        (Some(best), _) => Ok(best),
        (None, trace) => bail!(
            "{} would no longer replay with what was learned, so nothing was changed: learn into another folder",
            trace.cloned().unwrap_or_default().display()
        ),
    }
}
