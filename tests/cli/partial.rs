//! Ports that are written in part, verdicts that are limited by `--only`, and their summary.

use serde_json::{Value, json};

use crate::mini::{HUNT, Mini};
use crate::project::{Project, assert_has, assert_snapshot};

/// `f` adds 1 to `x`, and `g` adds 1 to `y`.
fn two_entries(declarations: &str) -> Mini {
    let fields = "fields.x = 'u16@dgroup:10'\nfields.y = 'u16@dgroup:12'";
    let declarations = format!("entries.g.at = 'seg1:5'\n{fields}\n{declarations}");
    let mini = Mini::new("ff061000 cb ff061200 cb", &declarations);
    let script = "case,step,entry,x\na,0,,5\na,1,g,\na,2,f,\na,3,g,\na,4,f,\nb,0,,9\nb,1,f,\n";
    mini.project.write("s.csv", script);
    mini.project.run("record s.csv --on emulator -o traces/t.csv", 0);
    mini
}

const F: &str = "x=$((x + 1))";
const G: &str = "y=$((y + 1))";
const UNPORTED: &str = "echo unported; continue";

fn port(mini: &Mini, f: &str, g: &str) {
    mini.port(&["x", "y"], &format!("if [ $name = f ]; then {f}; else {g}; fi"));
}

fn json(mini: &Mini, command: &str, status: i32) -> Value {
    serde_json::from_str(&mini.judge(&format!("{command} --format json"), status)).unwrap()
}

#[test]
fn an_unported_entry_is_named_once_and_the_others_are_judged() {
    let mini = two_entries("");
    mini.project.write("traces/u.csv", mini.project.read("traces/t.csv"));
    port(&mini, F, UNPORTED);
    for command in ["replay", "replay --on port --free-run"] {
        let report = mini.judge(command, 2);
        assert_has(&report, "port: not ported; compared 12 values in 6 steps of 4 cases; 4 steps");
        assert_has(&report, "not ported: `g` (4 steps)\nnot ported: 2 of 2 traces\n");
        assert_eq!(report.matches("`g`").count(), 1, "{report}");
    }
    let report = json(&mini, "replay", 2);
    assert_eq!(report["status"], "not_ported");
    assert_eq!(report["not_ported"], json!([{ "entry": "g", "steps": 4 }]));
    assert_eq!(report["traces"][0]["checks"][1]["not_ported"][0]["steps"], 2);
    assert_has(
        &mini.judge("replay --format junit", 2),
        "<error message=\"not ported: `g` (2 steps)",
    );
    assert_has(&mini.judge("inspect traces/t.csv", 2), "not ported");
    assert_has(&mini.judge("record s.csv --on port -o p.csv", 2), "not ported");
    assert_has(&mini.judge("audit --require-complete", 2), "not ported: `g`");
    let functions = mini.judge("functions TINY.EXE --target parity.toml", 2);
    assert!(functions.contains("proved") && !functions.contains("diverged"), "{functions}");
}

#[test]
fn a_mistake_after_an_unported_step_is_found() {
    let mini = two_entries("");
    port(&mini, "x=$((x + 1 + y / 2))", UNPORTED);
    let report = mini.judge("replay", 1);
    assert_has(&report, "case `a`, step 4 (f) against port\n    x: expected 7, got 8");
    assert_has(&report, "not ported: `g` (2 steps)");
    assert_has(&mini.judge("inspect traces/t.csv", 1), "step 4");
}

#[test]
fn a_port_keeps_its_own_state_past_an_unported_step() {
    let mini = two_entries("");
    port(&mini, "x=$((x + 1 + count / 3))", UNPORTED);
    assert_has(&mini.judge("replay", 1), "step 4 (f) against port");
}

#[test]
fn a_hunt_leaves_an_unported_entry_out_and_says_so() {
    let mini = two_entries("");
    port(&mini, F, UNPORTED);
    let report = json(&mini, HUNT, 2);
    assert_eq!((&report["status"], &report["not_ported"]), (&json!("not_ported"), &json!(["g"])));
    assert!(report["compared"].as_u64().unwrap() > 150, "{report}");
    assert_eq!(report["findings"], json!([]));
    mini.judge(&format!("{HUNT} --entry f"), 0);
    assert_has(&mini.judge("hunt --entry g --threads 1", 2), "not ported: `g`");
    port(&mini, "x=$((x + 2))", UNPORTED);
    assert_has(&mini.judge(HUNT, 1), "not ported: `g`");
}

#[test]
fn a_selection_is_judged_alone_and_is_never_plainly_equal() {
    let mini = two_entries("");
    port(&mini, F, UNPORTED);
    assert_snapshot("only_entry", &mini.judge("replay --only f", 0));
    mini.judge("replay --only g", 2);
    port(&mini, F, "y=77");
    for (only, steps, differing) in [("f", 2, 2), ("x", 0, 2), ("b", 4, 0), ("f --only a", 3, 2)] {
        for mode in ["", " --free-run"] {
            let report = json(&mini, &format!("replay --only {only}{mode}"), 0);
            assert!(!report.to_string().contains("\"equal\""), "{report}");
            assert_eq!(report["status"], "selection_equal");
            let left_out = &report["only"]["left_out"];
            assert_eq!([&left_out["steps"], &left_out["differing_steps"]], [steps, differing]);
        }
    }
    for only in ["g", "Y", "a", "f --only g", "x --only y"] {
        assert_has(&mini.judge(&format!("replay --only {only}"), 1), "y: expected 1, got 77");
    }
    assert_has(&mini.judge("replay --only f --format junit", 0), "name=\"port, only entry `f`\"");
}

#[test]
fn an_error_outside_the_selection_hides_no_chosen_step_or_field() {
    let mini = two_entries("");
    port(&mini, "x=$((x + 1 + y / 2))", "echo done E201; continue");
    assert_has(&mini.judge("replay --only f", 1), "step 4 (f)");
    port(&mini, F, "echo done E201; continue");
    assert_has(&mini.judge("replay --only x", 1), "result: expected nothing, got E201");
}

#[test]
fn a_selection_that_compares_nothing_is_not_judged() {
    let mini = two_entries("");
    port(&mini, F, G);
    assert_has(&mini.judge("replay --only g --only b", 2), "no step of the chosen cases calls `g`");
    assert_has(
        &mini.judge("replay --only f --only c", 2),
        "`c` is no entry, no field, and no case",
    );
    assert_has(&mini.judge("replay --only y --only f", 0), "no step changed or returned anything");
    mini.port(&["x"], F);
    assert_has(&mini.judge("replay --only y --only f", 2), "no value to compare");

    let project = Project::new();
    assert_has(&project.run("replay good.csv --only tock", 2), "did you mean `tick`?");
    assert_has(&project.run("replay good.csv --only wallk", 2), "did you mean `walk`?");
    assert_has(&project.run("replay good.csv --only field:sped", 2), "did you mean `speed`?");
    assert_has(&project.run("replay good.csv --only hang", 2), "no step of these traces calls");
    project.write("t.csv", "case,step,entry,x\na,0,,1\na,1,tick,2\n");
    assert_has(&project.run("replay t.csv --only seed", 2), "no value to compare");
    assert_has(&project.run("replay t.csv good.csv --only share", 0), "1 whole trace");
}

#[test]
fn a_name_of_two_kinds_is_told_apart() {
    let mini = two_entries("fields.g = 'u8[2]@dgroup:14'");
    mini.project.write("traces/t.csv", mini.project.read("traces/t.csv").replace("\nb,", "\ng,"));
    port(&mini, F, "y=77");
    let report = mini.judge("replay --only g", 1);
    assert_has(&report, "`g` is taken as the entry; `--only field:g` is the field");
    assert_has(&report, "`--only case:g` is the case");
    mini.judge("replay --only case:g", 0);
    for (only, values) in [("field:g", 10), ("g[*]", 10), ("g[1]", 5)] {
        let report = mini.project.run(&format!("replay --only {only}"), 0);
        assert_has(&report, &format!("compared {values} values"));
    }
}

#[test]
fn many_divergences_are_summed_up_with_a_command_that_runs() {
    let mini = two_entries("");
    mini.project.write("traces/my t.csv", mini.project.read("traces/t.csv"));
    port(&mini, "x=0; y=$((y * y))", "y=77");
    let report = json(&mini, "replay", 1);
    let first = &report["summary"][0];
    assert_eq!([&first["entry"], &first["differs"][0]["what"]], ["f", "x"]);
    assert_eq!([&first["steps"], &first["differs"][1]["steps"]], [6, 2]);

    mini.project.write("wrong port.sh", mini.project.read("port.sh"));
    let run = |words: &[String]| {
        let mut command = assert_cmd::cargo::cargo_bin_cmd!("parity16");
        let output = command
            .current_dir(mini.project.path(""))
            .env("NO_COLOR", "1")
            .args(words)
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    let report = run(&shlex::split("replay --port \"sh 'wrong port.sh'\"").unwrap());
    assert_snapshot("summary", &report);
    let command = report.lines().find_map(|it| it.strip_prefix("    parity16 ")).unwrap();
    let explanation = run(&shlex::split(command).unwrap());
    assert_has(&explanation, "diverged  traces/my t.csv:9: case `b`, step 1 (f) against port");
}

#[test]
fn an_array_is_one_thing_and_all_divergences_are_kept_only_on_request() {
    let project = Project::new();
    let columns: String = (0..30).map(|index| format!(",d[{index}]")).collect();
    let trace = |value: &str| {
        let rows = (1..=40).map(|step| format!("a,{step},tick{}\n", value.repeat(30)));
        format!("case,step,entry{columns}\na,0,{}\n{}", ",0".repeat(30), rows.collect::<String>())
    };
    let report = project.diff(&trace(",0"), &trace(",1"), 1);
    assert_has(&report, "  d[*] in 40 steps\n    smallest: a.csv:3: ");
    assert_has(&report, "d[3]: expected 0, got 1\n    and 26 more\n");
    assert!(!report.contains("inspect"), "{report}");

    let target = project.read("parity.toml");
    project.write("parity.toml", target.replace("name = \"string[15]", "d = \"u8[30]"));
    project.write("parity.toml", project.read("parity.toml").replace("dgroup:0020", "dgroup:0030"));
    for (flag, steps, fields) in [("", 10, 20), (" --all", 40, 30)] {
        project.write(
            "t.csv",
            trace(",STEP")
                .lines()
                .enumerate()
                .map(|(line, text)| text.replace("STEP", &line.to_string()) + "\n")
                .collect::<String>(),
        );
        let report = project.run(&format!("replay t.csv --format json{flag}"), 1);
        let report: Value = serde_json::from_str(&report).unwrap();
        let kept = report["traces"][0]["checks"][0]["divergences"].as_array().unwrap();
        assert_eq!((kept.len(), kept[0]["differences"].as_array().unwrap().len()), (steps, fields));
    }
}

#[test]
fn a_program_or_a_folder_of_runs_needs_no_target() {
    let project = Project::new();
    std::fs::remove_file(project.path("parity.toml")).unwrap();
    assert_has(&project.run("replay TINY.EXE", 2), "TINY.EXE: this is a program");
    let run =
        std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/golden/runs/version-1.run")).unwrap();
    project.write("runs/a.run", &run);
    project.write("runs/more/b.run", &run);
    assert_has(&project.run("replay runs", 0), "equal: 2 of 2 runs");
    project.write("runs/good.csv", &project.trace);
    assert_has(&project.run("replay runs", 2), "parity.toml");
}
