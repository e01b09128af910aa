//! The text of `parity16 info`.

use std::fmt::{self, Formatter};

use indexmap::IndexMap;

use crate::analysis::info::{Confidence, Info, Routine, RuntimeInfo};
use crate::spec::Generator;
use crate::support::escape::escaped;

const WIDTH: usize = 100;

impl fmt::Display for Info {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_header(f)?;
        self.write_segments(f)?;
        self.write_entries(f)?;
        self.write_imports(f)?;
        self.write_resources(f)?;
        self.runtime.fmt(f)
    }
}

impl Info {
    fn write_header(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let loading = if self.self_loading { "self-loading " } else { "" };
        let kind = if self.library { "library" } else { "program" };
        writeln!(f, "{}: a {loading}16-bit NE {kind}", escaped(&self.file))?;
        let mut row = |label: &str, text: &str| writeln!(f, "  {label:<12} {}", escaped(text));
        if self.self_loading {
            row("warning", "only its own loader can unpack the segments after the first;")?;
            row("", "their code and imports cannot be read from the file")?;
        }
        row("module", &self.module)?;
        row("description", &self.description)?;
        row("sha256", &self.sha256)?;
        row("system", &self.system)?;
        let (windows, linker) = (&self.windows_version, &self.linker_version);
        row("versions", &format!("Windows {windows}, linker {linker}"))?;
        let name = self.compiler.name.as_deref().unwrap_or("unknown");
        let hedge = match self.compiler.confidence {
            Confidence::Likely => "probably ",
            Confidence::Guess => "possibly ",
            Confidence::Unknown => "",
        };
        row("compiler", &format!("{hedge}{name} ({})", self.compiler.evidence))?;
        row("start", self.start.as_deref().unwrap_or("none"))?;
        row("memory", &format!("stack {} bytes, heap {} bytes", self.stack_size, self.heap_size))?;
        row("symbols", &self.symbols.to_string())
    }

    fn write_segments(&self, f: &mut Formatter<'_>) -> fmt::Result {
        heading(f, "Segments", self.segments.len())?;
        for it in &self.segments {
            let dgroup = if self.dgroup == Some(it.number) { ", DGROUP" } else { "" };
            let wide = if it.bits == 32 { ", 32-bit" } else { "" };
            let iterated = if it.iterated { ", iterated" } else { "" };
            writeln!(
                f,
                "  seg{:<3} {}  {}  {:>5} bytes  {:>4} relocations{dgroup}{iterated}{wide}",
                it.number, it.address, it.kind, it.size, it.relocations
            )?;
        }
        Ok(())
    }

    /// Linkers add an entry point for every far function in a movable segment: hundreds of them.
    fn write_entries(&self, f: &mut Formatter<'_>) -> fmt::Result {
        heading(f, "Entry points", self.entries.len())?;
        let mut internal = 0;
        for entry in &self.entries {
            if !entry.exported && entry.name.is_none() {
                internal += 1;
                continue;
            }
            let constant = entry.constant.map(|value| format!("= {value:#06x}"));
            let place = entry.address.clone().or(constant).unwrap_or_default();
            let name = entry.name.as_ref().or(entry.symbol.as_ref());
            let line = format!("  {:>5}  {place:<9}  {}", entry.ordinal, name.map_or("", |it| it));
            writeln!(f, "{}", escaped(line.trim_end()))?;
        }
        if internal > 0 {
            writeln!(f, "  {internal} for internal use, listed by --format json")?;
        }
        Ok(())
    }

    fn write_imports(&self, f: &mut Formatter<'_>) -> fmt::Result {
        heading(f, "Imports", self.imports.len())?;
        // A linker may list a module more than once.
        for module in self.modules.iter().collect::<indexmap::IndexSet<_>>() {
            let imports = self.imports.iter().filter(|import| import.module == *module);
            let names = imports.map(|import| match (&import.name, import.ordinal) {
                (Some(name), _) => name.clone(),
                (None, ordinal) => format!("{module}.{}", ordinal.unwrap_or_default()),
            });
            write_wrapped(f, module, names)?;
        }
        Ok(())
    }

    fn write_resources(&self, f: &mut Formatter<'_>) -> fmt::Result {
        heading(f, "Resources", self.resources.len())?;
        let mut kinds: IndexMap<&str, (usize, usize)> = IndexMap::new();
        for resource in &self.resources {
            let (count, bytes) = kinds.entry(&resource.kind).or_default();
            (*count, *bytes) = (*count + 1, *bytes + resource.size);
        }
        kinds.iter().try_for_each(|(kind, (count, bytes))| {
            writeln!(f, "  {:<14} {count:>4}  {bytes:>8} bytes", escaped(kind))
        })
    }
}

fn heading(f: &mut Formatter<'_>, title: &str, count: usize) -> fmt::Result {
    writeln!(f, "\n{title} ({count})")
}

fn write_wrapped(
    f: &mut Formatter<'_>,
    label: &str,
    words: impl Iterator<Item = String>,
) -> fmt::Result {
    let mut line = format!("  {:<12}", escaped(label));
    for word in words {
        if line.len() + 1 + word.len() > WIDTH {
            writeln!(f, "{line}")?;
            line = format!("  {:<12}", "");
        }
        line = format!("{line} {}", escaped(&word));
    }
    writeln!(f, "{}", line.trim_end())
}

impl fmt::Display for RuntimeInfo {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (of_c, of_pascal): (Vec<_>, Vec<_>) = (self.routines.iter())
            .partition(|it| it.seed.as_ref().is_some_and(|it| it.generator != Generator::Pascal));
        let has_pascal = !of_pascal.is_empty() || !self.error_handlers.is_empty();
        if has_pascal || of_c.is_empty() {
            writeln!(f, "\nBorland Pascal's runtime")?;
        }
        if let Some(problem) = &self.problem {
            return writeln!(f, "  not searched: {}", escaped(problem));
        } else if has_pascal {
            self.write_pascal(f, &of_pascal)?;
        } else if of_c.is_empty() {
            return writeln!(f, "  not found, and neither is C's rand");
        }
        let mut seeds: Vec<_> = of_c.iter().filter_map(|it| it.seed.as_ref()).collect();
        seeds.sort_by_key(|it| &it.address);
        seeds.dedup();
        for seed in seeds {
            writeln!(f, "\nC's random numbers")?;
            write_row(f, "generator", seed.generator.title())?;
            write_row(f, "seed", &seed.address)?;
            let mut own = of_c.iter().filter(|it| it.seed.as_ref() == Some(seed));
            own.try_for_each(|it| write_routine(f, it))?;
        }
        Ok(())
    }
}

fn write_row(f: &mut Formatter, label: &str, text: &str) -> fmt::Result {
    writeln!(f, "  {label:<20} {}", escaped(text))
}

fn write_routine(f: &mut Formatter, it: &Routine) -> fmt::Result {
    let symbol = it.symbol.as_ref().map(|name| format!("  {name}")).unwrap_or_default();
    let unused = if it.called { "" } else { "  (no call found)" };
    write_row(f, it.title, &format!("{}{symbol}{unused}", it.address))
}

impl RuntimeInfo {
    fn write_pascal(&self, f: &mut Formatter, routines: &[&Routine]) -> fmt::Result {
        let unknown = "unknown: the routines found do not tell";
        let seed = routines.iter().find_map(|it| it.seed.as_ref());
        write_row(f, "dialect", self.dialect.unwrap_or(unknown))?;
        write_row(f, "Random formula", self.random_formula.unwrap_or(unknown))?;
        write_row(f, "RandSeed", seed.map_or("not found", |it| &it.address))?;
        routines.iter().try_for_each(|it| write_routine(f, it))?;
        for it in &self.error_handlers {
            let given = if it.numbers.is_some() { "an index" } else { "the number" };
            write_row(f, "error handler", &format!("{}  ({given} in AX)", it.address))?;
        }
        Ok(())
    }
}
