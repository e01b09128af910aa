//! A step's inputs as a few lines of text, with the elements of each array joined.

use std::fmt::{self, Formatter};

use indexmap::IndexMap;

use super::explanation::{SCREEN_COLUMNS, fitted};
use crate::analysis::explain::Input;
use crate::support::escape::escaped;
use crate::support::text::counted;

/// The characters that one list may take, which fill about ten lines.
const ROOM: usize = 900;
/// A value is counted when it stands at least this many times in a row.
const MANY: usize = 5;

/// All that is shown of one argument or one of the target's fields.
struct Variable<'a> {
    name: &'a str,
    count: usize,
    /// Each is `NAME = VALUES`, in the pieces between which a line may break.
    items: Vec<Vec<String>>,
}

impl Variable<'_> {
    fn width(&self) -> usize {
        self.items.iter().flatten().map(|it| it.len() + 1).sum()
    }
}

/// The widest variables give way if not all fit, so that a table does not hide the rest.
pub(super) fn write_values(f: &mut Formatter, title: &str, inputs: &[Input]) -> fmt::Result {
    let all = inputs.chunk_by(|a, b| root(a) == root(b));
    let variables: Vec<_> =
        all.map(|it| Variable { name: root(&it[0]), count: it.len(), items: items(it) }).collect();
    let mut by_width: Vec<_> = (0..variables.len()).collect();
    by_width.sort_by_cached_key(|&index| variables[index].width());
    let (mut is_shown, mut used) = (vec![false; variables.len()], 0);
    for index in by_width {
        used += variables[index].width();
        is_shown[index] = used <= ROOM;
    }
    let chosen = |wanted| variables.iter().zip(&is_shown).filter(move |it| *it.1 == wanted);
    let items: Vec<_> = chosen(true).flat_map(|it| &it.0.items).collect();
    write_wrapped(f, title, &items)?;
    let hidden: Vec<_> = chosen(false).map(|it| escaped(it.0.name)).collect();
    if hidden.is_empty() {
        return Ok(());
    }
    let count = chosen(false).map(|it| it.0.count as u64).sum();
    let lead = match items[..] {
        [] => format!("{title}: {}", counted(count, "value")),
        _ => format!("  and {}", counted(count, "more value")),
    };
    writeln!(f, "{}", fitted(&format!("{lead} in --format json, of "), &hidden, ", "))
}

fn write_wrapped(f: &mut Formatter, title: &str, items: &[&Vec<String>]) -> fmt::Result {
    let mut line = format!("{title}:");
    for (number, pieces) in items.iter().enumerate() {
        if number > 0 {
            line.push(';');
        }
        let whole = pieces.iter().map(|it| it.len() + 1).sum();
        for (index, piece) in pieces.iter().enumerate() {
            let width = if index == 0 && number > 0 { whole } else { piece.len() + 1 };
            if line.len() + width >= SCREEN_COLUMNS && (number, index) != (0, 0) {
                writeln!(f, "{line}")?;
                line = if index == 0 { " " } else { "   " }.to_owned();
            }
            line = format!("{line} {piece}");
        }
    }
    if items.is_empty() { Ok(()) } else { writeln!(f, "{line}") }
}

fn root(input: &Input) -> &str {
    input.name.split(['[', '.']).next().unwrap_or_default()
}

/// What stands before a path's last index, that index, and what follows it.
fn around_index(path: &str) -> Option<(&str, usize, &str)> {
    let (before, rest) = path.rsplit_once('[')?;
    let (index, after) = rest.split_once(']')?;
    Some((before, index.parse().ok()?, after))
}

fn items(inputs: &[Input]) -> Vec<Vec<String>> {
    let mut arrays = IndexMap::<_, Vec<_>>::new();
    for input in inputs {
        let (key, index) = match around_index(&input.name) {
            Some((before, index, after)) => ((before, after), Some(index)),
            None => ((&*input.name, ""), None),
        };
        arrays.entry(key).or_default().push((index, input));
    }
    let mut items = Vec::new();
    for ((before, after), elements) in arrays {
        for run in elements.chunk_by(|a, b| a.0.is_some_and(|it| b.0 == Some(it + 1))) {
            let name = match *run {
                [(Some(first), _), .., (Some(last), _)] => {
                    format!("{before}[{first}..{last}]{after}")
                }
                _ => run[0].1.name.clone(),
            };
            let mut pieces = listed(&run.iter().map(|it| value(it.1)).collect::<Vec<_>>());
            pieces[0] = format!("{} = {}", escaped(&name), pieces[0]);
            items.push(pieces);
        }
    }
    items
}

fn value(Input { value, points_to, .. }: &Input) -> String {
    escaped(&points_to.as_ref().map_or_else(|| value.clone(), |it| format!("{value} (at {it})")))
}

fn listed(values: &[String]) -> Vec<String> {
    let of_run = |run: &[String]| match run.len() {
        count @ MANY.. => vec![format!("{} ({count} times)", run[0])],
        _ => run.to_vec(),
    };
    let mut pieces: Vec<_> = values.chunk_by(|a, b| a == b).flat_map(of_run).collect();
    pieces.iter_mut().rev().skip(1).for_each(|it| it.push(','));
    pieces
}
