//! Builds the reference program's C with gcc, as an external port.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use fs_err as fs;

pub fn build(port: &Path, is_release: bool) -> Result<()> {
    let (profile, folder, level) =
        if is_release { ("release", "release", "-O2") } else { ("dev", "debug", "-O1") };
    // `cargo test` does not build a static library.
    let library = Path::new(env!("CARGO_TARGET_TMPDIR")).join("borland-c");
    run(Command::new(env!("CARGO"))
        .args([
            "build",
            "--offline",
            "--package",
            "borland-c",
            "--profile",
            profile,
            "--target-dir",
        ])
        .arg(&library))?;
    run(Command::new("gcc")
        .args(["-Wall", "-Wextra", "-Werror", "-fwrapv", level, "-Icrates/borland-c/include"])
        .args(sources("original-tools/game")?)
        .args(sources("original-tools/host")?)
        .arg(library.join(folder).join("libborland_c.a"))
        .args(["-lpthread", "-ldl", "-lm", "-o"])
        .arg(port))?;
    Ok(())
}

/// The C files of a folder, apart from those that draw.
fn sources(folder: &str) -> Result<Vec<PathBuf>> {
    let mut sources = Vec::new();
    for entry in fs::read_dir(folder)? {
        let (path, name) = entry.map(|entry| (entry.path(), entry.file_name()))?;
        if path.extension() == Some(OsStr::new("c")) && !name.to_string_lossy().starts_with("draw")
        {
            sources.push(path);
        }
    }
    Ok(sources)
}

pub fn run(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    let text = String::from_utf8([output.stdout, output.stderr].concat())?;
    ensure!(output.status.success(), "{command:?}: {text}");
    Ok(text)
}
