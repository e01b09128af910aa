//! Bad input exits 2 with the file, the place and the cause.

use std::fs;

use crate::project::{Project, assert_has, assert_snapshot};

#[test]
fn traces() {
    let project = Project::new();
    let files = [
        "",
        "# parity16 trace 2; engine wine-8.0\ncase,step,entry\n",
        "# parity16 trace 1; program sha256:00\ncase,step,entry\n",
        "# parity16 trace 1; start warm\ncase,step,entry\n",
        "case,step,entry,x,X\n",
        "case,stepp,entry\n",
    ];
    let rows = [
        "a,1,tick,2\n",
        "a,1,tick,2,2,,,\n",
        "a,1,tick,2,2,beep 2,",
        "a,1,tick,2,2,\"beep 2,\n",
        "a,2,tick,2,2,,\n",
        "a,one,tick,2,2,,\n",
        "b,1,tick,2,2,,\n",
        "b,0,,1,,,\na,0,,1,,,\n",
        "b,0,tick,1,,,\n",
        "a,1,,2,2,,\n",
        "a,1,share 0,,EDIVIDE,,\na,2,tick,2,2,,\n",
        "a,1,tik,2,2,,\n",
        "a,1,share,2,2,,\n",
        "\n\na,1,tick,40000,2,,\n",
        "a,1,tick,2,,,\n",
        "a,1,tick,2,2,boop 2,\n",
        "a,1,tick,2,2,,0x12\n",
    ];
    let rows = rows.map(|rows| format!("case,step,entry,x,result,calls,digest\na,0,,1,,,\n{rows}"));
    let errors = files
        .into_iter()
        .chain(rows.iter().map(String::as_str))
        .map(|trace| project.replay(trace, 2).lines().nth(1).unwrap().trim().to_owned());
    assert_snapshot("malformed_traces", &errors.collect::<Vec<_>>().join("\n"));
}

#[test]
fn a_row_has_a_size_limit() {
    let trace = format!("case,step,entry\na,0,{}", " ".repeat(17 << 20));
    assert_has(&Project::new().replay(&trace, 2), "t.csv:2: a row passes the limit of 16 MB");
}

#[test]
fn targets() {
    let project = Project::new();
    let target = project.read("parity.toml");
    let changes = [
        ("version = 1", "version = 2"),
        ("budget", "bugdet"),
        ("[fields]", "[fields"),
        ("i16@dgroup", "i17@dgroup"),
        ("seg1:0012", "seg9:0012"),
    ];
    let errors = changes.map(|(good, bad)| {
        project.write("parity.toml", target.replace(good, bad));
        project.run("replay good.csv", 2)
    });
    assert_snapshot("malformed_targets", &errors.concat());
}

#[test]
fn executables() {
    let project = Project::new();
    let good = fs::read(project.path("TINY.EXE")).unwrap();
    let other = [&good[..], b"patched"].concat();
    let programs = [&good[..0x50], &good[..good.len() - 0x20], b"#!/bin/sh\n", &other];
    let errors = programs.map(|program| {
        project.write("TINY.EXE", program);
        project.run("replay good.csv", 2)
    });
    assert_snapshot("malformed_executables", &errors.concat());
}
