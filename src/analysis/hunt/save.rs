//! Cases as ordinary traces, named by what is in them so that folders merge by copying.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::case::Case;
use super::cause::Mismatch;
use super::corpus::Corpus;
use super::summary::Passing;
use super::worker::Worker;
use crate::engine::Engine;
use crate::support::whole_file;
use crate::trace::TraceWriter;

const MAX_NAME_CHARACTERS: usize = 50;

/// Records `cases` on the emulator. `words` begin the file's name.
pub fn save(worker: &mut Worker, words: &[String], cases: &[&Case]) -> Result<PathBuf> {
    save_named(worker, words, &numbered(cases))
}

fn numbered(cases: &[&Case]) -> Vec<(String, Case)> {
    cases.iter().zip(1..).map(|(&case, number)| (format!("case{number}"), case.clone())).collect()
}

/// Saves cases for the edges and the boundaries. The latter are new to the port once they have been
/// made small, so some may be `differing`.
pub fn passing(
    worker: &mut Worker,
    corpus: &Corpus,
    differing: &mut Vec<Mismatch>,
) -> Result<Option<Passing>> {
    let (setup, mut cases) = (worker.setup, numbered(&cover(worker, corpus.passing_cases())?));
    let borrowed = (setup, &mut worker.original.emulator);
    let small =
        worker.steering.as_mut().map(|it| it.small_cases(borrowed, &corpus.goals)).transpose()?;
    for (name, mut case) in small.into_iter().flatten() {
        setup.answers.fit(setup.target, &mut case, &mut worker.original.emulator, None);
        if worker.both_run(&case) {
            match worker.judge(case.clone()) {
                Some(mismatch) => differing.push(mismatch),
                None => cases.push((name, case)),
            }
        }
    }
    if cases.is_empty() {
        return Ok(None);
    }
    Ok(Some(Passing {
        file: save_named(worker, &["passing".to_owned()], &cases)?,
        cases: cases.len(),
    }))
}

fn save_named(worker: &mut Worker, words: &[String], cases: &[(String, Case)]) -> Result<PathBuf> {
    let setup = worker.setup;
    let mut writer = TraceWriter::new(setup.target, &setup.start, worker.original.emulator.name())?;
    for (name, case) in cases {
        writer.begin_case(name, &case.state)?;
        for request in case.requests() {
            writer.step(request.call, worker.original.emulator.step(request)?)?;
        }
    }
    let mut text = Vec::new();
    writer.write_to(&mut text)?;
    let words = words.join("-");
    let name = words.chars().filter(|&it| it.is_alphanumeric() || "-_.".contains(it));
    let name: String = name.take(MAX_NAME_CHARACTERS).collect();
    let hash = hex::encode(&Sha256::digest(&text)[..6]);
    let stem = format!("{}-{hash}", name.trim_end_matches(['-', '.']));
    let mut path = setup.options.out.join(format!("{stem}.csv"));
    // The same finding of an earlier hunt may since have been annotated, or captured on Wine.
    let mut number = 1;
    while whole_file::has_content(&path) && fs_err::read(&path)? != text {
        number += 1;
        path.set_file_name(format!("{stem}-{number}.csv"));
    }
    whole_file::replace(&path, |file| Ok(file.write_all(&text)?))?;
    Ok(path)
}

/// Chooses a few of `cases` that between them take all the edges that `cases` take.
fn cover<'a>(worker: &mut Worker, cases: Vec<&'a Case>) -> Result<Vec<&'a Case>> {
    let mut left = Vec::new();
    for case in cases {
        worker.original.emulator.guest().machine.edges().clear();
        case.requests().try_for_each(|request| worker.original.emulator.step(request).map(drop))?;
        let edges = worker.original.emulator.guest().machine.edges().hits().map(|(edge, _)| edge);
        left.push((case, edges.collect::<BTreeSet<_>>()));
    }
    let mut chosen = Vec::new();
    while let Some(best) = (0..left.len()).max_by_key(|&index| left[index].1.len()) {
        let (case, taken) = left.swap_remove(best);
        chosen.push(case);
        left.retain_mut(|(_, edges)| {
            edges.retain(|edge| !taken.contains(edge));
            !edges.is_empty()
        });
    }
    Ok(chosen)
}
