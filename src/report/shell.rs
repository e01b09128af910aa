//! The words of a command that a report gives the user to paste.

use crate::support::escape::escaped;

pub(super) fn quoted_word(word: &str) -> String {
    let word = escaped(word);
    shlex::try_quote(&word).map_or_else(|_| word.clone(), Into::into)
}

pub(super) fn quoted_path(path: &str) -> String {
    if path.starts_with('-') { quoted_word(&format!("./{path}")) } else { quoted_word(path) }
}
