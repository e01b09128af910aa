//! Colour and progress, on a terminal and in a pipe.

use std::fs::File;
use std::io::Read;
use std::process::Command;

use nix::pty::{Winsize, openpty};

use crate::project::{Project, assert_has};

const COLOUR: &str = "\x1b[";

#[derive(Clone, Copy)]
enum Terminal {
    Stdout,
    Stderr,
}

/// Gives what the terminal was sent, and what went into the pipe of the other stream.
fn run(project: &Project, arguments: &str, terminal: Terminal, no_color: &str) -> (String, String) {
    let size = Winsize { ws_row: 24, ws_col: 100, ws_xpixel: 0, ws_ypixel: 0 };
    let pty = openpty(&size, None).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_parity16"));
    command.args(arguments.split(' ')).current_dir(project.path(""));
    command.env_clear().env("TERM", "xterm").env("NO_COLOR", no_color);
    // Other tests' children may inherit the terminal, so a byte marks the end in place of its closing.
    let slave = File::from(pty.slave);
    match terminal {
        Terminal::Stdout => command.stdout(slave.try_clone().unwrap()),
        Terminal::Stderr => command.stderr(slave.try_clone().unwrap()),
    };
    let shown = std::thread::spawn(move || {
        let bytes = std::io::BufReader::new(File::from(pty.master)).bytes().map(Result::unwrap);
        String::from_utf8(bytes.take_while(|&byte| byte != 0).collect()).unwrap()
    });
    let output = command.output().unwrap();
    std::io::Write::write_all(&mut &slave, &[0]).unwrap();
    assert!(output.status.success(), "{arguments}: {output:?}");
    (shown.join().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn colour_follows_the_terminal_and_no_color() {
    let project = Project::new();
    for arguments in [
        "replay good.csv",
        "diff good.csv good.csv",
        "inspect good.csv --case walk --step 1",
        "--help",
    ] {
        assert_has(&run(&project, arguments, Terminal::Stdout, "").0, COLOUR);
        let (without, _) = run(&project, arguments, Terminal::Stdout, "1");
        let (_, piped) = run(&project, arguments, Terminal::Stderr, "");
        for text in [without, piped] {
            assert!(text.contains("equal") && !text.contains(COLOUR), "{arguments}: {text:?}");
        }
    }
    for format in ["json", "junit"] {
        let arguments = format!("replay good.csv --format {format}");
        assert!(!run(&project, &arguments, Terminal::Stdout, "").0.contains(COLOUR));
    }
}

#[test]
fn progress_goes_only_to_a_terminal_on_stderr() {
    let project = Project::new();
    project.run("example demo", 0);
    for (arguments, progress) in [
        ("replay good.csv", "[1/1] good.csv"),
        ("audit good.csv", "[1/1] good.csv"),
        ("hunt --target demo/parity.toml --cases 2000 --threads 1", "0 findings"),
    ] {
        let (stderr, stdout) = run(&project, arguments, Terminal::Stderr, "");
        assert_has(&stderr, progress);
        assert!(!stdout.contains(['\r', '\x1b']), "{stdout:?}");
        let (stdout, stderr) = run(&project, arguments, Terminal::Stdout, "");
        assert!(!stdout.contains(progress) && stderr.is_empty(), "{stdout:?} {stderr:?}");
    }
}
