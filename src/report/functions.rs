//! The text of `parity16 functions`: a line for each function, then the totals and the next step.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use super::text::BOLD;
use crate::analysis::functions::{Entry, FunctionList, Link, Progress, Proof, Standing, State};
use crate::image::functions::Procedure;
use crate::support::escape::escaped;
use crate::support::text::counted;

const WIDTH: usize = 110;
const MAX_NAME: usize = 28;
/// A line has at least this much room for its remarks.
const MIN_REMARKS: usize = 30;

#[derive(Serialize)]
#[serde(transparent)]
pub struct Table {
    pub list: FunctionList,
    /// How many functions the text shows.
    #[serde(skip)]
    pub limit: usize,
    #[serde(skip)]
    pub has_details: bool,
}

impl Display for Table {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let all = &self.list.functions;
        let shown = &all[..all.len().min(self.limit)];
        self.write_rows(f, shown)?;
        let (program, total) = (escaped(&self.list.program), self.list.total);
        write!(f, "\n{program} has {}", counted(total as u64, "function"))?;
        if all.len() < total {
            write!(f, ", and the filter leaves {}", all.len())?;
        }
        match shown.len() {
            count if count < all.len() => {
                writeln!(f, ". These {count} look most like game logic; --all lists the rest.")?
            }
            0 | 1 => writeln!(f, ".")?,
            _ => writeln!(f, ". Likely game logic is first.")?,
        }
        self.list.progress.iter().try_for_each(|it| write!(f, "{it}"))?;
        self.write_next_step(f)
    }
}

impl Table {
    fn write_rows(&self, f: &mut Formatter<'_>, shown: &[Entry]) -> fmt::Result {
        let Some(first) = shown.first() else { return writeln!(f, "No function is found.") };
        let rows: Vec<_> = shown.iter().map(cells).collect();
        let titles: Vec<_> = cells(first).into_iter().map(|it| (it.0, it.0.to_owned())).collect();
        let width =
            |column: usize| rows.iter().map(|it| it[column].1.chars().count()).max().unwrap_or(0);
        let widths: Vec<_> = (0..titles.len()).map(width).collect();
        let line = |row: &[(&str, String)]| -> String {
            let cells = row.iter().zip(&widths).filter(|it| *it.1 > 0);
            cells
                .map(|((title, cell), width)| {
                    let width = title.len().max(*width);
                    if TEXT_COLUMNS.contains(title) {
                        format!("{cell:<width$}  ")
                    } else {
                        format!("{cell:>width$}  ")
                    }
                })
                .collect()
        };
        writeln!(f, "{BOLD}{}remarks{BOLD:#}", line(&titles))?;
        for (entry, row) in shown.iter().zip(&rows) {
            let start = line(row);
            let room = WIDTH.saturating_sub(start.chars().count()).max(MIN_REMARKS);
            writeln!(f, "{}", (start + &remarks(entry, room)).trim_end())?;
            if self.has_details {
                write_details(f, entry)?;
            }
        }
        Ok(())
    }

    fn write_next_step(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Some(run) = &self.list.run else {
            let program = super::shell::quoted_path(&self.list.program);
            writeln!(
                f,
                "A run shows what is really called, and is what `parity16 learn FILE.run ADDRESS -o DIR` needs:"
            )?;
            return writeln!(f, "  parity16 watch {program} -o game.run");
        };
        let (called, seconds, engine) = (run.functions_called, run.seconds, escaped(&run.engine));
        writeln!(
            f,
            "In {seconds:.0} s under {engine}, {called} were called. Reads and writes count bytes, without those of callees."
        )?;
        if run.unequal_stretches > 0 {
            let stretches = format!("{} of {} stretches", run.unequal_stretches, run.stretches);
            writeln!(
                f,
                "warning: {stretches} do not replay equal, and nothing is taken from them"
            )?;
        }
        if let Some(why) = &run.cut {
            writeln!(f, "warning: only a part of the run was read: {}", escaped(why))?;
        }
        let is_open = |it: &&Entry| it.proof.is_none_or(|it| it.status != Proof::Proved);
        let was_called = |it: &&Entry| it.in_run.as_ref().is_some_and(|it| it.calls > 0);
        let best = self.list.functions.iter().filter(was_called).find(is_open);
        let address = best.map_or("ADDRESS", |it| &it.address);
        writeln!(f, "To make a target and traces of a function's calls:")?;
        writeln!(f, "  parity16 learn {} {address} -o verify", super::shell::quoted_path(&run.file))
    }
}

const TEXT_COLUMNS: [&str; 4] = ["address", "name", "arguments", "proof"];

/// Each cell comes with its column's title. A column with no text is left out.
fn cells(entry: &Entry) -> Vec<(&'static str, String)> {
    let name = escaped(entry.name.as_deref().or(entry.routine).unwrap_or_default());
    let arguments =
        entry.convention.map_or("-".to_owned(), |it| format!("{} {it}", entry.argument_bytes));
    let mut cells = vec![
        ("address", entry.address.clone()),
        ("name", shortened(&name, MAX_NAME)),
        ("arguments", arguments),
        ("size", entry.instructions.to_string()),
    ];
    match &entry.in_run {
        Some(run) => cells.extend([
            ("calls", run.calls.to_string()),
            ("branches", format!("{}/{}", run.directions_taken, entry.directions)),
            ("reads", run.reads.bytes.to_string()),
            ("writes", run.writes.bytes.to_string()),
        ]),
        None => cells.extend([
            ("branches", entry.directions.to_string()),
            ("callers", entry.callers.len().to_string()),
        ]),
    }
    cells.extend(entry.proof.map(|it| ("proof", standing(it, entry.instructions))));
    cells
}

fn standing(Standing { status, matched, left_out }: Standing, instructions: usize) -> String {
    match status {
        Proof::Proved | Proof::Covered if left_out > 0 => format!("{}*", word(status)),
        Proof::Partly => format!("partly, {}%", 100 * matched / instructions),
        Proof::Outside => "-".to_owned(),
        _ => word(status).to_owned(),
    }
}

fn word(status: Proof) -> &'static str {
    match status {
        Proof::Proved => "proved",
        Proof::Covered => "covered",
        Proof::Partly => "partly covered",
        Proof::Diverged => "diverged",
        Proof::NotRun => "not run",
        Proof::LeftOut => "left out",
        Proof::Outside => "outside the target",
    }
}

/// Its marks are always whole. As much of one text as fits follows, since that often names it.
fn remarks(entry: &Entry, room: usize) -> String {
    let procedure = entry.procedure.map(|it| match it {
        Procedure::Window => "window procedure",
        Procedure::Dialog => "dialog procedure",
        Procedure::Timer => "timer procedure",
        Procedure::Callback => "callback",
    });
    let uses = entry.uses;
    let marks = [
        (entry.library, "library"),
        (uses.random, "random"),
        (uses.real48, "Real48"),
        (uses.x87, "x87"),
        (uses.draws, "draws"),
        (uses.sound, "sound"),
    ];
    let marks: Vec<_> =
        procedure.into_iter().chain(marks.iter().filter(|it| it.0).map(|it| it.1)).collect();
    let marks = marks.join(", ");
    let longest = entry.strings.iter().max_by_key(|it| it.len());
    match longest.zip(room.checked_sub(marks.len() + 3).filter(|&it| it > 8)) {
        Some((text, room)) => format!("{marks} \"{}\"", shortened(&escaped(text.trim()), room))
            .trim_start()
            .to_owned(),
        None => marks,
    }
}

fn shortened(text: &str, limit: usize) -> String {
    if text.chars().count() <= limit {
        text.to_owned()
    } else {
        text.chars().take(limit - 3).chain("...".chars()).collect()
    }
}

fn write_details(f: &mut Formatter<'_>, entry: &Entry) -> fmt::Result {
    let named = |address: &str, name: &Option<String>| {
        name.as_ref().map_or(address.to_owned(), |it| format!("{address} {it}"))
    };
    let links = |links: &[Link]| links.iter().map(|it| named(&it.address, &it.name)).collect();
    let state = |state: &State| {
        let ranges = state
            .ranges
            .iter()
            .map(|it| format!("{} ({})", named(&it.address, &it.name), it.bytes));
        let heap = (state.heap_bytes > 0).then(|| format!("the heap ({})", state.heap_bytes));
        ranges.chain(heap).collect()
    };
    let run = entry.in_run.as_ref();
    let lists: [(_, Vec<String>); 7] = [
        ("returns", entry.returns.iter().map(|&it| it.to_owned()).collect()),
        ("callers", links(&entry.callers)),
        ("callees", links(&entry.callees)),
        ("imports", entry.imports.clone()),
        ("strings", entry.strings.iter().map(|it| format!("\"{it}\"")).collect()),
        ("reads", run.map(|it| state(&it.reads)).unwrap_or_default()),
        ("writes", run.map(|it| state(&it.writes)).unwrap_or_default()),
    ];
    for (title, items) in lists.iter().filter(|it| !it.1.is_empty()) {
        let mut line = format!("    {title:<8}");
        for (index, item) in items.iter().map(|it| escaped(it)).enumerate() {
            if index > 0 {
                line.push(',');
                if line.len() + item.len() >= WIDTH {
                    writeln!(f, "{}", std::mem::replace(&mut line, " ".repeat(12)))?;
                }
            }
            line = line + " " + &item;
        }
        writeln!(f, "{line}")?;
    }
    Ok(())
}

impl Display for Progress {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.evidence)?;
        if self.unnamed_inputs > 0 {
            let inputs = counted(self.unnamed_inputs as u64, "unnamed input");
            writeln!(f, "nothing counts as proved while `parity16 audit` shows {inputs}")?;
        }
        let count = |status| self.functions.get(&status).copied().unwrap_or_default();
        write!(f, "{BOLD}{} proved{BOLD:#}", count(Proof::Proved))?;
        for (&status, count) in self.functions.iter().filter(|it| *it.0 != Proof::Proved) {
            write!(f, ", {count} {}", word(status))?;
        }
        writeln!(f, ". A star means that the target leaves a part out.")
    }
}
