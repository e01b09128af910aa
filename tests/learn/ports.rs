//! Ports against learned traces.

use anyhow::{Result, ensure};
use libtest_mimic::Trial;

use crate::live;
use crate::site::Site;

/// With an argument, it is wrong in one call.
const PORT: &str = r#"
#include "parity16_port.h"
static int32_t elapsed;
static uint8_t second, minute;
static int wrong_call, calls;

static int call(const char *entry) {
    if (!strcmp(entry, "read_clock") && p16_ask("GetTickCount")) {
        elapsed = (int32_t)((uint32_t)elapsed + (uint32_t)p16_answer(0) + (++calls == wrong_call));
    } else if (p16_ask("int_21_2c")) {
        second = (uint8_t)(p16_answer(0) >> 8);
        minute = (uint8_t)p16_answer(1);
    }
    return P16_RETURNED;
}

int main(int count, char **arguments) {
    wrong_call = count > 1 ? atoi(arguments[1]) : 0;
    P16_SIGNED(elapsed, "elapsed");
    P16_UNSIGNED(second, "second");
    P16_UNSIGNED(minute, "minute");
    return p16_serve(NULL, call);
}
"#;

pub fn trials() -> Vec<Trial> {
    vec![live::trial("ports::entries_that_read_the_clock_replay_on_a_port", |_| clock())]
}

fn clock() -> Result<()> {
    let site = Site::new("clock_port")?;
    site.learn("read_clock read_time --symbols $MAP")?;
    site.write("port.c", PORT)?;
    let include = concat!(env!("CARGO_MANIFEST_DIR"), "/crates/borland-c/include");
    site.run(&format!("cc -Wall -Wextra -Werror -I'{include}' port.c -o port"), 0, "")?;
    site.run("parity16 replay --port ./port", 0, "port: equal")?;
    let report =
        site.run("parity16 replay traces/read_clock.csv --port './port 17'", 1, "elapsed")?;
    ensure!(report.contains("1 step diverged"), "{report}");

    // The first traces do not state the fields that this adds.
    site.learn("longs")?;
    site.run("git init -q && git add . && git checkout-index -a --prefix=copy/", 0, "")?;
    ensure!(!site.path("copy/TRIALS.EXE").exists());
    let replay = "cd copy && parity16 replay traces/read_*.csv --port";
    site.run(&format!("{replay} ./port"), 0, "the emulator did not run")?;
    site.run(&format!("{replay} './port 17'"), 1, "elapsed").map(drop)
}
