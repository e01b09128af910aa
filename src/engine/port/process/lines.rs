//! The spelling of the protocol's lines, which docs/ports.md fixes.

use std::io::{self, Write};

use anyhow::{Context, Result, anyhow};
use indexmap::IndexMap;
use parity16_port::harness::Word;

use super::child::printable;
use crate::spec::{Call, Target, Type, Value};

const SHOWN_CHARACTERS: usize = 300;

/// The other end of a conversation.
pub(super) trait Peer {
    /// The time limit covers all lines from now until this is called again.
    fn start_clock(&mut self);
    fn line(&mut self) -> Result<&[u8]>;
    /// The bytes in this buffer are sent while a line is awaited.
    fn unsent(&mut self) -> &mut Vec<u8>;
}

/// Hands the first word and the rest of each line to `take`, until that gives a value.
pub(super) fn read_until<T>(
    child: &mut impl Peer,
    mut take: impl FnMut(&str, &str) -> Result<Option<T>>,
) -> Result<T> {
    child.start_clock();
    loop {
        let line = child.line()?;
        let taken =
            str::from_utf8(line).context("it is not UTF-8").and_then(|line| {
                match first_word(line) {
                    ("", _) => Ok(None),
                    (word, base) => take(word, base),
                }
            });
        let explain = |error| {
            let (line, cause) = (String::from_utf8_lossy(line), format!("{error:#}"));
            anyhow!("the port printed `{}`: {}", shortened(line.trim()), shortened(&cause))
        };
        if let Some(done) = taken.map_err(explain)? {
            return Ok(done);
        }
    }
}

pub(super) fn shortened(text: &str) -> String {
    match text.char_indices().nth(SHOWN_CHARACTERS) {
        Some((end, _)) => printable(&text[..end]) + "...",
        None => printable(text),
    }
}

pub(super) fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii();
    let end = text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(text.len());
    (&text[..end], text[end..].trim_ascii_start())
}

pub(super) fn unexpected(word: &str, base: &str, expected: &str) -> anyhow::Error {
    match word {
        "fail" if base.is_empty() => anyhow!("it cannot answer, and gives no cause"),
        "fail" => anyhow!("it cannot answer"),
        _ => anyhow!("expected {expected}; any other output belongs on stderr"),
    }
}

pub(super) fn write_declarations(
    out: &mut Vec<u8>,
    target: &Target,
    with_answers: bool,
) -> io::Result<()> {
    for field in target.layout.fields() {
        writeln!(out, "field {} {}", field.name, field.scalar)?;
    }
    for (name, layout) in passed_structs(target) {
        for (path, scalar, _) in layout.scalars("") {
            writeln!(out, "member {name} {} {scalar}", &path[1..])?;
        }
    }
    for entry in &target.entries {
        let args = types(entry.signature.open_parameters().map(|it| &it.kind));
        let results = types(entry.signature.result_types());
        writeln!(out, "entry {}{args} ->{results}", entry.name)?;
    }
    for intercept in &target.intercepts {
        if let Some(name) = &intercept.event {
            let args = types(intercept.signature.compared_parameters().map(|it| &it.kind));
            writeln!(out, "event {name}{args}")?;
        }
    }
    for stub in target.recorded().filter(|_| with_answers) {
        writeln!(out, "recorded {}{}", stub.answer_name, types(stub.signature.result_types()))?;
    }
    writeln!(out, "begin")
}

/// The structs that the other declarations can name, each once.
fn passed_structs(target: &Target) -> IndexMap<&str, &Type> {
    let entries = target.entries.iter().map(|it| &it.signature);
    let signatures = entries.chain(target.intercepts.iter().map(|it| &it.signature));
    let kinds =
        signatures.flat_map(|it| it.parameters.iter().map(|it| &it.kind).chain(it.result_types()));
    let structs = kinds.filter_map(|mut kind| {
        while let Type::Array(element, _) = kind {
            kind = element;
        }
        if let Type::Struct(layout) = kind { Some((&*layout.name, kind)) } else { None }
    });
    structs.collect()
}

fn types<'a>(kinds: impl Iterator<Item = &'a Type>) -> String {
    kinds.map(|kind| format!(" {kind}")).collect()
}

pub(super) fn write_set(out: &mut Vec<u8>, number: usize, value: &Value) -> io::Result<()> {
    writeln!(out, "set {number} {}", Word(value))
}

pub(super) fn write_call(out: &mut Vec<u8>, target: &Target, call: &Call) -> io::Result<()> {
    for answer in call.answers.iter().filter(|it| target.is_recorded(it)) {
        write_line(out, "answer", &answer.name, &answer.args)?;
    }
    write_line(out, "call", &target.entries[call.entry].name, &call.args)
}

fn write_line(out: &mut Vec<u8>, word: &str, name: &str, values: &[Value]) -> io::Result<()> {
    write!(out, "{word} {name}")?;
    values.iter().try_for_each(|value| write!(out, " {}", Word(value)))?;
    writeln!(out)
}
