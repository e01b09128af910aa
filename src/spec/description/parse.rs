//! From a trace's description to the target that it was written with, as far as rows need it.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use crate::image::Objects;
use crate::machine::Convention;
use crate::spec::load::check_name;
use crate::spec::load_intercept::parse_interrupt;
use crate::spec::objects::MAX_OBJECTS;
use crate::spec::signature_limits::SignatureLimits;
use crate::spec::{
    Answers, Callee, Entry, Exempt, Exit, Intercept, Layout, Output, Parameter, Place, Signature,
    Struct, Target, parse_field, parse_integer,
};

/// A line's keywords in lower case, each with its text.
struct Parts(Vec<(String, String)>);

impl Parts {
    fn of(line: &str) -> Result<Self> {
        let parts = line.split('|').map(|part| {
            let (keyword, text) = part.trim().split_once(' ').unwrap_or((part.trim(), ""));
            Ok((keyword.to_ascii_lowercase(), unescaped(text.trim())?))
        });
        parts.collect::<Result<_>>().map(Self)
    }

    fn take_all(&mut self, keyword: &str) -> Vec<String> {
        self.0.extract_if(.., |it| it.0 == keyword).map(|it| it.1).collect()
    }

    fn take(&mut self, keyword: &str) -> Result<String> {
        let found = <[String; 1]>::try_from(self.take_all(keyword));
        found.map(|[text]| text).ok().with_context(|| format!("it needs one `{keyword}`"))
    }
}

fn unescaped(text: &str) -> Result<String> {
    let mut pieces = text.split('%');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let byte = piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        plain.push(byte.context("a `%` needs two hex digits")?.into());
        plain.push_str(&piece[2..]);
    }
    Ok(plain)
}

fn named(text: &str) -> Result<(&str, &str)> {
    let (name, rest) = text.split_once(' ').with_context(|| format!("`{text}` is cut short"))?;
    check_name(name).map(|()| (name, rest.trim()))
}

fn size(text: &str) -> Result<usize> {
    usize::try_from(parse_integer(text)?).context("the size is negative")
}

impl Target {
    /// This target with the names and types that `lines` give. Each comes with its place in the file.
    pub fn as_described(&self, lines: impl Iterator<Item = (String, String)>) -> Result<Self> {
        let mut old = Self { layout: Layout::default(), ..self.clone() };
        old.program.objects = Objects::default();
        old.structs.clear();
        old.entries.clear();
        old.intercepts.clear();
        old.start_calls.clear();
        let mut limits = SignatureLimits::default();
        for (place, line) in lines {
            let added = Parts::of(&line).and_then(|parts| old.add_described(parts, &mut limits));
            added.with_context(|| format!("{place}: the trace's description is damaged"))?;
        }
        Ok(old)
    }

    fn add_described(&mut self, mut parts: Parts, limits: &mut SignatureLimits) -> Result<()> {
        let (keyword, text) = parts.0.remove(0);
        match keyword.as_str() {
            "object" => {
                let (name, bytes) = named(&text)?;
                let fits = self.program.objects.iter().count() < MAX_OBJECTS;
                ensure!(fits, "more than the limit of {MAX_OBJECTS} objects");
                ensure!(self.program.objects.add(name, size(bytes)?), "`{name}` is there twice");
            }
            "struct" => self.add_described_struct(&text, &mut parts)?,
            "field" => self.add_described_field(&text, false)?,
            "entry" => self.add_described_entry(text, &mut parts, limits)?,
            "event" | "answer" => {
                let (callee, name) = (self.described_callee(&mut parts)?, Arc::<str>::from(text));
                let is_event = keyword == "event";
                self.intercepts.push(Intercept {
                    name: name.to_string(),
                    callee,
                    signature: self.described_signature(&mut parts, limits)?,
                    stub: (!is_event).then_some(Answers::Recorded),
                    event: is_event.then(|| Arc::clone(&name)),
                    answer_name: name,
                    contradiction: None,
                });
            }
            _ => bail!("`{keyword}` begins no line of it"),
        }
        parts.0.first().map_or(Ok(()), |(keyword, _)| bail!("`{keyword}` has no meaning here"))
    }

    fn add_described_struct(&mut self, name: &str, parts: &mut Parts) -> Result<()> {
        let size = size(&parts.take("size")?)?;
        let members = parts.take_all("field").into_iter().map(|text| {
            let (name, declaration) = named(&text)?;
            let (kind, offset) = self.parse_member(declaration, size)?;
            Ok((name.to_owned(), kind, offset))
        });
        let layout = Struct::new(name, size, members.collect::<Result<_>>()?)?;
        self.structs.insert(name.to_owned(), Arc::new(layout));
        Ok(())
    }

    fn add_described_field(&mut self, text: &str, is_local: bool) -> Result<()> {
        let (name, declaration) = named(text)?;
        let (kind, place) = parse_field(declaration, &self.structs, &self.program)?;
        ensure!(is_local != matches!(place, Place::Memory(_)), "`{name}` cannot be at {place}");
        self.layout.add(name, &kind, &place).map(drop)
    }

    fn add_described_entry(
        &mut self,
        name: String,
        parts: &mut Parts,
        limits: &mut SignatureLimits,
    ) -> Result<()> {
        let at = self.program.code_location(&parts.take("at")?)?;
        let until = parts.take_all("until").into_iter().map(|it| self.program.code_location(&it));
        let until = until.collect::<Result<Vec<_>>>()?;
        let first = self.layout.fields().len();
        parts.take_all("field").iter().try_for_each(|it| self.add_described_field(it, true))?;
        // How it returns has no bearing on a row.
        self.entries.push(Entry {
            name,
            at,
            exit: if until.is_empty() { Exit::FarReturn } else { Exit::Until(until) },
            is_wide: false,
            nested: false,
            signature: self.described_signature(parts, limits)?,
            locals: first..self.layout.fields().len(),
            scratch: Exempt::default(),
            substeps: None,
            legal: Vec::new(),
            fragment_arguments: None,
            contradiction: None,
        });
        Ok(())
    }

    fn described_callee(&self, parts: &mut Parts) -> Result<Callee> {
        if let Ok(text) = parts.take("function") {
            let at = self.program.code_location(&text)?;
            return Ok(Callee::Function { at, near: false, is_wide: false });
        }
        if let Ok(text) = parts.take("interrupt") {
            return parse_interrupt(&text).map(Callee::Interrupt);
        }
        parts.take("import")?.parse().map(Callee::Import)
    }

    fn described_signature(
        &self,
        parts: &mut Parts,
        limits: &mut SignatureLimits,
    ) -> Result<Signature> {
        let convention = match &parts.take_all("convention")[..] {
            [] => Convention::Pascal,
            [name] if name.eq_ignore_ascii_case("c") => Convention::C,
            _ => bail!("the convention is not `c`"),
        };
        let (args, results) = (parts.take_all("arg"), parts.take_all("result"));
        let parameters = args
            .iter()
            .zip(1..)
            .map(|(it, at)| Parameter::parse(it, at, &self.structs, &self.program));
        let outputs = results.iter().map(|it| Output::parse(it, &self.structs));
        let signature = Signature {
            convention,
            parameters: parameters.collect::<Result<_>>()?,
            outputs: outputs.collect::<Result<_>>()?,
        };
        limits.add(&signature).map(|()| signature)
    }
}
