//! `include_dir!` notices a changed file, but not a new one.

fn main() {
    for folder in
        ["traces", "original-tools/game", "original-tools/runtime", "original-tools/windows"]
    {
        println!("cargo::rerun-if-changed={folder}");
    }
}
