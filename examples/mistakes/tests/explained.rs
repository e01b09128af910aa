//! With each of these mistakes in the port, `inspect` has to point at the code responsible.

use assert_cmd::cargo::cargo_bin_cmd;

fn explained(mistake: &str, arguments: &str) -> String {
    let mut command = cargo_bin_cmd!("mistakes");
    command.current_dir("../..").env("NO_COLOR", "1").args([mistake, "inspect"]);
    let done = command.args(arguments.split(' ')).assert().code(1);
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path("../../../golden/mistakes");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    let text = String::from_utf8_lossy(&done.get_output().stdout);
    settings.bind(|| insta::assert_snapshot!(mistake, text));
    text.into_owned()
}

#[test]
fn swapped_components_as_the_readme_shows_them() {
    let text = explained("B1", "traces/measured.csv");
    assert!(include_str!("../../../README.md").contains(&text), "the README shows other output");
}

/// On a wall along an axis, the swapped products are those of the next formula, and look matched.
#[test]
fn swapped_components_are_never_blamed_on_another_line() {
    let (mut diverged, mut named) = (0, 0);
    for trace in std::fs::read_dir("../../traces").unwrap() {
        let trace = trace.unwrap().path().canonicalize().unwrap();
        let mut command = cargo_bin_cmd!("mistakes");
        let done =
            command.current_dir("../..").args(["B1", "inspect"]).arg(trace).output().unwrap();
        let text = String::from_utf8_lossy(&done.stdout);
        diverged += usize::from(done.status.code() == Some(1));
        if done.status.code() == Some(1) && !text.contains("cannot tell which line") {
            assert!(text.contains("/B1/physics/response.rs:47\n"), "{text}");
            named += 1;
        }
    }
    assert!(diverged > 100 && 3 * named > 2 * diverged, "{named} of {diverged} name the line");
}

#[test]
fn spin_left_out() {
    explained("B3", "traces/record-057.csv");
}

#[test]
fn the_wrong_dialect() {
    explained("dialect", "traces/measured.csv --case M2");
}

#[test]
fn a_draw_too_many() {
    explained("draw", "traces/record-087.csv");
}

#[test]
fn sound_after_score() {
    explained("B18", "traces/rules-scoring.csv");
}

#[test]
fn quotient_for_remainder() {
    explained("B28", "traces/attract.csv");
}
