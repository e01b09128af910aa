//! A condition's words, numbers and signs.

use anyhow::{Context, Result, ensure};

/// This also bounds how deep a condition nests.
const MAX_TOKENS: usize = 400;
const PAIRS: [&str; 8] = ["==", "!=", "<>", "<=", ">=", "&&", "||", ".."];

/// The text that is still to be read.
#[derive(Clone, Copy)]
pub(super) struct Tokens<'a>(&'a str);

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        let mut rest = Self(text);
        let count = std::iter::from_fn(|| rest.next().ok()).take(MAX_TOKENS + 1).count();
        ensure!(count <= MAX_TOKENS, "it is longer than the limit of {MAX_TOKENS} words");
        Ok(Self(text))
    }

    pub fn peek(mut self) -> Option<&'a str> {
        self.next().ok()
    }

    pub fn next(&mut self) -> Result<&'a str> {
        self.take("_.$")
    }

    /// Like [`next`](Self::next), but brackets are part of a word, as they are of a field's name.
    pub fn name(&mut self) -> Result<&'a str> {
        self.take("_.$[]")
    }

    /// Passes the next token if it is this one, in any letter case.
    pub fn skip(&mut self, wanted: &str) -> bool {
        self.peek().is_some_and(|it| it.eq_ignore_ascii_case(wanted)) && self.next().is_ok()
    }

    pub fn expect(&mut self, wanted: &str) -> Result<()> {
        ensure!(self.skip(wanted), "a `{wanted}` is missing");
        Ok(())
    }

    fn take(&mut self, signs_in_words: &str) -> Result<&'a str> {
        let text = self.0.trim_start();
        let first = text.chars().next().context("it ends too early")?;
        let ends_word = |&(at, it): &(usize, char)| {
            !(it.is_alphanumeric() || signs_in_words.contains(it)) || text[at..].starts_with("..")
        };
        let length = match text.char_indices().find(ends_word) {
            None => text.len(),
            Some((0, _)) if PAIRS.iter().any(|pair| text.starts_with(pair)) => 2,
            Some((0, _)) => first.len_utf8(),
            Some((end, _)) => end,
        };
        self.0 = &text[length..];
        Ok(&text[..length])
    }
}
