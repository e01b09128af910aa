//! A port's panic as the cause of a failure, with its line.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use crate::call::panic_message;
use crate::spelling::source_line;

thread_local! {
    static IS_CAUGHT: Cell<bool> = const { Cell::new(false) };
    static PLACE: Cell<Option<String>> = const { Cell::new(None) };
}

/// Only a hook is told where a panic is. It keeps stderr free of what `fail` says anyway.
pub(super) fn note_places() {
    let usual = panic::take_hook();
    let wants_backtrace = std::env::var_os("RUST_BACKTRACE").is_some_and(|it| it != "0");
    panic::set_hook(Box::new(move |panic| {
        PLACE.set(panic.location().map(source_line));
        if wants_backtrace || cfg!(panic = "abort") || !IS_CAUGHT.get() {
            usual(panic);
        }
    }));
}

pub(super) fn catch(run: impl FnOnce() -> Result<(), String>) -> Result<(), String> {
    IS_CAUGHT.set(true);
    // A port that has panicked is replaced by a fresh clone before its answers count again.
    let ended = panic::catch_unwind(AssertUnwindSafe(run));
    IS_CAUGHT.set(false);
    ended.unwrap_or_else(|panic| {
        let place = PLACE.take().map_or_else(String::new, |it| format!(" at {it}"));
        Err(format!("panicked{place}: {}", panic_message(&*panic)))
    })
}
