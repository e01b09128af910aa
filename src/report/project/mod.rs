//! The project that `parity16 new-port` writes for a target.
//!
//! What follows from the target is kept apart from what the user writes, so that the first can be
//! written again when the target changes.

mod c;
mod disassembly;
mod folder;
mod kit;
mod names;
mod plan;
mod python;
mod rust;

use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

pub use self::folder::{Folder, Written};
use self::plan::{Function, Plan};
use crate::analysis::runtime;
use crate::spec::Target;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Rust,
    Python,
    C,
}

impl Language {
    /// The folder that has a file for each entry.
    fn entries_folder(self) -> &'static str {
        if self == Self::Rust { "src/entries" } else { "entries" }
    }

    fn entry_file(self, identifier: &str) -> String {
        let extension = match self {
            Self::Rust => "rs",
            Self::Python => "py",
            Self::C => "c",
        };
        format!("{}/{identifier}.{extension}", self.entries_folder())
    }

    /// The command that builds the port in its folder, and checks it.
    pub fn check_command(self) -> &'static str {
        if self == Self::Rust { "cargo test parity" } else { "make parity" }
    }
}

/// What the project refers to outside its folder.
pub struct Surroundings<'a> {
    /// Both are relative to the project's folder.
    pub target: &'a str,
    pub traces: &'a str,
    /// This program, for a project that would not find it on the `PATH`.
    pub program: Option<&'a Path>,
    pub folder: &'a Folder<'a>,
}

pub struct File {
    /// It is relative to the project's folder.
    pub path: String,
    pub text: String,
    /// Whether it is only a beginning, and so is never written a second time.
    pub is_users: bool,
    /// The address of the entry whose function it has.
    pub entry_at: Option<String>,
}

impl File {
    fn generated(path: impl Into<String>, text: impl Into<String>) -> Self {
        Self { path: path.into(), text: text.into(), is_users: false, entry_at: None }
    }

    fn users(path: impl Into<String>, text: impl Into<String>) -> Self {
        Self { is_users: true, ..Self::generated(path, text) }
    }

    fn of_entry(plan: &Plan, function: &Function, text: String) -> Self {
        let path = plan.language.entry_file(&function.identifier);
        Self { entry_at: Some(function.entry.at.to_string()), ..Self::users(path, text) }
    }
}

pub fn check_target(target: &Target) -> Result<()> {
    let path = target.path.display();
    ensure!(!target.entries.is_empty(), "{path} has no entry to port; `parity16 learn` adds one");
    Ok(())
}

pub fn files(target: &Target, language: Language, around: &Surroundings) -> Vec<File> {
    // A program that cannot be loaded can still be ported.
    let runtime = runtime::find(&target.program).unwrap_or_default();
    let plan = Plan::new(target, &runtime, language, around.folder);
    let mut files = match language {
        Language::Rust => rust::files(&plan, around),
        Language::Python => python::files(&plan, around),
        Language::C => c::files(&plan, around),
    };
    files.extend(kit::files(language));
    files.extend(disassembly::files(&plan));
    let program = around.program.map(|it| it.to_string_lossy());
    files.extend(program.map(|it| File::generated(PROGRAM_FILE, it)));
    files.push(File::users(".gitignore", include_str!("templates/gitignore.txt")));
    files
}

const PROGRAM_FILE: &str = ".parity16-path";

/// The first line of a generated source file, without the marks of a comment.
const GENERATED: &str =
    "`parity16 new-port` writes this from the target. Run it again after a change there.";

/// The README, with the language's own part in it.
fn readme(plan: &Plan, around: &Surroundings, own_part: &str) -> File {
    let not_legal = match plan.language {
        Language::Rust => "`return Err(PortError::NotLegal(reason))`",
        Language::Python => "`raise parity16_port.NotLegal(reason)`",
        Language::C => "`return P16_NOT_LEGAL`",
    };
    let text = include_str!("templates/readme.txt")
        .replace("{own part}", own_part.trim_end())
        .replace("{not legal}", not_legal)
        .replace("{entries}", plan.language.entries_folder())
        .replace("{check}", plan.language.check_command())
        .replace("{language}", &format!("{:?}", plan.language).to_lowercase())
        .replace("{target}", &shell_word(around.target));
    File::users("README.md", text)
}

/// A Makefile whose rule `parity` replays the traces on `port`.
fn makefile(template: &str, around: &Surroundings) -> File {
    let word = |path| shell_word(path).replace('$', "$$");
    let arguments = format!("{} --target {}", word(around.traces), word(around.target));
    File::users("Makefile", template.replace("{arguments}", &arguments))
}

fn shell_word(text: &str) -> String {
    shlex::Quoter::new().allow_nul(true).quote(text).unwrap_or_default().into_owned()
}

/// Puts `mark` in front of each line.
fn commented(mark: &str, lines: &[String]) -> String {
    lines.iter().map(|line| format!("{mark} {line}").trim_end().to_owned() + "\n").collect()
}
