//! What holds for every command: examples, completions and a version in JSON.

use std::process::Command;

use parity16::cli::grammar;

use crate::project::{Project, assert_has};

/// The parity16 commands in a help text's examples, as a shell would split them.
fn examples(help: &str) -> Vec<Vec<String>> {
    let (_, examples) = help.split_once("\nExample").unwrap_or_else(|| panic!("none in\n{help}"));
    let lines = examples.lines().filter(|line| line.starts_with("  "));
    let commands = lines.flat_map(|line| line.split(" && ")).map(str::trim);
    let commands = commands.filter(|it| !it.starts_with("cd "));
    commands.map(|it| shlex::split(it.split(" > ").next().unwrap()).unwrap()).collect()
}

#[test]
fn every_help_has_examples_that_parse() {
    let (project, all) = (Project::new(), grammar());
    for name in all.get_subcommands().map(|it| Some(it.get_name())).chain([None]) {
        let arguments = name.map_or("--help".to_owned(), |name| format!("{name} --help"));
        let examples = examples(&project.run(&arguments, 0));
        assert!(examples.iter().any(|words| name.is_none_or(|name| words[1] == name)), "{name:?}");
        for words in examples {
            assert_eq!(words[0], "parity16");
            grammar().try_get_matches_from(&words).unwrap_or_else(|it| panic!("{words:?}: {it}"));
        }
    }
}

#[test]
fn completions_know_the_commands_and_flags() {
    let project = Project::new();
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        assert_has(&project.run(&format!("completions {shell}"), 0), "require-complete");
    }
    assert_has(&project.run("completions csh", 2), "possible values: bash");
    project.write("completions", project.run("completions bash", 0));
    let script = "source ./completions; COMP_WORDS=(parity16 replay --fre); COMP_CWORD=2
        _parity16 parity16 --fre replay; echo $COMPREPLY";
    let bash = Command::new("bash").args(["-c", script]).current_dir(project.path("")).output();
    assert_eq!(String::from_utf8(bash.unwrap().stdout).unwrap(), "--free-run\n");
}

#[test]
fn every_json_report_has_a_version() {
    let project = Project::new();
    project.run("example demo", 0);
    project.write("made.run", include_bytes!("../../golden/runs/version-1.run"));
    let all = grammar();
    let with_format =
        all.get_subcommands().filter(|it| it.get_arguments().any(|it| it.get_id() == "format"));
    let names: Vec<_> = with_format.map(clap::Command::get_name).collect();
    assert!(names.len() >= 8, "{names:?}");
    for name in names {
        let arguments = match name {
            "replay" | "audit" => "good.csv",
            "diff" => "good.csv good.csv",
            "inspect" => "good.csv --case walk --step 1",
            "hunt" => "--target demo/parity.toml --cases 50 --threads 1",
            "info" | "functions" | "symbols" => "TINY.EXE",
            "learn" => "made.run 1000:0000..1000:0001 -o learned",
            "disasm" => "TINY.EXE seg1:0000",
            "call" => "TINY.EXE seg1:0012 --reg bx=2",
            _ => panic!("this test does not run `{name}` yet"),
        };
        let text = project.run(&format!("{name} {arguments} --format json"), 0);
        let report: serde_json::Value = serde_json::from_str(&text).expect(&text);
        assert_eq!(report["version"], 1, "{name}");
    }
}
