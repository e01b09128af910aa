//! Writes the scripts from which the pinball traces are captured: `cargo run -p scenarios -- DIR`.
//!
//! The port only chooses where each case starts. What follows is recorded from the original.

mod case;
mod free_runs;
mod records;
mod rules;
mod script;

use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result, bail};

use script::Script;

fn scripts() -> Result<Vec<Script>> {
    let mut scripts = vec![rules::measured()?, rules::rules()?];
    scripts.extend(records::scripts()?);
    scripts.extend(free_runs::scripts()?);
    Ok(scripts)
}

fn main() -> Result<()> {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let folder = match arguments.as_slice() {
        [folder] if !folder.to_string_lossy().starts_with('-') => folder,
        _ => bail!("usage: scenarios DIR"),
    };
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    for script in scripts()? {
        let path = folder.join(format!("{}.csv", script.name));
        fs::write(&path, script.to_string())
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
