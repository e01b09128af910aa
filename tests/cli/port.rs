//! Ports with one mistake each, replayed through the library.

use std::sync::Arc;

use parity16::analysis::checked_emulator;
use parity16::borland::{Random, Real48};
use parity16::compare::{Engines, Mode, Verdict};
use parity16::engine::checked::Scrutiny;
use parity16::engine::port::InProcess;
use parity16::report::plain_text;
use parity16::spec::Target;
use parity16::{Fields, Port, PortCall, PortError};

use crate::project::{Project, assert_has, assert_snapshot};

#[derive(Clone)]
struct Tiny {
    x: i16,
    speed: Real48,
    random: Random,
    limit: u16,
    mistake: fn(&mut Self),
}

impl Port for Tiny {
    fn fields(&mut self, fields: &mut Fields<'_>) {
        fields.field("x", &mut self.x);
        fields.field("speed", &mut self.speed);
        fields.field("seed", &mut self.random.seed);
        fields.field("limit", &mut self.limit);
    }

    fn call(&mut self, call: &mut PortCall<'_>) -> Result<(), PortError> {
        if call.entry() == "tick" {
            self.x += 1;
            call.event("beep", [self.x.into()]);
            call.result(self.x);
        } else {
            call.result(self.limit.checked_div(call.arg(0)?).ok_or(PortError::DivideFault)?);
            (self.mistake)(self);
        }
        Ok(())
    }
}

fn report(mistake: fn(&mut Tiny)) -> String {
    let project = Project::new();
    let target = Arc::new(Target::open(&project.path("parity.toml")).unwrap());
    let port = Tiny { x: 0, speed: Real48::from(0), random: Random::new(0), limit: 0, mistake };
    let port = Box::new(InProcess::new(&target, port).unwrap());
    let mut engines = Engines::new(checked_emulator(&target, Scrutiny::Usual).unwrap(), Some(port));
    let verdict = engines.replay(&project.path("good.csv"), Mode::Resuming);
    plain_text(&Verdict::new(vec![verdict], Vec::new()))
        .replace(project.path("").to_str().unwrap(), "")
}

#[test]
fn a_right_port_is_equal() {
    assert_has(&report(|_| {}), "port: equal; compared 19 values in 4 steps of 2 cases");
}

#[test]
fn a_wrong_port_is_told_last_places_draws_and_fields_without_a_column() {
    let report = report(|port| {
        port.speed = Real48::from_bytes([0x81, 1, 0, 0, 0, 0x40]);
        port.random.below(6);
        port.random.below(6);
        port.limit = 25;
    });
    assert_snapshot("wrong_port", &report);
}
