//! `./dev bench [executor] [wine] [x87] [replay] [hunt] [diff] [watch]`: see docs/benchmarks.md.

mod cases;
mod diff;
mod executor;
#[path = "../../tests/support/host_port.rs"]
mod host_port;
mod hunt;
#[path = "../../tests/support/ne_writer.rs"]
mod ne_writer;
mod plain;
#[path = "../../tests/support/play.rs"]
mod play;
mod race;
mod replay;
mod table;
#[path = "../../tests/support/tally.rs"]
mod tally;
mod watch;
mod x87;

use anyhow::{Result, ensure};

use self::table::Table;

type Group = fn(&mut Table) -> Result<()>;

const GROUPS: [(&str, Group); 7] = [
    ("executor", executor::against_plain),
    ("wine", executor::against_wine),
    ("x87", x87::run),
    ("replay", replay::run),
    ("hunt", hunt::run),
    ("diff", diff::run),
    ("watch", watch::run),
];

fn main() -> Result<()> {
    // Cargo adds `--bench`.
    let args: Vec<_> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    if let [flag, first, second] = &args[..]
        && flag == diff::CHILD_FLAG
    {
        return diff::run_as_child(first.as_ref(), second.as_ref());
    }
    let names = GROUPS.map(|(name, _)| name);
    for arg in &args {
        ensure!(names.contains(&arg.as_str()), "`{arg}` is none of {}", names.join(", "));
    }
    parity16::support::interrupt::install()?;
    let mut table = Table::start();
    for (name, run) in GROUPS {
        if args.is_empty() || args.iter().any(|arg| arg == name) {
            table.print_medians(run)?;
        }
    }
    Ok(())
}
