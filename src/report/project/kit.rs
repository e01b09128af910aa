//! The kits' sources, which each project gets a copy of, so that it builds wherever it is taken.

use super::{File, Language};

/// Each path and text. kits/ links to the sources, which cargo would leave out of this package.
static SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/kits.rs"));

pub(super) fn files(language: Language) -> Vec<File> {
    let mut files = vec![File::generated("kit/LICENSE-MIT", include_str!("../../../LICENSE-MIT"))];
    let (folder, name, library) = match language {
        Language::Rust => ("port", "parity16-port", ""),
        Language::Python => ("borland-c", "borland-c", "\n[lib]\ncrate-type = [\"cdylib\"]\n"),
        Language::C => ("borland-c", "borland-c", "\n[lib]\ncrate-type = [\"staticlib\"]\n"),
    };
    let features = if language == Language::Rust { ", features = [\"log\"]" } else { "" };
    let dependency = format!("\n[dependencies]\nborland = {{ path = \"../borland\"{features} }}\n");
    // A workspace of its own keeps cargo from looking for one further up.
    let workspace = if language == Language::Rust { "" } else { "\n[workspace]\n" };
    files.push(manifest(folder, name, &format!("{library}{dependency}{workspace}")));
    files.push(manifest("borland", "borland", "\n[features]\nlog = []\n"));
    let own = match language {
        Language::Rust => None,
        // Python finds a package beside the script that it runs.
        Language::Python => Some(("python/".to_owned(), String::new())),
        Language::C => Some(("borland-c/include/".to_owned(), "kit/borland-c/include/".to_owned())),
    };
    let crates = ["borland", folder].map(|it| (format!("{it}/src/"), format!("kit/{it}/src/")));
    for (from, to) in crates.into_iter().chain(own) {
        files.extend(SOURCES.iter().filter_map(|&(path, text)| {
            let name = path.strip_prefix("kits/")?.strip_prefix(&from)?;
            Some(File::generated(format!("{to}{name}"), text))
        }));
    }
    files
}

fn manifest(folder: &str, name: &str, rest: &str) -> File {
    let version = env!("CARGO_PKG_VERSION");
    let package =
        format!("[package]\nname = \"{name}\"\nversion = \"{version}\"\nedition = \"2024\"\n");
    File::generated(format!("kit/{folder}/Cargo.toml"), package + rest)
}
