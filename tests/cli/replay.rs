use serde_json::Value;

use crate::project::{Project, assert_has, assert_snapshot, edit, with_cell};

#[test]
fn reports_in_every_format() {
    let project = Project::new();
    assert_snapshot("equal", &project.run("replay good.csv", 0));
    let wrong = with_cell(&project.trace, 6, "speed", "1.25");
    project.write("wrong.csv", with_cell(&wrong, 4, "calls", "").replace("walk", "<w\x1b[0m>"));
    project.write("short.csv", "case,step,entry\na,0\n");
    for format in ["text", "json", "junit"] {
        let command = format!("replay good.csv wrong.csv short.csv --format {format}");
        assert_snapshot(&format!("mixed_{format}"), &project.run(&command, 2));
    }
}

#[test]
fn one_changed_bit_names_its_cell() {
    let project = Project::new();
    let changes = [
        (3, "x", "-1"),
        (3, "speed", "0x810100000040"),
        (3, "seed", "0x80000007"),
        (3, "name", "ano"),
        (4, "x", "-2"),
        (6, "x", "0x4000"),
        // These cells are empty, and repeat a value.
        (5, "x", "-3"),
        (5, "speed", "0x8100000000c0"),
        (5, "seed", "6"),
        (5, "name", "anN"),
        // These never repeat.
        (5, "result", "24"),
        (4, "calls", "beep -2"),
    ];
    let mut traces: Vec<_> = changes
        .map(|(line, column, value)| (line, column, with_cell(&project.trace, line, column, value)))
        .into();
    for (line, bit) in [(3, 0), (4, 17), (5, 40), (6, 63)] {
        let flip = |cell: &str| {
            format!("{:#018x}", u64::from_str_radix(&cell[2..], 16).unwrap() ^ (1 << bit))
        };
        traces.push((line, "digest", edit(&project.trace, line, "digest", flip)));
    }
    for (line, column, trace) in traces {
        project.write("t.csv", trace);
        for command in ["replay t.csv", "replay t.csv --free-run", "diff good.csv t.csv"] {
            let report = project.run(&format!("{command} --format json"), 1);
            let report: Value = serde_json::from_str(&report).unwrap();
            let first = &report["traces"][0]["checks"][0]["divergences"][0];
            assert_eq!(first["line"], line, "{command}: {first}");
            assert_eq!(first["differences"].as_array().unwrap().len(), 1, "{command}: {first}");
            assert_eq!(first["differences"][0]["field"], column, "{command}: {first}");
        }
    }
}

#[test]
fn the_digest_names_a_field_that_is_left_at_its_start_value() {
    let project = Project::new();
    let report = project.replay(&with_cell(&project.trace, 7, "seed", "1"), 1);
    assert_has(
        &report,
        "t.csv:7: case `crash`, step 0 against emulator\n    seed: expected 0, got 1",
    );
}

#[test]
fn an_error_is_compared_like_a_result() {
    let project = Project::new();
    let report = project.replay(&with_cell(&project.trace, 8, "result", "E200"), 1);
    assert_has(&report, "result: expected E200, got EDIVIDE");
    let report = project.replay("case,step,entry,x\na,0,,1\na,1,share 0,\na,2,tick,2\n", 1);
    assert_has(&report, "result: expected nothing, got EDIVIDE");
    assert_has(&report, "1 step diverged; 1 step skipped");
}

#[test]
fn injection_keeps_one_mistake_from_burying_the_rest() {
    let project = Project::new();
    let trace = "case,step,entry,x\na,0,,1\na,1,tick,10\na,2,tick,11\na,3,tick,12\n";
    assert_has(&project.replay(trace, 1), "3 values in 3 steps of 1 case; 1 step diverged\n");
    let report = project.run("replay t.csv --free-run", 1);
    assert_has(&report, "1 value in 1 step of 1 case; 1 step diverged; 2 steps skipped");
}

#[test]
fn every_divergence_is_counted() {
    let rows: String = (1..=40).map(|step| format!("a,{step},tick,\n")).collect();
    let report = Project::new().replay(&format!("case,step,entry,x\na,0,,1\n{rows}"), 1);
    assert_has(&report, "`tick` diverges against emulator in 40 steps of 1 trace\n  x in 40 steps");
    assert_has(&report, "40 steps diverged");
}

#[test]
fn a_foreign_trace_says_what_was_left_out() {
    let trace =
        "\u{feff}Entry, X ,STEP,Case,sped\r\n\r\n, 0xfffe ,0,a,1\r\n,,,,\r\ntick,-1,1,,2\r\n";
    let project = Project::new();
    project.write("t.csv", trace);
    assert_snapshot("foreign", &project.run("replay t.csv --column sped=", 0));
    project.write("t.csv", trace.replace("-1", "-3"));
    assert_has(&project.run("replay t.csv --column sped=", 1), "t.csv:5: case `a`, step 1");
}

#[test]
fn digests_outlive_a_new_order_of_fields_but_not_a_new_field() {
    let project = Project::new();
    let (target, x) = (project.read("parity.toml"), "x = \"i16@dgroup:0010\"\n");
    project
        .write("parity.toml", target.replace(x, "").replace("[entries]", &format!("{x}[entries]")));
    assert!(!project.run("replay good.csv", 0).contains("not compared"));
    project.write("parity.toml", target.replace("[entries]", "y = \"u8@dgroup:001e\"\n[entries]"));
    let report = project.run("replay good.csv", 0);
    assert_has(&report, "not compared: limit, y");
    assert_has(&report, "its digests cover other fields");
}

#[test]
fn comparing_nothing_is_not_equal() {
    let project = Project::new();
    assert_has(&project.replay("case,step,entry,x\na,0,,1\n", 2), "no row after step 0");
    assert_has(&project.replay("case,step,entry\na,0,\na,1,tick\n", 2), "no value to compare");
    project.write("traces/notes.txt", "");
    assert_has(&project.run("replay", 2), "traces: the folder has no .csv or .tsv file");
    assert_has(&project.run("replay good.csv --on port", 2), "names no port");
}

#[test]
fn an_engine_that_fails_does_not_stop_other_traces() {
    let project = Project::new();
    project.write("hang.csv", "case,step,entry,x\na,0,,1\na,1,tick,2\na,2,hang,\n");
    let report = project.run("replay hang.csv good.csv", 2);
    assert_has(&report, "error (emulator): hang.csv:4: case `a`, step 2: ");
    assert_has(&report, "equal  good.csv");
}
