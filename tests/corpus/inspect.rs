//! `inspect` on wrong Python ports of the shuffle of estwhi16.exe.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use libtest_mimic::Trial;

const SWAP: &str = "        deck[one], deck[other] =";
const RETURN: &str = "    return seed, deck";

pub fn trials() -> Vec<Trial> {
    vec![
        crate::trial("inspect::names_pascal_7s_random_formula", wrong_formula),
        crate::trial("inspect::points_at_a_draw_too_many", extra_draw),
        crate::trial("inspect::counts_draws_without_a_log", no_log),
    ]
}

fn wrong_formula(corpus: &Path) -> Result<()> {
    let (text, _) = inspect(corpus, &[("(seed >> 16) * CARDS >> 16", "seed * CARDS >> 32")])?;
    let wanted = [
        "Likely the wrong dialect",
        "Random(n) in tpw",
        "that of Random(n) in bp7",
        "Random(52) =",
        "at wrong.py:",
        "at 1000:36",
    ];
    expect(&text, &wanted)
}

fn extra_draw(corpus: &Path) -> Result<()> {
    let extra = format!("    seed, _ = draw(seed, is_logged)\n{RETURN}");
    let (text, source) = inspect(corpus, &[(RETURN, &extra)])?;
    let line = source.lines().position(|it| it.contains("seed, _ =")).context("no extra draw")? + 1;
    let place = format!("at wrong.py:{line}\n");
    expect(&text, &["a Random draw too many", "draws 2000 times and the port 2001", &place])
}

fn no_log(corpus: &Path) -> Result<()> {
    let extra = format!("        seed, _ = draw(seed, is_logged)\n{SWAP}");
    let (text, _) = inspect(corpus, &[(SWAP, &extra), ("parity16 1 log", "parity16 1")])?;
    expect(&text, &["the port gives no log", "a Random draw too many", "1000 draws ahead"])
}

fn expect(text: &str, wanted: &[&str]) -> Result<()> {
    for it in wanted {
        ensure!(text.contains(it), "no `{it}` in:\n{text}");
    }
    Ok(())
}

/// The explanation, and the source of the edited port.
fn inspect(corpus: &Path, edits: &[(&str, &str)]) -> Result<(String, String)> {
    let (folder, example) = (tempfile::tempdir()?, Path::new("examples/estwhi"));
    let path = |name: &str| folder.path().join(name);
    let run = |program, args: &[&str], status| crate::run_in(folder.path(), program, args, status);
    fs_err::copy(corpus.join("estwhi16.exe"), path("estwhi16.exe"))?;
    fs_err::copy(example.join("shuffle.toml"), path("parity.toml"))?;
    fs_err::copy(example.join("seeds.py"), path("seeds.py"))?;
    let mut source = fs_err::read_to_string(example.join("shuffle.py"))?;
    for (right, wrong) in edits {
        ensure!(source.contains(right), "shuffle.py has no `{right}`");
        source = source.replace(right, wrong);
    }
    fs_err::write(path("wrong.py"), &source)?;
    fs_err::write(path("seeds.csv"), run("python3", &["seeds.py", "20"], 0)?)?;
    let parity16 = env!("CARGO_BIN_EXE_parity16");
    run(parity16, &["record", "seeds.csv", "--on", "emulator", "-o", "trace.csv"], 0)?;
    Ok((run(parity16, &["inspect", "trace.csv", "--port", "python3 wrong.py"], 1)?, source))
}
