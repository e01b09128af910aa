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
