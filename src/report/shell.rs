//! The words of a command that a report gives the user to paste.

use crate::support::escape::escaped;

pub(super) fn quoted_word(word: &str) -> String {
    let word = escaped(word);
    shlex::try_quote(&word).map_or_else(|_| word.clone(), Into::into)
}

pub(super) fn quoted_path(path: &str) -> String {
    if path.starts_with('-') { quoted_word(&format!("./{path}")) } else { quoted_word(path) }
}

/// The command that explains a step of one trace, in the parts around its case and step.
#[derive(serde::Serialize)]
pub(super) struct InspectCommand {
    head: String,
    tail: String,
}

impl InspectCommand {
    /// `words` are the program and its flags. There is no command with a control character, which
    /// would not be pasted as it was meant.
    pub fn new(words: &[String], trace: &str) -> Option<Self> {
        let (program, flags) = words.split_first()?;
        (is_plain(trace) && words.iter().all(|it| is_plain(it))).then(|| Self {
            head: format!("{} inspect {}", quoted_path(program), quoted_path(trace)),
            tail: flags.iter().map(|it| format!(" {}", quoted_word(it))).collect(),
        })
    }

    pub fn case_option(case: &str) -> Option<String> {
        let gap = if case.starts_with('-') { '=' } else { ' ' };
        is_plain(case).then(|| format!("--case{gap}{}", quoted_word(case)))
    }

    pub fn at(&self, case: &str, step: u64) -> Option<String> {
        Some(format!("{} {} --step {step}{}", self.head, Self::case_option(case)?, self.tail))
    }
}

fn is_plain(word: &str) -> bool {
    escaped(word) == word
}
