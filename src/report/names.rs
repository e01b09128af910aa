//! A program's names as a list, and as the input of Ghidra's ImportSymbolsScript.py.

use std::fmt;

use crate::analysis::names::{Name, Names, Source};
use crate::image::is_made_from_address;
use crate::support::escape::escaped;

/// Ghidra refuses a longer name.
const MAX_GHIDRA_LENGTH: usize = 2000;

impl fmt::Display for Names {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Name { address, name, function, source, .. } in &self.symbols {
            let kind = if *function { "function" } else { "label" };
            let source = match source {
                Source::Target => "target",
                Source::Ghidra => "ghidra",
                Source::Linker => "linker",
                Source::Debug => "debug",
                Source::Export => "export",
                Source::Runtime => "runtime",
            };
            writeln!(f, "{address}  {kind:8}  {source:7}  {}", escaped(name))?;
        }
        Ok(())
    }
}

/// The script splits each line at its spaces, and fails on a blank line or a comment.
pub fn for_ghidra(names: &Names) -> String {
    let places = names.symbols.chunk_by(|a, b| a.at == b.at);
    let lines = places.filter_map(new_name).map(|Name { address, name, function, .. }| {
        let letters = name.chars().map(|it| if it.is_ascii_graphic() { it } else { '_' });
        let name: String = letters.take(MAX_GHIDRA_LENGTH).collect();
        format!("{name} {address} {}\n", if *function { 'f' } else { 'l' })
    });
    lines.collect()
}

/// The script renames functions, so a name that tells Ghidra nothing must not replace a better one.
fn new_name(names: &[Name]) -> Option<&Name> {
    let mut names =
        names.iter().filter(|it| !it.name.is_empty() && !is_made_from_address(&it.name, it.at));
    let is_known = |it: &Name| matches!(it.source, Source::Ghidra | Source::Export);
    let is_in_table = names.clone().any(|it| it.source == Source::Ghidra);
    names.find(|it| it.source == Source::Target || !(is_in_table || is_known(it)))
}
