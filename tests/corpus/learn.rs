//! What `learn` finds in the runs of real programs.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

fn parity16(folder: &Path, words: &str) -> Result<Value> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_parity16"));
    let output =
        command.args(words.split(' ')).args(["--format", "json"]).current_dir(folder).output()?;
    ensure!(output.status.success(), "{words}: {output:?}");
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// Requires that no call is lost and that the target replays, and gives each `TYPE@ADDRESS`.
fn learned(run: &Path, functions: &str) -> Result<Vec<String>> {
    let folder = run.parent().context("no folder")?;
    let lesson = parity16(folder, &format!("learn a.run {functions} -o verify"))?;
    let entries = lesson["entries"].as_array().context("no entries")?;
    ensure!(entries.iter().all(|it| it["lost"] == Value::Array(Vec::new())), "{entries:?}");
    ensure!(parity16(&folder.join("verify"), "replay")?["status"] == "equal");
    let fields = lesson["fields"].as_array().context("no fields")?.iter();
    Ok(fields.map(|it| format!("{}@{}", it["type"], it["address"]).replace('"', "")).collect())
}

pub fn trick_winner_and_bid(run: &Path) -> Result<()> {
    let fields = learned(run, "1000:2b68 1000:2e12")?;
    let expected = [
        "i16@dgroup:12a2",
        "i16@dgroup:12a6",
        "i16@dgroup:12aa",
        "i16@dgroup:12ac",
        "i16@dgroup:12b4",
        "i16[6]@dgroup:13b6",
        "i16[6]@dgroup:13c2",
        "i16[6]@dgroup:13ce",
        "i16[6][15]@dgroup:13da",
        "real48[13]@[dgroup:17a4]+0x0069",
        "real48[13]@[dgroup:17a4]+0x00b7",
        "i16@[dgroup:17a4]+0x0135",
        "i16@[dgroup:17a4]+0x0137",
        "u8@[dgroup:17a4]+0x0170",
    ];
    ensure!(fields == expected, "{fields:#?}");
    Ok(())
}

pub fn mine_placement(run: &Path) -> Result<()> {
    let fields = learned(run, "1000:101a")?;
    for field in ["u8[27][32]@dgroup:0460", "u32@dgroup:00fc"] {
        ensure!(fields.iter().any(|it| it == field), "{field} is not among {fields:#?}");
    }
    Ok(())
}
