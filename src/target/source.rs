//! A target file's text, which turns a span into a place that an editor can jump to.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde::de::DeserializeOwned;
use toml::Spanned;

pub(super) struct Source<'a> {
    pub path: &'a Path,
    pub text: &'a str,
}

impl Source<'_> {
    pub fn deserialize<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(self.text).map_err(|error| {
            anyhow!("{}: {}", self.place(error.span().unwrap_or_default()), error.message())
        })
    }

    /// Runs `read` on an item, and puts the item's place in front of any error.
    pub fn at<'a, S, T>(
        &self,
        item: &'a Spanned<S>,
        read: impl FnOnce(&'a S) -> Result<T>,
    ) -> Result<T> {
        read(item.get_ref()).with_context(|| self.place(item.span()))
    }

    /// Paths in a target are relative to its folder.
    pub fn resolve(&self, path: &str) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(path)
    }

    fn place(&self, span: Range<usize>) -> String {
        let before = self.text.get(..span.start).unwrap_or_default();
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|&character| character != '\n').count() + 1;
        format!("{}:{line}:{column}", self.path.display())
    }
}
