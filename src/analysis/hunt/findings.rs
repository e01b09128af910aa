//! Grouping by cause. A group's first case is shrunk, and after it only one that is nearer to real
//! play, so a frequent cause costs little.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::cause::{Evidence, FindingCause, FindingKind, Mismatch};
use super::reach::{Distance, Reach};
use super::save::save;
use super::shrink::shrink;
use super::worker::Worker;

const MAX_GROUPS: usize = 32;
/// One mistake spreads to many sets of fields. Once an entry has this many groups, a case joins
/// any that it overlaps, which leaves room for unrelated causes.
const EXACT_GROUPS: usize = 4;

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub entry: String,
    /// Field paths without indexes, `result` and `calls`.
    pub cause: Vec<String>,
    pub file: PathBuf,
    /// The number of cases in its group.
    pub count: u64,
    /// The time and the cases that it took to find it.
    pub seconds: f64,
    pub cases: u64,
    pub steps: usize,
    pub calls: Vec<String>,
    /// The fields that do not have their start value at step 0.
    pub injected_fields: usize,
    pub injected: indexmap::IndexMap<String, String>,
    #[serde(flatten)]
    pub reach: Reach,
    #[serde(flatten)]
    pub evidence: Evidence,
}

struct Group {
    cause: FindingCause,
    distance: Distance,
    finding: Finding,
}

pub struct Findings {
    groups: Vec<Group>,
    /// The number of cases for which no group was left.
    pub ungrouped: u64,
    /// The files that were in the folder before, and so are never removed.
    earlier: HashSet<PathBuf>,
}

impl Findings {
    pub fn new(folder: &Path) -> Self {
        let files = std::fs::read_dir(folder).into_iter().flatten().flatten();
        Self { groups: Vec::new(), ungrouped: 0, earlier: files.map(|it| it.path()).collect() }
    }

    pub fn len(&self) -> usize {
        self.groups.len()
    }

    /// Those that are nearest to real play come first.
    pub fn into_ranked(mut self) -> Vec<Finding> {
        self.groups.sort_by_key(|it| it.distance);
        self.groups.into_iter().map(|it| it.finding).collect()
    }

    /// A group's case is saved at once, so that it outlives a hunt that is killed.
    pub fn add(
        &mut self,
        worker: &mut Worker,
        new: Mismatch,
        cases: u64,
        seconds: f64,
    ) -> Result<()> {
        let (groups, distance) = (&mut self.groups, worker.setup.distance(&new.case));
        let is_crowded =
            groups.iter().filter(|it| it.cause.entry == new.cause.entry).count() >= EXACT_GROUPS;
        let exact = groups.iter().position(|it| it.cause == new.cause);
        let wider = || groups.iter().position(|it| is_crowded && new.cause.overlaps(&it.cause));
        let own = exact.or_else(wider);
        let is_full = groups.len() >= MAX_GROUPS;
        let farthest = (0..groups.len()).max_by_key(|&it| groups[it].distance).filter(|_| is_full);
        let place = own.or(farthest);
        if let Some(group) = place.map(|it| &mut groups[it]).filter(|it| it.distance <= distance) {
            *(if own.is_some() { &mut group.finding.count } else { &mut self.ungrouped }) += 1;
            return Ok(());
        }
        let is_last_wait = new.is_hang && worker.setup.options.first;
        let new = if is_last_wait { new } else { shrink(worker, new) };
        let (cause, distance) = (new.cause.clone(), worker.setup.distance(&new.case));
        let group = Group { cause, distance, finding: saved(worker, new, cases, seconds)? };
        let Some(place) = place else {
            groups.push(group);
            return Ok(());
        };
        let old = std::mem::replace(&mut groups[place], group).finding;
        *(if own.is_some() { &mut groups[place].finding.count } else { &mut self.ungrouped }) +=
            old.count;
        if !self.earlier.contains(&old.file) && groups.iter().all(|it| it.finding.file != old.file)
        {
            // A file that stays is a true finding all the same.
            let _ = std::fs::remove_file(&old.file);
        }
        Ok(())
    }
}

fn saved(worker: &mut Worker, new: Mismatch, cases: u64, seconds: f64) -> Result<Finding> {
    let (Mismatch { cause, case, evidence, .. }, setup) = (new, worker.setup);
    let (target, names) = (setup.target, cause.names(&setup.space));
    let entry = target.entries[cause.entry].name.clone();
    let failed = (cause.kind == FindingKind::PortFailure).then(|| "port_failure".to_owned());
    let words: Vec<_> = [entry.clone()].into_iter().chain(failed).chain(names.clone()).collect();
    let mut injected = Vec::new();
    setup.space.differing(&case.state, &setup.start, &mut injected);
    let fields = injected.iter().map(|&index| &target.layout.fields()[index]);
    Ok(Finding {
        kind: cause.kind,
        entry,
        cause: names,
        file: save(worker, &words, &[&case])?,
        count: 1,
        seconds,
        cases,
        steps: case.calls().len(),
        calls: case.calls().iter().map(|call| target.answered_call_text(call)).collect(),
        injected_fields: injected.len(),
        injected: fields.map(|it| (it.name.clone(), case.state.get(it).to_string())).collect(),
        reach: setup.reach(&case),
        evidence,
    })
}
