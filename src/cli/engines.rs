//! The options that choose a target and its engines, shared by the commands that run code.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::ports;
use super::reading::CompareArgs;
use crate::analysis::checked_emulator;
use crate::analysis::start_values::{Sources, WithoutProgram};
use crate::compare::Engines;
use crate::cpu::wine::LaunchOptions;
use crate::engine::Engine;
use crate::engine::checked::Scrutiny;
use crate::engine::port::ProcessPort;
use crate::engine::wine::WineEngine;
use crate::spec::Target;
use crate::trace::TRACES_FOLDER;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum EngineKind {
    /// The program's machine code, in Unicorn
    Emulator,
    /// The rewrite
    Port,
    /// The program itself, run by Wine with your rights
    Wine,
}

#[derive(clap::Args)]
pub(super) struct EngineArgs {
    /// The file that describes the program
    #[arg(long, value_name = "FILE", default_value = "parity.toml")]
    target: PathBuf,
    /// Start from this snapshot, in place of the target's own start
    #[arg(long, value_name = "FILE")]
    snapshot: Option<PathBuf>,
    #[command(flatten)]
    port: PortArgs,
}

#[derive(Clone, clap::Args)]
pub(super) struct PortArgs {
    /// A shell command that runs your port, which speaks the line protocol on stdin and stdout
    #[arg(long, value_name = "COMMAND")]
    port: Option<String>,
    /// How long that command may take to start, and to answer one call
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds, requires = "port")]
    port_timeout: Duration,
}

pub(super) fn seconds(text: &str) -> Result<Duration> {
    let duration = text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    duration.filter(|it| !it.is_zero()).context("expected a number of seconds above 0")
}

impl EngineArgs {
    pub fn of(target: &Path, port: PortArgs) -> Self {
        Self { target: target.to_owned(), snapshot: None, port }
    }

    pub fn open_target(&self) -> Result<Arc<Target>> {
        Ok(self.with_start(Target::open(&self.target)?))
    }

    fn with_start(&self, target: Target) -> Arc<Target> {
        super::output::warn(target.program.symbols.warnings());
        Arc::new(match &self.snapshot {
            Some(path) => target.with_snapshot(path, None),
            None => target,
        })
    }

    /// Also gives what stands in for the program, if that is absent.
    pub fn open_for_replay(
        &self,
        comparing: &CompareArgs,
    ) -> Result<(Arc<Target>, Option<WithoutProgram>)> {
        let (target, values) = Target::open_with_or_without_program(&self.target)?;
        let reading = target.reading.clone();
        let target = comparing.apply(self.with_start(target))?;
        let Some(values) = values else {
            if self.snapshot.is_some() {
                target.start_snapshot()?;
            }
            return Ok((target, None));
        };
        if self.snapshot.is_some() {
            target.program.require_file().context("--snapshot")?;
        }
        if target.reading != reading {
            let advice = "put the flags for files from other tools into the target";
            target.program.require_file().context(advice)?;
        }
        Ok((Arc::clone(&target), Some(WithoutProgram { target, values })))
    }

    pub fn keep_start_values_current(&self) {
        let sources = Sources { traces: &[], snapshot: self.snapshot.as_deref() };
        super::start_values::keep_current(&self.target, sources);
    }

    /// The port is all that can be checked without the program, and is the default then.
    pub fn port_alone(
        &self,
        target: &Arc<Target>,
        kinds: &[EngineKind],
    ) -> Result<Box<dyn Engine>> {
        if kinds.iter().any(|it| *it != EngineKind::Port) {
            target.program.require_file().context("--on names another engine than `port`")?;
        }
        if !self.has_port(target) {
            target.program.require_file().context("there is no port to check; give --port")?;
        }
        self.port(target)
    }

    /// The words that give another command the same target and port.
    pub fn flags(&self) -> Vec<String> {
        let text = |path: &PathBuf| path.display().to_string();
        let is_usual = self.target == Path::new(super::program::DEFAULT_TARGET);
        let timeout = Some(self.port.port_timeout).filter(|it| *it != Duration::from_secs(10));
        let flags = [
            ("--target", (!is_usual).then(|| text(&self.target))),
            ("--snapshot", self.snapshot.as_ref().map(text)),
            ("--port", self.port.port.clone()),
            ("--port-timeout", timeout.map(|it| it.as_secs_f64().to_string())),
        ];
        flags
            .into_iter()
            .filter_map(|(flag, value)| Some([flag.into(), value?]))
            .flatten()
            .collect()
    }

    /// The folder of traces in the current one, or else that beside the target.
    pub fn default_traces(&self) -> PathBuf {
        let here = PathBuf::from(TRACES_FOLDER);
        if here.exists() { here } else { self.target.with_file_name(TRACES_FOLDER) }
    }

    pub fn names_port_or_start(&self) -> bool {
        self.port.port.is_some() || self.snapshot.is_some()
    }

    pub fn has_port(&self, target: &Target) -> bool {
        self.port.port.is_some() || ports::GIVEN.get().is_some() || target.port.is_some()
    }

    pub fn port(&self, target: &Arc<Target>) -> Result<Box<dyn Engine>> {
        if let Some(command) = &self.port.port {
            return Ok(Box::new(ProcessPort::start(target, command, self.port.port_timeout)?));
        }
        if let Some(new_port) = ports::GIVEN.get() {
            return new_port(target);
        }
        let name = target.port.as_deref().context("it names no port, and --port is not given");
        name.and_then(|name| ports::built_in(name, target))
            .with_context(|| target.path.display().to_string())
    }

    /// The emulator, and the port if there is one.
    pub fn start_usual(&self, target: &Arc<Target>, scrutiny: Scrutiny) -> Result<Engines> {
        let kinds = [EngineKind::Emulator, EngineKind::Port];
        self.start(target, if self.has_port(target) { &kinds } else { &kinds[..1] }, scrutiny)
    }

    /// One engine of each kind that is asked for. The emulator is there in any case.
    pub fn start(
        &self,
        target: &Arc<Target>,
        kinds: &[EngineKind],
        scrutiny: Scrutiny,
    ) -> Result<Engines> {
        let is_unused = self.port.port.is_some() && !kinds.contains(&EngineKind::Port);
        ensure!(!is_unused, "--port is given, but `port` is not among the engines of --on");
        let mut engines = Engines::new(checked_emulator(target, scrutiny)?, None);
        engines.judges_original = kinds.contains(&EngineKind::Emulator);
        // A port comes first, so that it inherits nothing from the tracing of Wine.
        if kinds.contains(&EngineKind::Port) {
            engines.others.push(self.port(target)?);
        }
        if kinds.contains(&EngineKind::Wine) {
            engines.others.push(Box::new(WineEngine::new(target, &LaunchOptions::default())?));
        }
        Ok(engines)
    }
}
