//! The build script of parity16, which finds the files that the program carries.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// `include_dir!` notices a changed file, but not a new one.
const EXAMPLE: [&str; 4] =
    ["traces", "original-tools/game", "original-tools/runtime", "original-tools/windows"];
/// Python leaves compiled files beside its sources, which rules `include_dir!` out for the kits.
const KIT_SOURCES: [&str; 4] = ["rs", "h", "py", "typed"];

fn main() -> io::Result<()> {
    // If no file is named, cargo watches the whole package.
    println!("cargo::rerun-if-changed=scripts/build.rs");
    if cfg!(feature = "pinball") {
        EXAMPLE.iter().for_each(|folder| println!("cargo::rerun-if-changed={folder}"));
    }
    let mut sources = kit_sources(Path::new("kits"))?;
    sources.sort();
    let mut list = String::new();
    for path in sources {
        // A new source is noticed through the one that names it.
        println!("cargo::rerun-if-changed={}", path.display());
        let text = format!("include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?}))");
        list += &format!("({path:?}, {text}),\n");
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    fs::write(folder.join("kits.rs"), format!("&[{list}]"))
}

fn kit_sources(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            found.extend(kit_sources(&path)?);
        } else if path.extension().is_some_and(|it| KIT_SOURCES.iter().any(|known| it == *known)) {
            found.push(path);
        }
    }
    Ok(found)
}
