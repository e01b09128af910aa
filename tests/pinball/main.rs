//! The pinball target on its three engines.

#[path = "../support/folder.rs"]
mod folder;
mod functions;
mod games;
mod host;
#[path = "../support/host_port.rs"]
mod host_port;
mod ledger;
#[path = "../support/live.rs"]
mod live;
mod lockstep;
mod measured;
mod observed;
mod played;
mod random_state;
mod rules;
mod table;
mod tally;
mod watched;

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use libtest_mimic::{Arguments, Trial};
use parity16::spec::Target;

fn target() -> Result<Arc<Target>> {
    Target::open(Path::new("parity.toml")).map(Arc::new)
}

fn trial(name: &str, test: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::test(name, move || Ok(test().map_err(|error| format!("{error:#}"))?))
}

fn main() -> std::process::ExitCode {
    let trials = [
        measured::trials(),
        host::trials(),
        observed::trials(),
        played::trials(),
        watched::trials(),
        rules::trials(),
        ledger::trials(),
        table::trials(),
        lockstep::trials(),
        games::trials(),
        functions::trials(),
    ];
    libtest_mimic::run(&Arguments::from_args(), trials.into_iter().flatten().collect()).exit_code()
}
