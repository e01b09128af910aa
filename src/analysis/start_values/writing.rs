//! Writes the start values, and keeps them current while the program is at hand.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::checksum_of;
use crate::analysis::checked_emulator;
use crate::analysis::starts::{Starts, start_named_by};
use crate::compare::shortcoming;
use crate::engine::checked::{CheckedEmulator, Scrutiny};
use crate::spec::{Refused, StartValues, Target};
use crate::support::paths::{folder_of, relative};
use crate::support::{interrupt, whole_file};
use crate::trace::{TRACES_FOLDER, find_traces};

/// What the file is to cover besides the folder `traces` and all that it covers already.
#[derive(Clone, Copy, Default)]
pub struct Sources<'a> {
    pub traces: &'a [PathBuf],
    /// A snapshot that would not be found otherwise.
    pub snapshot: Option<&'a Path>,
}

pub struct Renewal {
    pub path: PathBuf,
    pub has_changed: bool,
    /// The traces that can be judged without the program.
    pub traces: u64,
    /// They name each trace that cannot.
    pub warnings: Vec<String>,
}

/// Writes or renews the start values of the target at `target`. The emulator replays every trace.
pub fn write(target: &Path, sources: Sources) -> Result<Renewal> {
    renew(target, sources, false)
}

/// Does nothing for a target that has no start values. The emulator replays only what has changed.
pub fn keep_current(target: &Path, sources: Sources) -> Result<Option<Renewal>> {
    StartValues::path_for(target).exists().then(|| renew(target, sources, true)).transpose()
}

fn renew(target_path: &Path, sources: Sources, trusts_old: bool) -> Result<Renewal> {
    let (text, path) = (Target::read_text(target_path)?, StartValues::path_for(target_path));
    let target = Arc::new(Target::parse(&text, target_path)?);
    let (stored, mut new) =
        (StartValues::open_to_replace(&path)?, StartValues::new(&target, &text)?);
    let folder = folder_of(target_path);
    new.covers = covered(folder, stored.as_ref(), sources.traces)?;
    let old = stored.as_ref().filter(|it| it.has_basis_of(&new));
    let has_start = target.start_snapshot().is_ok();
    let emulator = has_start.then(|| checked_emulator(&target, Scrutiny::Usual)).transpose()?;
    new.start = old.and_then(|it| it.start.clone());
    if let Some(original) = &emulator {
        let name = new.start.insert(target.start_name()).clone();
        new.starts.insert(name, target.value_texts(original.emulator.start_state()));
    }
    let given = sources.snapshot.map(|it| Arc::new(Target::clone(&target).with_snapshot(it, None)));
    given.iter().try_for_each(|it| it.start_snapshot().map(drop))?;
    let starts = Starts::new(&target);
    let mut writer = Writer { target, given, starts, emulator, old, trusts_old, new };
    let mut warnings = Vec::new();
    for place in writer.new.covers.clone() {
        // A folder may have no trace yet.
        for trace in find_traces(&folder.join(place)).unwrap_or_default() {
            let (name, shown) =
                (relative(&trace, folder)?, trace.strip_prefix(".").unwrap_or(&trace));
            let cause = match writer.add(&trace, &name) {
                Ok(()) => writer.new.refused.get(&name).map(|it| it.cause.clone()),
                Err(error) => Some(format!("{error:#}")),
            };
            interrupt::check()?;
            warnings.extend(cause.map(|cause| {
                format!("{} cannot be judged without the program: {cause}", shown.display())
            }));
        }
    }
    let (new, has_changed) = (&writer.new, stored.as_ref() != Some(&writer.new));
    if new.traces.is_empty() && warnings.is_empty() {
        let places = new.covers.join(", ");
        warnings.push(format!("no trace was found in {places}: give `start-values` their folder"));
    }
    if has_changed {
        let text = new.to_text()?;
        whole_file::replace(&path, |file| Ok(file.write_all(text.as_bytes())?))?;
    }
    Ok(Renewal { path, has_changed, traces: new.traces.len() as u64, warnings })
}

/// The files and folders to look for traces in, from `folder`. None lies in another.
fn covered(folder: &Path, stored: Option<&StartValues>, more: &[PathBuf]) -> Result<Vec<String>> {
    let earlier = stored.iter().flat_map(|it| &it.covers).filter(|it| folder.join(it).exists());
    let mut all: Vec<_> = earlier.cloned().chain([TRACES_FOLDER.to_owned()]).collect();
    for path in more {
        find_traces(path)?;
        let place = relative(&fs_err::canonicalize(path)?, folder)?;
        all.push(if place.is_empty() { ".".to_owned() } else { place });
    }
    all.sort_by(|a, b| Path::new(a).cmp(Path::new(b)));
    all.dedup_by(|later, earlier| Path::new(later).starts_with(earlier));
    Ok(all)
}

struct Writer<'a> {
    target: Arc<Target>,
    /// The target with the snapshot that the user has named.
    given: Option<Arc<Target>>,
    starts: Starts,
    /// That of the last trace's start.
    emulator: Option<CheckedEmulator>,
    /// The stored file, if it is of the same target.
    old: Option<&'a StartValues>,
    trusts_old: bool,
    new: StartValues,
}

impl Writer<'_> {
    fn add(&mut self, trace: &Path, name: &str) -> Result<()> {
        let start = start_named_by(trace, &self.target).or_else(|| self.new.start.clone());
        let given = self.given.clone().filter(|it| Some(it.start_name()) == start);
        let target = given.map_or_else(|| self.starts.target_of(trace), Ok);
        let target = match target.and_then(|it| it.start_snapshot().map(drop).map(|()| it)) {
            Ok(target) => target,
            Err(error) => return self.keep_old(name, start).context(error),
        };
        let last = self.emulator.take().filter(|it| Arc::ptr_eq(it.target(), &target));
        let emulator = last.map_or_else(|| checked_emulator(&target, Scrutiny::Usual), Ok)?;
        let state = self.emulator.insert(emulator).emulator.start_state();
        let values = self.new.starts.entry(target.start_name());
        values.or_insert_with(|| target.value_texts(state));
        let (checksum, former) = checksum_of(trace, &self.new, &target, state)?;
        self.new.starts.entry(target.start_name()).or_default().extend(former);
        let refused = match self.known(&checksum) {
            Some(refused) => refused,
            None => self.examine(trace, &checksum)?,
        };
        match refused {
            Some(refused) => drop(self.new.refused.insert(name.to_owned(), refused)),
            None => drop(self.new.traces.insert(name.to_owned(), checksum)),
        }
        Ok(())
    }

    /// One who lacks a snapshot must not take away what someone else has written with it.
    fn keep_old(&mut self, name: &str, start: Option<String>) -> Option<()> {
        let (old, start) = (self.old?, start?);
        let (values, checksum) = (old.starts.get(&start)?, old.traces.get(name)?);
        self.new.starts.insert(start, values.clone());
        self.new.traces.insert(name.to_owned(), checksum.clone());
        Some(())
    }

    /// What the emulator has made of the same trace before.
    fn known(&self, checksum: &str) -> Option<Option<Refused>> {
        let old = self.old.filter(|_| self.trusts_old)?;
        let refused = old.refused.values().find(|it| it.checksum == checksum).cloned();
        (refused.is_some() || old.traces.values().any(|it| it == checksum)).then_some(refused)
    }

    fn examine(&mut self, trace: &Path, checksum: &str) -> Result<Option<Refused>> {
        let (emulator, found) = shortcoming(self.emulator.take().context("no emulator")?, trace);
        let target = Arc::clone(self.emulator.insert(emulator).target());
        let Some(found) = found else { return Ok(None) };
        let only_blind_spots = found.has_blind_spots
            && shortcoming(checked_emulator(&target, Scrutiny::None)?, trace).1.is_none();
        Ok(Some(Refused { checksum: checksum.to_owned(), cause: found.cause, only_blind_spots }))
    }
}
