//! Accesses as lines for the target: neighbours joined, with a likely type and a name.

use std::collections::HashMap;

use iced_x86::{Instruction, MemorySize, Mnemonic, OpKind, Register};
use serde::Serialize;

use super::RuntimeMemory;
use super::region::{Placed, Region};
use crate::cpu::unicorn::Garbage;
use crate::engine::emulator::Emulator;
use crate::image::{Address, Location, Root, disasm};
use crate::machine::{FarPtr, Selector};
use crate::spec::{Exempt, Scalar, Target};
use crate::support::text::counted;

/// Memory that the target does not account for.
#[derive(Clone, Debug, Serialize)]
pub struct Unaccounted {
    /// What happened to it, as a sentence.
    pub what: String,
    /// The instruction, with its address.
    pub code: Option<String>,
    /// The line for `[fields]`, if it can be a field.
    pub field: Option<String>,
    pub advice: String,
}

impl std::fmt::Display for Unaccounted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(f, "{}", self.what)?;
        self.code.iter().try_for_each(|code| writeln!(f, "at {code}"))?;
        f.write_str(&self.advice)
    }
}

pub(super) struct Adviser<'a> {
    pub target: &'a Target,
    pub emulator: &'a mut Emulator,
}

/// Accesses that seem to be of one variable, in the order of their offsets.
pub(super) struct Variable(pub Vec<Placed>);

impl Variable {
    fn end(&self) -> i32 {
        self.0.iter().map(|it| it.offset + it.length as i32).max().unwrap_or(0)
    }

    fn size(&self) -> usize {
        (self.end() - self.0[0].offset) as usize
    }
}

impl Adviser<'_> {
    pub fn of_changes(&mut self, mut changes: Vec<Placed>) -> Vec<Unaccounted> {
        // Half a pointer would be a selector, which no two engines share.
        for change in &mut changes {
            let high_half = Placed { offset: change.offset - 2, ..change.clone() };
            if let Some(start) =
                [change.clone(), high_half].into_iter().find(|it| self.is_pointer(it))
            {
                *change = Placed { length: Scalar::Far.size(), ..start };
            }
        }
        let variables = self.variables(changes, 0);
        variables.iter().map(|it| self.advise(it, "changes", "scratch", "holds no state")).collect()
    }

    pub fn of_inputs(&mut self, inputs: Vec<Placed>) -> Vec<Unaccounted> {
        let variables = self.read_variables(inputs);
        variables.iter().map(|it| self.advise(it, "reads", "constants", "never changes")).collect()
    }

    /// Tables are read here and there, so gaps within them are bridged.
    pub fn read_variables(&mut self, reads: Vec<Placed>) -> Vec<Variable> {
        const GAP: i32 = 512;
        self.variables(reads, GAP)
    }

    /// Only a field can bring a value from the real program. `table` is where it is listed now.
    pub fn of_missing(&mut self, variable: &Variable, table: Option<&str>) -> Unaccounted {
        let mut found = self.advise(variable, "reads", "constants", "never changes");
        let lines: Vec<_> = found.advice.lines().filter(|it| !it.starts_with("or, ")).collect();
        let removal = table.map(|it| format!("\nand take it out of [{it}]")).unwrap_or_default();
        found.advice = lines.join("\n") + &removal;
        found
    }

    /// Whether the instruction at `by` uses a variable of the runtime. That has a segment of its
    /// own, and reaches its caller's data through registers.
    pub fn is_runtimes(&mut self, by: FarPtr, runtime: &RuntimeMemory) -> bool {
        self.instruction(by).is_some_and(|(at, it)| {
            runtime.segments.contains(&at.segment)
                && self.target.entries.iter().all(|it| it.at.segment != at.segment)
                && it.memory_displ_size() > 0
                && [it.memory_base(), it.memory_index()] == [Register::None; 2]
        })
    }

    /// `read` is `None` if garbage is itself among the fields, the result or an event's arguments.
    pub fn of_garbage(&mut self, read: Option<(FarPtr, Placed)>, stack: Selector) -> Unaccounted {
        let (mut field, mut advice) =
            (None, "the real program finds any value there, so no port can match it".to_owned());
        let source = match &read {
            None => "uninitialised memory, which is among the values that are compared".to_owned(),
            Some((at, _)) if *at == Garbage::CLOCK => {
                advice = "stub the function that reads it under [functions]".to_owned();
                "`rdtsc`, the processor's clock".to_owned()
            }
            Some((_, read @ Placed { region: Region::Frame(entry), .. })) => {
                let variable = Variable(vec![read.clone()]);
                let (name, kind) = (self.name(&variable), self.kind(&variable));
                let line = format!("{name} = \"{kind}@bp{:+}\"", read.offset);
                let entry = &self.target.entries[*entry].name;
                advice = format!("add to the `fields` of `{entry}`: {line}");
                field = Some(line);
                format!("the local at bp{:+}, which is no field", read.offset)
            }
            Some((at, read)) => {
                let is_stack = at.selector == stack && self.is_stack(*at);
                let kind = if is_stack { "uninitialised stack" } else { "a fresh heap block" };
                format!("{} of {kind}", counted(read.length as u64, "byte"))
            }
        };
        let code = read.map(|(_, it)| self.code(it.by));
        Unaccounted { what: format!("the outcome depends on {source}"), code, field, advice }
    }

    /// The local heap lies above the stack.
    fn is_stack(&self, at: FarPtr) -> bool {
        at.offset < self.emulator.base_registers().sp
    }

    fn variables(&mut self, mut accesses: Vec<Placed>, gap: i32) -> Vec<Variable> {
        accesses.sort();
        accesses
            .dedup_by(|a, b| (&a.region, a.offset, a.length) == (&b.region, b.offset, b.length));
        // One instruction that goes on nearby is walking through an array, so all between is part of it.
        let (mut ends, mut next_of) = (Vec::new(), HashMap::new());
        for it in accesses.iter().rev() {
            let end = it.offset + it.length as i32;
            let next = next_of.insert((&it.region, it.by), it.offset);
            ends.push(next.filter(|&next| next <= end + gap).map_or(end, |next| end.max(next + 1)));
        }
        let (mut variables, mut end) = (Vec::<Variable>::new(), 0);
        for (next, next_end) in accesses.into_iter().zip(ends.into_iter().rev()) {
            let joins = variables.last().is_some_and(|Variable(parts)| {
                parts[0].region == next.region
                    && (next.offset < end
                        || matches!(next.region, Region::Unnamed(_))
                        || (next.offset == end && self.is_next_word(parts, &next)))
            });
            end = if joins { end.max(next_end) } else { next_end };
            match variables.last_mut().filter(|_| joins) {
                Some(Variable(parts)) => parts.push(next),
                None => variables.push(Variable(vec![next])),
            }
        }
        variables
    }

    /// Compilers keep longs and Real48s in certain registers, and carry from word to word.
    fn is_next_word(&mut self, parts: &[Placed], next: &Placed) -> bool {
        use Register::{AX, BX, CX, DI, DX, SI};
        let all: Vec<_> = parts.iter().chain([next]).take(4).collect();
        let code: Vec<_> = all.iter().filter_map(|it| self.instruction(it.by)).collect();
        let register =
            |it: &Instruction| it.op_register(u32::from(it.op0_kind() == OpKind::Memory));
        let registers: Vec<_> = code.iter().map(|(_, it)| register(it)).collect();
        let carries = matches!(&code[..], [_, (_, it)] if [Mnemonic::Adc, Mnemonic::Sbb].contains(&it.mnemonic()));
        all.iter().all(|it| it.length == 2)
            && (carries
                || matches!(
                    registers[..],
                    [AX, DX | BX] | [CX, BX | SI] | [AX, BX, DX] | [CX, SI, DI]
                ))
    }

    fn kind(&mut self, variable: &Variable) -> String {
        let (parts, size) = (&variable.0, variable.size());
        let (width, code) = (parts[0].length, self.instruction(parts[0].by));
        let operand = code.map(|(_, it)| it.memory_size());
        // The processor may move these in several parts.
        let width = match operand {
            Some(wide @ (MemorySize::Float80 | MemorySize::Int64)) if size % wide.size() == 0 => {
                wide.size()
            }
            _ => width,
        };
        let element = match (operand, width) {
            (_, 4) if self.is_pointer(&parts[0]) => "far",
            (Some(MemorySize::Float32), 4) => "f32",
            (Some(MemorySize::Float64), 8) => "f64",
            (Some(MemorySize::Float80), 10) => "f80",
            (Some(MemorySize::Int64), 8) => "comp",
            (_, 1) => "u8",
            (_, 2) => "i16",
            (_, 4) => "i32",
            _ => return format!("bytes[{size}]"),
        };
        let is_array =
            parts.iter().all(|it| it.length == width || it.by == parts[0].by && width >= 8)
                && size % width == 0;
        let is_pieced = parts.windows(2).all(|it| it[0].by != it[1].by) && width == 2;
        match size {
            _ if size == width => element.to_owned(),
            4 if is_pieced => "i32".to_owned(),
            6 if is_pieced => "real48".to_owned(),
            _ if is_array => format!("{element}[{}]", size / width),
            _ => format!("bytes[{size}]"),
        }
    }

    /// Whether a far pointer that the target follows starts here.
    fn is_pointer(&mut self, start: &Placed) -> bool {
        let followed = self.address(start).map(|it| it.followed(false));
        followed.is_some_and(|it| self.emulator.guest().pointees().contains_key(&it))
    }

    fn address(&self, first: &Placed) -> Option<Address> {
        let Region::Memory(origin) = &first.region else { return None };
        origin.plus(first.offset as u32)
    }

    /// A symbol's name where it is free, and else one made of the address.
    fn name(&self, Variable(parts): &Variable) -> String {
        let Some(address) = self.address(&parts[0]) else {
            let side = if parts[0].offset < 0 { "local" } else { "argument" };
            return format!("{side}_{}", parts[0].offset.abs());
        };
        let program = &self.target.program;
        let symbol = address.direct().and_then(|it| program.symbols.name_at(it));
        let symbol =
            symbol.filter(|it| self.target.layout.find(it).is_none() && Target::is_field_name(it));
        let start = match address.root {
            Root::Object(name) => name.to_string(),
            Root::Segment(segment) if program.file.header.dgroup == Some(segment) => "at".into(),
            Root::Segment(segment) => format!("at_{:04x}", segment.to_ghidra()),
        };
        let numbers = [address.offset].into_iter().chain(address.hops.iter().map(|it| it.offset));
        symbol.map_or_else(|| numbers.fold(start, |it, n| format!("{it}_{n:04x}")), Into::into)
    }

    /// The line that makes an object large enough for `size` bytes at `address`, if it is not.
    fn larger_object(&self, address: &Address, size: usize) -> Option<String> {
        let Root::Object(name) = &address.root else { return None };
        let end = usize::from(address.offset) + size;
        (address.hops.is_empty() && end > self.target.program.objects.find(name)?.1)
            .then(|| format!("\nand under [objects], write {name} = {{ size = {end:#x} }}"))
    }

    fn advise(&mut self, variable: &Variable, verb: &str, table: &str, why: &str) -> Unaccounted {
        let (first, bytes) = (&variable.0[0], counted(variable.size() as u64, "byte"));
        let (name, kind) = (self.name(variable), self.kind(variable));
        let entry = |index: usize| &self.target.entries[index];
        let lines = |place: &str, [fields, others]: [String; 2]| {
            let field = format!("{name} = \"{kind}@{place}\"");
            let other = format!("\"{kind}@{place}\" = \"REASON\"");
            let advice = format!("add to {fields}: {field}\nor, if it {why}, to {others}: {other}");
            (Some(field), advice)
        };
        let (place, (field, advice)) = match (&first.region, self.address(first)) {
            (_, Some(address)) => {
                let text = address.spelled(&self.target.program.file);
                let symbol =
                    address.direct().and_then(|it| self.target.program.symbols.nearest(it));
                let symbol = symbol.map_or_else(String::new, |(name, distance)| match distance {
                    0 => format!(" ({name})"),
                    _ => format!(" ({name}+{distance:#x})"),
                });
                let tables = ["fields", table].map(|it| format!("[{it}]"));
                let (field, mut advice) = lines(&text, tables);
                advice.extend(self.larger_object(&address, variable.size()));
                (format!("{bytes} at {text}{symbol} that no field covers"), (field, advice))
            }
            (&Region::Frame(index), _) => {
                let (text, name) = (format!("bp{:+}", first.offset), &entry(index).name);
                let tables = ["fields", table].map(|it| format!("the `{it}` of `{name}`"));
                (format!("{bytes} at {text} that no field covers"), lines(&text, tables))
            }
            (&Region::Lent(index, parameter), _) => {
                let (entry, offset) = (entry(index), first.offset);
                match parameter.map(|it| &entry.signature.parameters[it]) {
                    Some(it) if !it.is_var() => {
                        let var = format!("var {}: {}", it.name, it.kind);
                        let advice = format!("in the `args` of `{}`, write \"{var}\"", entry.name);
                        (format!("the `const` argument `{}`", it.name), (None, advice))
                    }
                    other => {
                        let owner = other.map_or("result", |it| &it.name);
                        let advice = format!(
                            "add to the `fields` of its struct: at_{offset} = \"{kind}@{offset}\""
                        );
                        let place = format!("offset {offset} of `{owner}`");
                        (format!("{bytes} at {place} that no field covers"), (None, advice))
                    }
                }
            }
            _ => {
                let advice = format!(
                    "name it through the pointers that lead there, or stub the function that {verb} \
                     it\nor, if all such memory {why}, add to [{table}]: {} = \"REASON\"",
                    Exempt::UNNAMED
                );
                ("a block that none of its variables points to".to_owned(), (None, advice))
            }
        };
        let code = Some(self.code(first.by));
        Unaccounted { what: format!("the original {verb} {place}"), code, field, advice }
    }

    pub fn instruction(&mut self, at: FarPtr) -> Option<(Location, Instruction)> {
        let at = self.emulator.guest().location_of(at)?;
        Some((at, disasm::instruction_at(&self.target.program, at)?))
    }

    fn code(&mut self, at: FarPtr) -> String {
        let program = &self.target.program;
        self.instruction(at).map_or_else(
            || format!("{at}, outside the program"),
            |(at, it)| format!("{}: {}", program.describe(at), disasm::text(program, at, &it)),
        )
    }
}
