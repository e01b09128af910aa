//! The port of the project's program, with a mistake of choice. It names only the kit.

use parity16_port::borland::{Random, Real48};
use parity16_port::{Bytes, Extended, Fields, Pointer, Port, PortCall, PortError, Text, Value};

#[derive(Clone, Default)]
pub struct Sample {
    mistake: String,
    x: u16,
    small: [i8; 2],
    flag: bool,
    real: Real48,
    single: f32,
    double: f64,
    extended: Extended,
    whole: i64,
    name: Text,
    path: Text,
    raw: Bytes,
    pointer: Pointer,
    /// This is no field.
    calls: u16,
}

impl Port for Sample {
    fn fields(&mut self, fields: &mut Fields<'_>) {
        fields.field("X", &mut self.x);
        fields.array("small", &mut self.small);
        fields.field("flag", &mut self.flag);
        fields.field("real", &mut self.real);
        fields.field("single", &mut self.single);
        fields
            .field(if self.mistake == "spelling" { "duoble" } else { "double" }, &mut self.double);
        fields.field("extended", &mut self.extended);
        fields.field("whole", &mut self.whole);
        fields.field("name", &mut self.name);
        fields.field("path", &mut self.path);
        fields.field("raw", &mut self.raw);
        match &*self.mistake {
            "holder" => fields.field("pointer", &mut 0.0_f32),
            "kind" => fields.field("pointer", &mut Value::Int(0)),
            _ => fields.field("pointer", &mut self.pointer),
        }
    }

    fn call(&mut self, call: &mut PortCall<'_>) -> Result<(), PortError> {
        self.calls += 1;
        match call.entry() {
            "keep" => self.keep(call)?,
            "echo" => self.echo(call)?,
            "tick" => self.tick(call)?,
            "share" => match (&*self.mistake, self.x.checked_div(call.arg(0)?)) {
                ("error", None) => drop((Real48::from(1) / 0).value()?),
                ("float", _) => call.result(0.0_f32),
                (_, share) => call.result(share.ok_or(PortError::DivideFault)?),
            },
            _ => {
                self.x = 999;
                call.event("beep", [1.into()]);
                return Err(PortError::UnknownEntry);
            }
        }
        Ok(())
    }
}

impl Sample {
    pub fn new(mistake: &str) -> Self {
        Self { mistake: mistake.to_owned(), ..Self::default() }
    }

    fn keep(&mut self, call: &mut PortCall<'_>) -> Result<(), PortError> {
        match &*self.mistake {
            "small" => self.small[1] += 1,
            "flag" => self.flag ^= true,
            "real" => self.real = (self.real * 3 + i32::from(Random::new(1).below(9))).value()?,
            "single" => self.single = f32::from_bits(self.single.to_bits() ^ 1),
            "double" => self.double = -self.double,
            "extended" => self.extended = Extended::from_bits(self.extended.to_bits() ^ 1),
            "whole" => self.whole += 1,
            "name" => self.name.push(b' '),
            "path" => self.path = "".into(),
            "raw" => self.raw.reverse(),
            "pointer" => self.pointer = Pointer::default(),
            "counts" => self.x = self.x.wrapping_add(self.calls),
            "long" => self.name = "ten letters".into(),
            "event" => call.event("beep 1", []),
            "illegal" => return Err(PortError::NotLegal("no such\ndone".into())),
            "panic" => panic!("line {}\ndone", line!()),
            "prints" => print!("set 0 5\ndone\nand no line feed"),
            _ => {}
        }
        Ok(())
    }

    fn echo(&self, call: &mut PortCall<'_>) -> Result<(), PortError> {
        let mut grid: [[u8; 3]; 2] = call.arg(0)?;
        let mut pair: Vec<(Real48, Bytes, Pointer, i32)> = call.arg(2)?;
        match &*self.mistake {
            "grid" => grid.swap(0, 1),
            "pair" => pair[0].2 = pair[1].2.clone(),
            "short" => drop(pair.pop()),
            "argument" => drop(call.arg::<[u8; 5]>(0)?),
            _ => {}
        }
        call.result(grid);
        call.result(call.arg::<Vec<Text>>(1)?);
        call.result(pair);
        call.result(call.arg::<Value>(3)?);
        call.result(call.arg::<Extended>(4)?);
        call.result(call.arg::<f32>(5)?);
        Ok(())
    }

    fn tick(&mut self, call: &mut PortCall<'_>) -> Result<(), PortError> {
        self.x = self.x.wrapping_add(call.answer::<u32>("ticks")? as u16);
        match &*self.mistake {
            "asks" => drop(call.answer::<u32>("ticks")?),
            "clock" => drop(call.answer::<u32>("clock")?),
            "silent" => return Ok(()),
            _ => {}
        }
        call.event("beep", [self.x.into()]);
        Ok(())
    }
}
