//! The JSON that passes between the game and the server.

use serde::{Deserialize, Serialize};

/// It stands for the modern rules as well: rules that play differently need a new one.
pub const VERSION: u32 = 1;
/// Below the page's own address.
pub const PATH: &str = "api/v1/scores";
/// In characters.
pub const LONGEST_NAME: usize = 16;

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
