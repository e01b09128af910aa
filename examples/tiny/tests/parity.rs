//! One test for each trace.

use parity16::{Fields, Port, PortCall, PortError};

#[derive(Clone, Default)]
struct Tiny(tiny::Counter);

impl Port for Tiny {
    fn fields(&mut self, fields: &mut Fields<'_>) {
        fields.field("x", &mut self.0.x);
        fields.field("limit", &mut self.0.limit);
    }

    fn call(&mut self, call: &mut PortCall<'_>) -> Result<(), PortError> {
        match call.entry() {
            "tick" => {
                let x = self.0.tick(|pitch| call.event("beep", [pitch.into()]));
                call.result(x);
            }
            "share" => call.result(self.0.share(call.arg(0)?).ok_or(PortError::DivideFault)?),
            _ => return Err(PortError::UnknownEntry),
        }
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    parity16::test_traces("parity.toml", "traces", Tiny::default)
}
