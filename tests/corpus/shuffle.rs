//! The Python port in examples/estwhi/ against the shuffle of estwhi16.exe.

use std::path::Path;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use serde_json::Value;

pub fn trials() -> Vec<Trial> {
    vec![crate::trial("shuffle::python_port_passes_10000_seeds_and_a_wrong_one_fails", check)]
}

fn check(corpus: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = |name: &str| folder.path().join(name);
    let run = |program, args: &[&str], status| crate::run_in(folder.path(), program, args, status);
    let parity16 = |args: &[&str], status| {
        run(env!("CARGO_BIN_EXE_parity16"), &[args, &["--target", "shuffle.toml"]].concat(), status)
    };
    let replay = |port: &str, status| -> Result<Value> {
        let args = ["replay", "trace.csv", "--on", "port", "--format", "json", "--port", port];
        let report: Value = serde_json::from_str(&parity16(&args, status)?)?;
        Ok(report["traces"][0]["checks"][0].clone())
    };

    fs_err::copy(corpus.join("estwhi16.exe"), path("estwhi16.exe"))?;
    for name in ["shuffle.toml", "shuffle.py", "seeds.py"] {
        fs_err::copy(Path::new("examples/estwhi").join(name), path(name))?;
    }
    fs_err::write(path("seeds.csv"), run("python3", &["seeds.py", "10000"], 0)?)?;
    parity16(&["record", "seeds.csv", "--on", "emulator", "-o", "trace.csv"], 0)?;
    let right = replay("python3 shuffle.py", 0)?;
    ensure!(right["cases"] == 10_000 && right["steps"] == 10_000, "{right}");

    let audit: Value =
        serde_json::from_str(&parity16(&["audit", "trace.csv", "--format", "json"], 0)?)?;
    let shuffle = &audit["functions"][0];
    ensure!(shuffle["instructions"]["run"] == 43 && shuffle["directions"]["run"] == 4, "{shuffle}");
    ensure!(audit["complete"] == false, "the stack check's error has not run");

    // Pascal 7's Random(52) differs in about one draw of 2,500, so only some seeds show it.
    let source = fs_err::read_to_string(path("shuffle.py"))?;
    fs_err::write(
        path("wrong.py"),
        source.replace("(seed >> 16) * CARDS >> 16", "seed * CARDS >> 32"),
    )?;
    let wrong = replay("python3 wrong.py", 1)?;
    ensure!(
        wrong["diverging_steps"].as_u64().is_some_and(|it| (1..10_000).contains(&it)),
        "{wrong}"
    );
    Ok(())
}
