//! The text of a learned target. Lines are only ever added, so the user's edits stay.

use anyhow::{Context, Result};
use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

use crate::analysis::runtime::Runtime;
use crate::support::escape::{escaped, quoted};

/// How the comment begins of a range that a later `learn` may widen.
const SEEN: &str = "seen in";

/// The comment above each table that is added.
const TABLES: [(&str, &str); 10] = [
    (
        "objects",
        "Blocks on the heap that no fixed pointer leads to. The harness makes room for them.",
    ),
    ("structs", "Records. Only the members that the calls touched are listed."),
    ("fields", "All that the calls read or changed. Rename and retype freely: the traces follow."),
    ("constants", "Memory that is read, and that held its first value in every call."),
    ("scratch", "Memory that is changed, but is not compared."),
    ("entries", "What a trace can call."),
    ("functions", "The program's own functions that do not run. What they do is not compared."),
    (
        "imports",
        "What becomes of each call of Windows. The emulator carries out those that only compute.\n\
         # What Windows would call back meanwhile does not run, and is not compared.",
    ),
    ("interrupts", "What becomes of each interrupt."),
    (
        "ranges",
        "What `hunt` may put in. A range marked \"seen\" holds the values of the traces, and for two equal sizes one less.",
    ),
];

#[derive(Clone)]
pub struct Document(DocumentMut);

impl Document {
    /// The paths are relative to the target's folder.
    pub fn new(file: &str, sha256: &str, runtime: &Runtime) -> Result<Self> {
        let handlers = runtime.toml();
        Self::parse(&format!(
            "# A parity16 target that was learned from a run. It is yours to edit: `parity16 learn` only adds to it.
version = 1

[program]
file = {}
sha256 = \"{sha256}\"
{}{handlers}",
            quoted(file),
            if handlers.is_empty() { "" } else { "\n[runtime]\n" },
        ))
    }

    pub fn parse(text: &str) -> Result<Self> {
        Ok(Self(text.parse()?))
    }

    fn table(&mut self, path: &[&str]) -> Result<&mut dyn TableLike> {
        let mut item = self.0.as_item_mut();
        for (depth, name) in path.iter().enumerate() {
            let is_inline = item.is_inline_table();
            let parent =
                item.as_table_like_mut().with_context(|| format!("`{name}` is in no table"))?;
            item = parent.entry(name).or_insert_with(|| {
                let mut table = Table::new();
                if let Some((_, about)) = TABLES.iter().find(|it| depth == 0 && it.0 == *name) {
                    table.decor_mut().set_prefix(format!("\n# {about}\n"));
                }
                if is_inline {
                    Item::Value(table.into_inline_table().into())
                } else {
                    Item::Table(table)
                }
            });
        }
        item.as_table_like_mut().with_context(|| format!("`{}` is no table", path.join(".")))
    }

    fn item(&self, path: &[&str]) -> Option<&Item> {
        path.iter().try_fold(self.0.as_item(), |item, name| item.get(name))
    }

    pub fn program_file(&self) -> Option<&str> {
        self.item(&["program", "file"])?.as_str()
    }

    pub fn has(&self, path: &[&str]) -> bool {
        self.item(path).is_some()
    }

    /// The keys of a table, in lower case.
    pub fn keys(&self, path: &[&str]) -> Vec<String> {
        let table = self.item(path).and_then(Item::as_table_like);
        table.into_iter().flat_map(|it| it.iter()).map(|it| it.0.to_lowercase()).collect()
    }

    pub fn set(
        &mut self,
        path: &[&str],
        key: &str,
        value: impl Into<Value>,
        comment: &str,
    ) -> Result<()> {
        let mut value = value.into();
        // A line that is there keeps the user's comments.
        if let Some(old) = self.table(path)?.get_mut(key).and_then(Item::as_value_mut) {
            *value.decor_mut() = old.decor().clone();
            *old = value;
            return Ok(());
        }
        // An inline table has no room for a comment.
        if !comment.is_empty() && self.item(path).is_some_and(Item::is_table) {
            value.decor_mut().set_suffix(format!(" # {}", escaped(comment)));
        }
        self.table(path)?.insert(key, Item::Value(value));
        Ok(())
    }

    /// Adds to the list of texts at `key`, unless it has this one.
    pub fn push(&mut self, path: &[&str], key: &str, text: &str) -> Result<()> {
        let item =
            self.table(path)?.entry(key).or_insert(toml_edit::value(toml_edit::Array::new()));
        let list = item.as_array_mut().with_context(|| format!("`{key}` is no list"))?;
        if list.iter().all(|it| it.as_str() != Some(text)) {
            list.push(text);
        }
        Ok(())
    }

    /// The range at `key`, if `learn` wrote it and the user has not changed its comment.
    pub fn seen_range(&self, key: &str) -> Option<[f64; 2]> {
        let list = self.item(&["ranges", key])?.as_array()?;
        let is_seen = list
            .decor()
            .suffix()?
            .as_str()?
            .trim()
            .trim_start_matches(['#', ' '])
            .starts_with(SEEN);
        let number = |index| {
            list.get(index).and_then(|it| it.as_float().or(it.as_integer().map(|it| it as f64)))
        };
        Some([number(0)?, number(1)?]).filter(|_| is_seen)
    }

    pub fn set_seen_range(&mut self, key: &str, ends: [Value; 2], path: &str) -> Result<()> {
        self.set(&["ranges"], key, Value::from_iter(ends), &format!("{SEEN} {path}"))
    }
}

impl std::fmt::Display for Document {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}
