//! One `cargo test` test for each trace.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, bail};
use libtest_mimic::{Arguments, Completion, Trial};

use super::output::tell;
use super::replayer::Replayer;
use super::start_values::keep_current;
use crate::analysis::checked_emulator;
use crate::analysis::start_values::{Sources, WithoutProgram};
use crate::compare::{Engines, Options, Status, TraceVerdict, Verdict, notes_on};
use crate::engine::checked::Scrutiny;
use crate::engine::port::InProcess;
use crate::engine::port::Port;
use crate::report::known::headlines;
use crate::report::plain_text;
use crate::spec::Target;
use crate::support::escape::{escaped, escaped_message};
use crate::trace::find_traces;

/// The `main` of a test with `harness = false`. It replays each trace in the folder `traces` on the
/// emulator and on a port from `new_port`, as a test named `parity::` and the trace's name.
/// A trace that differs only as the target's `[[known_divergence]]` says is reported as ignored.
/// If the program is absent, the port is checked with the file of `parity16 start-values`. Otherwise
/// that file, if there is one, is kept current.
///
/// ```no_run
/// # #[derive(Clone, Default)] struct MyGame;
/// # impl parity16::Port for MyGame {
/// #     fn fields(&mut self, _: &mut parity16::Fields<'_>) {}
/// #     fn call(&mut self, _: &mut parity16::PortCall<'_>) -> Result<(), parity16::PortError> { Ok(()) }
/// # }
/// fn main() -> std::process::ExitCode {
///     parity16::test_traces("parity.toml", "traces", MyGame::default)
/// }
/// ```
pub fn test_traces<P: Port + 'static>(
    target: impl AsRef<Path>,
    traces: impl AsRef<Path>,
    new_port: impl Fn() -> P + Send + Sync + 'static,
) -> ExitCode {
    let (folder, new_port) = (traces.as_ref(), Arc::new(new_port));
    let trials =
        Target::open_with_or_without_program(target.as_ref()).and_then(|(target, values)| {
            target.require_marked_traces()?;
            for warning in target.program.symbols.warnings() {
                let _ = writeln!(std::io::stderr(), "warning: {}", escaped_message(warning));
            }
            let (target, paths) = (Arc::new(target), find_traces(folder)?);
            let basis = Arc::new(
                values.map(|values| WithoutProgram { target: Arc::clone(&target), values }),
            );
            match &*basis {
                Some(basis) => tell(&format!("note: {}", basis.note())),
                None => {
                    keep_current(&target.path, Sources { traces: &[folder.into()], snapshot: None })
                }
            }
            let trial = |path: PathBuf| {
                let name = path.strip_prefix(folder).unwrap_or(&path).with_extension("");
                let (target, new_port) = (Arc::clone(&target), Arc::clone(&new_port));
                let basis = Arc::clone(&basis);
                let run = move || {
                    let completion = replay(&target, Option::as_ref(&basis), &path, &*new_port);
                    Ok(completion.map_err(|it| failure(&it))?)
                };
                Trial::ignorable_test(format!("parity::{}", escaped(&name.to_string_lossy())), run)
            };
            Ok(paths.into_iter().map(trial).collect())
        });
    let trials = trials.unwrap_or_else(|error| {
        vec![Trial::test("parity::setup", move || Err(failure(&error).into()))]
    });
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn failure(error: &anyhow::Error) -> String {
    escaped_message(&format!("{error:#}"))
}

fn replay<P: Port + 'static>(
    target: &Arc<Target>,
    without_program: Option<&WithoutProgram>,
    path: &Path,
    new_port: &dyn Fn() -> P,
) -> Result<Completion> {
    let (scrutiny, port) = (Scrutiny::Usual, || InProcess::new(target, new_port()).map(Box::new));
    let new_engines = |target: &_| {
        let port = port()?;
        Ok(Engines::new(checked_emulator(target, scrutiny)?, Some(port)))
    };
    let mut replayer = match without_program {
        Some(basis) => Replayer::WithoutProgram { basis, port: port()?, scrutiny },
        None => Replayer::with_program(target, &new_engines),
    };
    let traces = vec![replayer.replay(path, Options::default())?];
    let mut verdict = Verdict::new(traces, notes_on(target, scrutiny));
    // A test that passes shows nothing else of its verdict.
    let is_plain = verdict.notes.is_empty() && verdict.traces.iter().all(TraceVerdict::is_plain);
    verdict.notes.extend(without_program.map(WithoutProgram::note));
    if !is_plain && verdict.status() == Status::Equal {
        let _ = write!(std::io::stderr(), "{}", plain_text(&verdict));
    }
    match verdict.status() {
        Status::Equal => Ok(Completion::Completed),
        Status::KnownDivergence => {
            let known = verdict.traces.iter().flat_map(|trace| &trace.checks).map(headlines);
            let known: Vec<_> = known.filter(|it| !it.is_empty()).collect();
            Ok(Completion::ignored_with(known.join("; ")))
        }
        _ => bail!("{}", plain_text(&verdict)),
    }
}
