//! What a port does on each line from parity16.

use std::collections::HashMap;
use std::fmt::Write;

use borland::log::{self, Entry, Number};

use super::answers::Recorded;
use super::types::{Signatures, Structs, Type};
use crate::call::Events;
use crate::fields::Shown;
use crate::spelling::{Word, source_line};
use crate::{Port, PortCall, PortError, Value};

const CAPABILITIES: [&str; 3] = ["restore", "log", "answers"];

pub(super) struct Server<P> {
    fresh: P,
    port: P,
    /// The target's fields, by their names in lower case.
    declared: HashMap<String, Type>,
    structs: Structs,
    entries: Signatures,
    events: Signatures,
    recorded: Recorded,
    shown: Shown,
    /// These three lists have an item for each shown field.
    types: Vec<Type>,
    /// What parity16 takes the fields to hold.
    held: Vec<Value>,
    /// What `restore` brings back.
    given: Vec<Value>,
    /// Whether the port has yet to be given `held`.
    is_behind: bool,
    logs_next_call: bool,
}

impl<P: Port> Server<P> {
    pub fn new(fresh: P) -> Self {
        Self {
            port: fresh.clone(),
            fresh,
            declared: HashMap::new(),
            structs: Structs::default(),
            entries: Signatures::default(),
            events: Signatures::default(),
            recorded: Recorded::default(),
            shown: Shown::default(),
            types: Vec::new(),
            held: Vec::new(),
            given: Vec::new(),
            is_behind: false,
            logs_next_call: false,
        }
    }

    /// Acts on one line, and adds the answer to `reply` if the line has one.
    pub fn take(&mut self, line: &str, reply: &mut String) -> Result<(), String> {
        match &line.split_ascii_whitespace().collect::<Vec<_>>()[..] {
            ["parity16", _, offered @ ..] => {
                let shared = CAPABILITIES.into_iter().filter(|it| offered.contains(it));
                _ = writeln!(reply, "parity16 1 {}", shared.collect::<Vec<_>>().join(" "));
            }
            ["field", name, kind] => {
                self.declared.insert(name.to_lowercase(), Type::parse(kind, &Structs::default())?);
            }
            ["member", name, _, kind] => self.structs.add_member(name, kind)?,
            ["entry", name, kinds @ ..] => self.entries.add(name, kinds, &self.structs)?,
            ["event", name, kinds @ ..] => self.events.add(name, kinds, &self.structs)?,
            ["recorded", name, kinds @ ..] => {
                self.recorded.kinds.add(name, kinds, &self.structs)?
            }
            ["begin"] => self.begin(reply),
            ["reset"] => {
                self.port.clone_from(&self.fresh);
                self.is_behind = true;
            }
            ["restore"] => {
                self.is_behind |= self.held != self.given;
                self.held.clone_from(&self.given);
            }
            ["set", number, word] => self.set(number, word)?,
            ["answer", name, words @ ..] => self.recorded.add(name, words)?,
            ["log"] => self.logs_next_call = true,
            ["call", name, words @ ..] => self.call(name, words, reply)?,
            _ => {}
        }
        Ok(())
    }

    fn begin(&mut self, reply: &mut String) {
        self.shown = Shown::of(&mut self.port);
        for name in self.shown.names() {
            // parity16 refuses a name that the target lacks, and suggests the right one.
            _ = writeln!(reply, "has {name}");
            let Some(kind) = self.declared.get(&name.to_lowercase()) else {
                _ = writeln!(reply, "fail the target has no field {name:?}");
                return;
            };
            self.types.push(kind.clone());
        }
        // Every field gets a value before the first call.
        self.held = vec![Value::List(Vec::new()); self.types.len()];
        self.given.clone_from(&self.held);
        reply.push_str("ready\n");
    }

    fn set(&mut self, number: &str, word: &str) -> Result<(), String> {
        let index = number.parse().ok().filter(|&it: &usize| it < self.held.len());
        let index = index.ok_or_else(|| format!("no field has the number {number}"))?;
        self.given[index] = self.types[index].read(word)?;
        self.is_behind |= self.held[index] != self.given[index];
        self.held[index].clone_from(&self.given[index]);
        Ok(())
    }

    fn call(&mut self, name: &str, words: &[&str], reply: &mut String) -> Result<(), String> {
        let (index, entry) = self.entries.find("entry", name)?;
        let args = entry.args.read(words)?;
        let is_logged = std::mem::take(&mut self.logs_next_call);
        if is_logged {
            log::start();
        }
        let last_line = self.run(index, &args, reply);
        if is_logged {
            log::finish().iter().for_each(|it| write_operation(it, reply));
        }
        reply.push_str(&last_line?);
        Ok(())
    }

    /// Writes what the call did, but for its last line, which it gives.
    fn run(&mut self, entry: usize, args: &[Value], reply: &mut String) -> Result<String, String> {
        // A call that does not return may leave the port's fields half changed.
        if std::mem::replace(&mut self.is_behind, true) {
            self.shown.load(&mut self.port, &[], &|number| self.held[number].clone())?;
        }
        let (entry, mut events) = (&self.entries.0[entry], Events::new());
        let mut call = PortCall::new(&entry.name, args, &mut events, &mut self.recorded);
        let ended = self.port.call(&mut call).map(|()| call.into_results());
        let has_lacked = self.recorded.finish(reply);
        let mut done = "done".to_owned();
        match ended {
            // Whatever the port made of the lack, it has diverged already.
            _ if has_lacked => done.push('\n'),
            Ok(results) => (entry.results.write(&results, &mut done))
                .map_err(|it| format!("the port's result of `{}`: {it}", entry.name))?,
            Err(PortError::Runtime(code)) => return Ok(format!("done E{code}\n")),
            Err(PortError::DivideFault) => return Ok("done EDIVIDE\n".to_owned()),
            Err(PortError::X87Exception) => return Ok("done EX87\n".to_owned()),
            Err(PortError::NotLegal(reason)) => {
                return Ok(format!("illegal {}\n", reason.replace(['\r', '\n'], " ")));
            }
            Err(PortError::UnknownEntry) => return Ok("unported\n".to_owned()),
            Err(error) => return Err(format!("`{}`: {error}", entry.name)),
        }
        self.write_events(&events, reply)?;
        self.write_changes(reply)?;
        self.is_behind = false;
        Ok(done)
    }

    fn write_events(&self, events: &Events, reply: &mut String) -> Result<(), String> {
        events.iter().try_for_each(|(name, args)| {
            let (_, event) = self.events.find("event", name)?;
            _ = write!(reply, "event {name}");
            event.args.write(args, reply).map_err(|it| format!("the port's event `{name}`: {it}"))
        })
    }

    fn write_changes(&mut self, reply: &mut String) -> Result<(), String> {
        self.shown.store(&mut self.port, &mut [], &mut |number, value, _| {
            if value != self.held[number] {
                self.types[number].check(&value)?;
                _ = writeln!(reply, "set {number} {}", Word(&value));
                self.held[number] = value;
            }
            Ok(())
        })
    }
}

fn write_operation(Entry { name, operands, results, place }: &Entry, reply: &mut String) {
    let word = |number: &Number| match *number {
        Number::Real(real) => format!(" {}", Word(&real.into())),
        Number::Whole(whole) => format!(" {whole}"),
    };
    let [operands, results] = [operands, results].map(|it| it.iter().map(word).collect::<String>());
    _ = writeln!(reply, "op {name}{operands} ->{results} @ {}", source_line(place));
}
