//! The library, built and linked as its header says, on the vectors from Borland's machine code.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

const INPUT_COLUMNS: [&str; 4] = ["a", "b", "seed", "n"];

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// A line for vectors.c, and the recorded result.
fn questions() -> Vec<(String, String)> {
    let mut questions = Vec::new();
    let paths = fs::read_dir("../../golden/borland").unwrap().map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().is_some_and(|it| it == "csv")) {
        let (operation, text) = (path.file_stem().unwrap(), fs::read_to_string(&path).unwrap());
        let mut rows = text.lines().map(|line| line.split(',').collect::<Vec<_>>());
        let columns = rows.next().unwrap();
        let inputs = columns.iter().take_while(|it| INPUT_COLUMNS.contains(it)).count();
        for row in rows {
            let (a, b) = (row[0], row[inputs - 1]);
            let results = columns.iter().zip(row).skip(inputs).filter(|(it, _)| **it != "kind");
            questions.extend(results.map(|(column, recorded)| {
                (format!("{} {column} {a} {b}\n", operation.display()), recorded.to_owned())
            }));
        }
    }
    questions
}

#[test]
fn c_and_cpp_programs_get_every_recorded_result() {
    // `cargo test` does not build a static library.
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("borland-c");
    run(Command::new(env!("CARGO")).args(["build", "--offline", "--target-dir"]).arg(&folder));
    let (questions, input) = (questions(), folder.join("questions.txt"));
    assert_eq!(questions.len(), 35_080);
    fs::write(&input, questions.iter().map(|(line, _)| &**line).collect::<String>()).unwrap();
    for (compiler, standard) in [("gcc", "-std=c99"), ("g++", "-std=c++11")] {
        let program = folder.join(format!("vectors-{compiler}"));
        run(Command::new(compiler)
            .args([standard, "-Wall", "-Wextra", "-Werror", "-pedantic", "-Iinclude"])
            .arg("tests/vectors.c")
            .arg(folder.join("debug/libborland_c.a"))
            .args(["-lpthread", "-ldl", "-lm", "-o"])
            .arg(&program));
        let answers = run(Command::new(program).stdin(File::open(&input).unwrap()));
        assert_eq!(answers.lines().count(), questions.len());
        for ((question, recorded), answer) in questions.iter().zip(answers.lines()) {
            assert_eq!(answer, recorded, "{compiler}: {question}");
        }
    }
}
