//! `rewrite FILE` copies the game and its adapter into the folder of FILE, with a switch at each
//! place where a mistake can be made. FILE declares the copy's modules and lists the mistakes.

mod constants;
mod copy;
mod rules;
mod walk;

use std::fmt::Write;
use std::path::{self, Path};
use std::{env, fs};

use anyhow::{Context, Result};
use syn::visit::Visit;
use walkdir::WalkDir;

use constants::Constants;
use copy::Mistake;
use walk::Walk;

const GAME: &str = "crates/pinball/src";
const ADAPTER: &str = "src/cli/pinball/port.rs";

struct Source {
    name: String,
    text: String,
    syntax: syn::File,
}

impl Source {
    fn read(path: &Path, name: &Path) -> Result<Self> {
        let read = || {
            let text = fs::read_to_string(path)?.replace("crate::", "crate::copy::game::");
            let text = text.replace("#![warn(", "#![allow(");
            let name = name.display().to_string();
            anyhow::Ok(Self { name, syntax: syn::parse_file(&text)?, text })
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }
}

fn main() -> Result<()> {
    let index = path::absolute(env::args_os().nth(1).context("usage: rewrite FILE")?)?;
    let folder = index.parent().context("FILE is in no folder")?;
    let mut sources = Vec::new();
    for entry in WalkDir::new(GAME).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|it| it == "rs") {
            sources.push(Source::read(&path, path.strip_prefix(GAME)?)?);
        }
    }
    let constants = Constants::of(sources.iter().map(|it| &it.syntax));

    let mut mistakes = Vec::new();
    let mut rewrite = |source: &Source, to: &Path, makes_mistakes| {
        let mut walk = Walk::new(source, &constants, &mut mistakes, makes_mistakes);
        walk.visit_file(&source.syntax);
        write(to, &walk.copy.finish())
    };
    for source in &sources {
        rewrite(source, &folder.join("game").join(&source.name), true)?;
    }
    let (game, port) = (folder.join("game/lib.rs"), folder.join("port.rs"));
    rewrite(&Source::read(ADAPTER.as_ref(), ADAPTER.as_ref())?, &port, false)?;

    let mut text = format!("#[path = {game:?}] pub mod game;\n#[path = {port:?}] pub mod port;\n");
    writeln!(text, "pub const MISTAKES: &[crate::Mistake] = &[")?;
    for Mistake { file, line, item, key } in mistakes {
        let members = format!("file: {file:?}, line: {line}, item: {item:?}, key: {key:?}");
        writeln!(text, "crate::Mistake {{ {members} }},")?;
    }
    write(&index, &(text + "];\n"))
}

/// Leaves a file alone that has this text already, so that cargo does not build it again.
fn write(path: &Path, text: &str) -> Result<()> {
    if fs::read_to_string(path).is_ok_and(|old| old == text) {
        return Ok(());
    }
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}
