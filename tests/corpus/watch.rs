//! estwhi16.exe's timer, watched under Wine and replayed from a snapshot.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use libtest_mimic::Trial;

use crate::folder::Folder;
use crate::{corpus_folder, live};

const TARGET: &str = include_str!("../../examples/estwhi/timer.toml");

pub fn trials() -> Vec<Trial> {
    vec![
        trial("watch::a_thousand_timer_callbacks_replay_equal", thousand_callbacks),
        trial("watch::calls_are_forced_through_stubs_and_real_imports", forced_calls),
        trial("watch::a_pointer_into_the_stack_is_warned_of", stack_pointer),
    ]
}

/// Ignored without the corpus or without Wine.
fn trial(name: &str, test: fn(&Folder) -> Result<()>) -> Trial {
    let run = move |corpus: &Path| {
        let folder = Folder::with_copies(corpus, &["estwhi16.exe", "CTL3D.DLL"])?;
        folder.write("parity.toml", TARGET)?;
        test(&folder)
    };
    match corpus_folder() {
        Some(corpus) => live::trial(name, move |_| run(&corpus)),
        None => crate::trial(name, run),
    }
}

fn thousand_callbacks(folder: &Folder) -> Result<()> {
    folder.run(
        "record --on wine --watch --steps 1000 --save-snapshot timer.snapshot -o timer.csv",
        0,
        &["recorded 1000 steps of 1 case", "USER.66 really answered otherwise"],
    );
    let trace = folder.read("timer.csv")?;
    let mut reader = csv::ReaderBuilder::new().comment(Some(b'#')).from_reader(trace.as_bytes());
    let names = reader.headers()?.clone();
    let rows = reader.into_records().collect::<Result<Vec<_>, _>>()?;
    let changes = |name: &str| -> Vec<&str> {
        let column = names.iter().position(|it| it == name).expect(name);
        rows.iter().map(|row| &row[column]).filter(|cell| !cell.is_empty()).collect()
    };
    assert_eq!(changes("seed").into_iter().collect::<HashSet<_>>().len(), 1000);
    // A coordinate moves in about two steps of three.
    for name in (0..6).flat_map(|sprite| [format!("x[{sprite}]"), format!("y[{sprite}]")]) {
        assert!(changes(&name).len() > 300, "{name} hardly moves");
    }
    let equal = ["emulator: equal", "1000 steps of 1 case"];
    folder.run("replay timer.csv --on emulator", 0, &equal);
    folder.run("replay timer.csv --on emulator --free-run", 0, &equal);

    // A minimised window moves no sprite.
    folder.write("iconic.toml", &TARGET.replace("returns = 0", "returns = 1"))?;
    folder.run("replay timer.csv --target iconic.toml", 1, &["seed"]);
    Ok(())
}

fn stack_pointer(folder: &Folder) -> Result<()> {
    folder.write("parity.toml", &TARGET.replace("const message: message", "message: far"))?;
    let command = "record --on wine --watch --steps 2 --save-snapshot s.snapshot -o t.csv";
    folder.run(command, 0, &["`message` of `timer` points into the stack"]);
    Ok(())
}

fn forced_calls(folder: &Folder) -> Result<()> {
    let script = "case,step,entry,seed\na,0,,1\na,1,timer 2000,\na,2,timer 2000,\n\
                  b,0,,2\nb,1,timer 2000,\n";
    folder.write("script.csv", script)?;
    folder.run("record script.csv --on wine -o stubbed.csv", 2, &["timer.snapshot does not exist"]);
    folder.run("snapshot --at timer --skip 3 -o timer.snapshot", 0, &["1000:1b6b"]);
    folder.run("record script.csv --on wine -o stubbed.csv", 0, &["3 steps of 2 cases"]);
    folder.run("replay stubbed.csv", 0, &["emulator: equal"]);

    let (head, _) = TARGET.split_once("# IsIconic").expect("the example has changed");
    let (_, events) = TARGET.split_once("# FillRect").expect("the example has changed");
    let events = events.replace("stub = true", "").replace("event =", "stub = false\nevent =");
    folder.write("real.toml", &format!("{head}{events}"))?;
    folder.run("record script.csv --target real.toml --on wine -o real.csv", 0, &[]);
    assert_eq!(folder.read("real.csv")?, folder.read("stubbed.csv")?);
    Ok(())
}
