//! The edits to one file, and the mistakes that they switch on. No edit moves a line.

use std::ops::Range;

use syn::spanned::Spanned;

use crate::Source;

/// How many words on each side of a mistake are in its key.
const CONTEXT_WORDS: usize = 3;

pub struct Mistake {
    pub file: String,
    pub line: usize,
    pub item: String,
    pub key: String,
}

pub struct FileCopy<'a> {
    source: &'a Source,
    /// Those of all files. An index is the number of a switch.
    mistakes: &'a mut Vec<Mistake>,
    edits: Vec<(Range<usize>, String)>,
    /// The function or constant that is being copied.
    pub item: String,
}

pub fn bytes(node: &impl Spanned) -> Range<usize> {
    node.span().byte_range()
}

impl<'a> FileCopy<'a> {
    pub fn new(source: &'a Source, mistakes: &'a mut Vec<Mistake>) -> Self {
        Self { source, mistakes, edits: Vec::new(), item: String::new() }
    }

    pub fn text(&self, node: &impl Spanned) -> &'a str {
        &self.source.text[bytes(node)]
    }

    /// Edits at one place stay in the order in which they are made.
    pub fn replace(&mut self, old: Range<usize>, new: impl Into<String>) {
        let line_ends = "\n".repeat(self.source.text[old.clone()].matches('\n').count());
        self.edits.push((old, new.into() + &line_ends));
    }

    pub fn before(&mut self, node: &impl Spanned, text: impl Into<String>) {
        let start = bytes(node).start;
        self.replace(start..start, text);
    }

    pub fn after(&mut self, node: &impl Spanned, text: impl Into<String>) {
        let end = bytes(node).end;
        self.replace(end..end, text);
    }

    /// Lists the mistake of writing `new` for `old`, and gives the code that asks whether it is on.
    pub fn switch(&mut self, old: Range<usize>, new: &str) -> String {
        let (file, text) = (self.source.name.clone(), &self.source.text);
        let (front, back) = (&text[..old.start], &text[old.end..]);
        let left = front.rsplit('\n').next().unwrap_or_default().trim_start();
        let left = left.rmatch_indices(' ').nth(CONTEXT_WORDS).map_or(left, |it| &left[it.0 + 1..]);
        let right = back.lines().next().unwrap_or_default();
        let right = right.match_indices(' ').nth(CONTEXT_WORDS).map_or(right, |it| &right[..it.0]);
        let old = text[old].lines().next().unwrap_or_default();

        let item = format!("{file} {}", self.item);
        let plain = format!("{item}: {left}«{old} → {new}»{right}");
        let twins = self.mistakes.iter().filter(|it| it.key.starts_with(&plain)).count();
        let key = if twins == 0 { plain } else { format!("{plain} #{}", twins + 1) };
        self.mistakes.push(Mistake { file, line: front.matches('\n').count() + 1, item, key });
        format!("crate::switch::is_on({})", self.mistakes.len() - 1)
    }

    pub fn finish(mut self) -> String {
        self.edits.sort_by_key(|(old, _)| old.start);
        let (mut text, mut done) = (String::new(), 0);
        for (old, new) in &self.edits {
            text.extend([&self.source.text[done..old.start], new]);
            done = old.end;
        }
        text + &self.source.text[done..]
    }
}
