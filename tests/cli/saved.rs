//! A trace as editors and spreadsheets save it.

use crate::project::{Project, assert_has};

fn summary(report: &str) -> Vec<&str> {
    report.lines().filter(|line| line.contains("compared")).collect()
}

fn with_padded_quotes(trace: &str) -> String {
    let cell =
        |it: &str| if it.contains('"') || it.is_empty() { it.into() } else { format!(" \"{it}\"") };
    let (first, rows) = trace.split_once('\n').unwrap();
    let rows = rows.lines().map(|row| row.split(',').map(cell).collect::<Vec<_>>().join(","));
    format!("{first}\n{}\n", rows.collect::<Vec<_>>().join("\n"))
}

#[test]
fn other_separators_titles_and_line_ends_change_nothing() {
    let project = Project::new();
    let trace = &project.trace;
    let clean = project.replay(trace, 0);
    let whole_rows = &trace[..trace.find("crash").unwrap()];
    for saved in [
        trace.replace(',', "\t"),
        format!("sep=;\n{}", trace.replace(',', ";").replace("1.5", "1,5")),
        format!("Run 3, Tuesday\n\n{trace}"),
        trace.replace('\n', "\r"),
        with_padded_quotes(trace),
    ] {
        assert_eq!(summary(&project.replay(&saved, 0)), summary(&clean), "{saved}");
        project.diff(trace, &saved, 0);
    }
    project.replay(whole_rows.trim_end(), 0);
    project.replay("case,step,entry,x\nc,0,,1\nc,1,tick,2", 0);
}

#[test]
fn a_comma_in_an_integer_is_not_guessed_at() {
    let report = Project::new().replay("case;step;entry;x\nc;0;;1,000\nc;1;tick;1001\n", 2);
    assert_has(&report, "t.csv:2: column 4 (`x`)");
}

#[test]
fn a_trace_of_another_program_is_refused_with_any_separator() {
    let project = Project::new();
    let saved = project.trace.replace(',', ";").replace("sha256:", "sha256:0");
    assert_has(&project.replay(&saved, 2), "another program");
}
