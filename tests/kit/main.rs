//! One Rust port, inside parity16 and behind `serve`. This program is also both of those.

mod engines;
mod extended;
#[path = "../support/ne_writer.rs"]
mod ne_writer;
mod port;
mod project;
mod verdicts;

use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Trial};

use self::port::Sample;

macro_rules! trials {
    ($($test:path,)*) => {
        vec![$(Trial::test(stringify!($test), || {
            $test();
            Ok(())
        })),*]
    };
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().collect();
    match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[1..] {
        ["serve", mistake] => return parity16_port::serve(Sample::new(mistake)),
        ["inside", mistake, command @ ..] => {
            let (port, command) = (Sample::new(mistake), ["parity16"].iter().chain(command));
            return parity16::run_with_port(command.map(Into::into), move || port.clone());
        }
        _ => {}
    }
    let trials = trials![
        the_kit_depends_on_borland_alone,
        engines::any_mix_of_injections_gives_the_same_steps,
        engines::both_log_the_same_operations_with_their_lines,
        engines::both_refuse_what_does_not_fit_the_target,
        engines::a_panic_is_reported_with_its_line,
        engines::an_entry_that_is_not_ported_needs_no_restart,
        engines::a_misspelled_field_gets_a_suggestion,
        extended::conversions_agree_with_apfloat,
        extended::decimals_are_read_as_apfloat_reads_them,
        extended::long_decimals_have_an_exponent_only_where_they_need_one,
        verdicts::a_right_port_is_equal_even_if_it_prints,
        verdicts::each_mistake_gets_the_same_verdict,
        verdicts::a_port_that_gives_no_answer_is_never_equal,
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn the_kit_depends_on_borland_alone() {
    let arguments = "tree --offline --package parity16-port --all-features --target all \
        --edges normal,build --prefix none";
    let output = Command::new(env!("CARGO")).args(arguments.split(' ')).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let tree = String::from_utf8(output.stdout).unwrap();
    let crates: Vec<_> = tree.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(crates, ["parity16-port", "borland"]);
}
