//! The tutorial's path on our own program: from a run to a port whose only typed text is one body.

use std::path::Path;

use anyhow::Result;
use parity16::spec::Target;

use crate::own;
use crate::project::{expect, write_body};

const IS_WITHIN: &str = "    let distance = (Real::from(a1).sqr() + Real::from(a2).sqr()).value()?;
    let limit = Real::from(i32::from(a3) * 1000).sqr().value()?;
    Ok(distance.compare(limit).is_lt().into())
";

/// `folder` holds game.run.
pub fn check(folder: &Path) -> Result<()> {
    let at = Target::open(&own("parity.toml"))?.program.code_location("is_within")?;
    let name = format!("f_{at}").replace(':', "_");
    let begin = format!(
        "parity16 learn game.run {at} -o small; cd small; parity16 new-port --language rust"
    );
    expect(folder, &begin, true, &["cargo test parity"])?;
    let (project, test) = (folder.join("small/port"), "cargo test parity");
    expect(&project, test, false, &["not ported", &name])?;
    write_body(&project.join(format!("src/entries/{name}.rs")), IS_WITHIN)?;
    expect(&project, test, true, &["emulator: equal", "port: equal", "1 passed"])?;

    let commit = "cd small; git init -q; git add .; git checkout-index -a --prefix=../copy/";
    let files = expect(folder, &format!("{commit}; git ls-files"), true, &["parity.start.toml"])?;
    anyhow::ensure!(!files.contains(".EXE") && !files.contains(".asm"), "{files}");
    let copy = folder.join("copy/port");
    expect(&copy, test, true, &["the emulator did not run", "port: equal", "1 passed"])?;
    let mistake = format!("sed -i 's/ \\* 1000/ * 900/' src/entries/{name}.rs; {test}");
    expect(&copy, &mistake, false, &["diverged", "1 failed"]).map(drop)
}
