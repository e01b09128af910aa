//! A port's side of the line protocol.

mod answers;
mod panics;
mod server;
mod types;

use std::io::{self, BufRead, IsTerminal, Write};
use std::process::ExitCode;

use self::server::Server;
use crate::Port;

/// Speaks parity16's line protocol for `port` on stdin and stdout, until stdin ends.
///
/// Each case starts from a clone of `port`. A panic is reported with its message and its line.
///
/// On Unix, all that the program prints from here on goes to stderr, so a `println!` does no harm.
/// parity16 shows the end of that when the port fails. To see all of it, add `2>>port.log` to the
/// command behind `--port`.
pub fn serve(port: impl Port) -> ExitCode {
    if io::stdin().is_terminal() {
        eprintln!("This is a port, and waits for parity16. Run `parity16 replay --port PROGRAM`.");
    }
    panics::note_places();
    match take_stdout().and_then(|output| converse(Server::new(port), output)) {
        Ok(()) => ExitCode::SUCCESS,
        // parity16 does not wait for the answers to calls that it has sent ahead.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("the port cannot talk to parity16: {error}");
            ExitCode::FAILURE
        }
    }
}

fn converse(mut server: Server<impl Port>, mut output: impl Write) -> io::Result<()> {
    let mut input = io::stdin().lock();
    let (mut line, mut reply) = (String::new(), String::new());
    while input.read_line(&mut line)? > 0 {
        if let Err(cause) = panics::catch(|| server.take(&line, &mut reply)) {
            reply = format!("fail {}\n", cause.split_whitespace().collect::<Vec<_>>().join(" "));
        }
        // No answer waits for the next call, so a hang or a crash counts at its own step.
        if !reply.is_empty() {
            output.write_all(reply.as_bytes())?;
            output.flush()?;
        }
        line.clear();
        reply.clear();
    }
    Ok(())
}

/// Keeps the pipe to parity16 for the protocol, and points stdout at stderr.
#[cfg(unix)]
#[allow(unsafe_code)]
fn take_stdout() -> io::Result<impl Write> {
    use std::ffi::c_int;
    use std::os::fd::{AsFd, AsRawFd};

    unsafe extern "C" {
        fn dup2(from: c_int, to: c_int) -> c_int;
    }
    let stdout = io::stdout().lock();
    let pipe = stdout.as_fd().try_clone_to_owned()?;
    // SAFETY: It takes no pointers, and both descriptors stay open. std has no stable call for it.
    if unsafe { dup2(io::stderr().as_raw_fd(), stdout.as_raw_fd()) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(std::fs::File::from(pipe))
}

#[cfg(not(unix))]
fn take_stdout() -> io::Result<impl Write> {
    Ok(io::stdout())
}
