//! Views of a verdict.

mod audit;
pub mod call;
pub mod explanation;
mod history;
pub mod html;
pub mod hunt;
mod json;
mod junit;
mod text;

use anyhow::Result;

use crate::compare::Verdict;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Junit,
}

/// Text has colour codes, which `anstream` takes out where they are not wanted.
pub fn render(verdict: &Verdict, format: Format) -> Result<String> {
    match format {
        Format::Text => Ok(text::Report(verdict).to_string()),
        Format::Json => json::render(verdict),
        Format::Junit => junit::render(verdict),
    }
}

/// The text report without colour, for a test's failure message.
pub fn plain_text(verdict: &Verdict) -> String {
    anstream::adapter::strip_str(&text::Report(verdict).to_string()).to_string()
}

/// Text from a user's file on one line, unable to steer a terminal or to reorder what is shown.
pub fn escaped(text: &str) -> String {
    let mut safe = String::new();
    for character in text.chars() {
        let is_special = matches!(
            character,
            '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}'
        );
        if character.is_control() || is_special {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}

/// An error, which may have a listing below it. Later lines are indented, so that none can pass
/// for a line of the report.
pub fn escaped_message(message: &str) -> String {
    message.lines().map(escaped).collect::<Vec<_>>().join("\n      ")
}

/// `1 step`, `2 steps`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
