//! `parity16 new-port`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};

use super::output::{tell, warn};
use super::program::DEFAULT_TARGET;
use crate::report::project::{self, Folder, Language, Surroundings};
use crate::spec::Target;
use crate::support::paths::relative;
use crate::support::whole_file;
use crate::trace::TRACES_FOLDER;

/// Write a port's project for a target, with typed state and an empty function for each entry
#[derive(clap::Args)]
#[command(after_help = "Examples:
  parity16 new-port --language rust
  parity16 new-port --language python --target verify/parity.toml -o verify/python")]
pub(super) struct Args {
    /// The port's language [default: that of the project in DIR]
    #[arg(long, value_enum, ignore_case = true)]
    language: Option<Language>,
    /// The project's folder. A project that is there is brought up to date. [default: port, beside the target]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// The file that describes the program
    #[arg(long, value_name = "FILE", default_value = DEFAULT_TARGET)]
    target: PathBuf,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let target = Target::open(&self.target)?;
        warn(target.program.symbols.warnings());
        let path = self.output.unwrap_or_else(|| self.target.with_file_name("port"));
        let folder = Folder::open(&path)?;
        let language = self.language.or(folder.language());
        let language = language.context("give --language: rust, python or c")?;
        project::check_target(&target)?;
        fs_err::create_dir_all(&path)?;
        let program = std::env::current_exe()?;
        let around = Surroundings {
            target: &relative(&self.target, &path)?,
            traces: &relative(&self.target.with_file_name(TRACES_FOLDER), &path)?,
            program: (!is_on_path(&program)).then_some(&program),
            folder: &folder,
        };
        let written = folder.write(language, &project::files(&target, language, &around))?;
        super::start_values::write(&self.target)?;
        for file in &written.left_over {
            tell(&format!("warning: {} belongs to no entry now, and is not used", file.display()));
        }
        for file in &written.new_entries {
            tell(&format!("To write: {}", file.display()));
        }
        tell(&format!(
            "The project is in `{}`, where `{}` checks it.",
            path.display(),
            language.check_command()
        ));
        Ok(ExitCode::SUCCESS)
    }
}

fn is_on_path(program: &Path) -> bool {
    which::which("parity16").is_ok_and(|it| whole_file::is_same(&it, program))
}
