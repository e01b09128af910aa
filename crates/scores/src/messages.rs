//! The JSON that passes between the game and the server.

use serde::{Deserialize, Serialize};

/// It stands for the modern rules as well: rules that play differently need a new one.
pub const VERSION: u32 = 1;
/// Below the page's own address.
pub const PATH: &str = "api/v1/scores";
/// In characters.
pub const LONGEST_NAME: usize = 16;

/// All but control characters, and the marks that would rearrange the text around the name.
pub fn suits_a_name(character: char) -> bool {
    !character.is_control()
        && !matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub fn is_blank(character: char) -> bool {
    character.is_whitespace()
        || matches!(character, '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}')
}

/// One player's score, with the whole game that led to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Submission {
    pub version: u32,
    pub name: String,
    pub score: i32,
    pub crazy: bool,
    /// From 1.
    pub player: u8,
    pub seed: u32,
    pub speed: i16,
    /// See [`inputs`](crate::inputs).
    pub inputs: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    pub name: String,
    pub score: i32,
    pub crazy: bool,
}

/// Best first.
#[derive(Debug, Serialize, Deserialize)]
pub struct Table {
    pub version: u32,
    pub scores: Vec<Row>,
    /// Crazy mode can reach the highest score, and so fill the other list for good.
    #[serde(default)]
    pub without_crazy: Vec<Row>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Accepted {
    pub version: u32,
    /// From 1.
    pub rank: u32,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Refused {
    pub version: u32,
    pub error: String,
}
