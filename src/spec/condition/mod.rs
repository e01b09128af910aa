//! Conditions on a state and a call: `distinct(cards[0..players])`, `score < prev(score)`.
//!
//! A target's `legal` and `inspect --when` share this language. Every number is an `f64`, which
//! holds each field exactly but for an `f80` or a large `comp`.

mod evaluate;
mod operators;
mod parse;
mod paths;
mod tokens;

use anyhow::{Context, Result};

pub use self::evaluate::{Moment, Origin, Past, Term, TermId, Terms};
pub use self::operators::{Binary, Fold, Unary, is_true};
pub use self::paths::Input;
use self::paths::Inputs;
use super::{Event, Target};

#[derive(Clone, Debug)]
pub struct Condition {
    pub text: String,
    root: Node,
    /// The indexes of the fields that it may read, in order.
    pub fields: Vec<usize>,
}

/// What a condition is asked about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// The rows of a trace, one after another.
    Rows,
    /// A call of any entry, and the state in front of it.
    AnyCall,
    /// The same for this entry, whose arguments go by their names.
    CallOf(usize),
}

/// A node gives one number or a list. Those that look back have a place in the [`Past`].
#[derive(Clone, Debug)]
enum Node {
    Number(f64),
    /// A field or an argument, with one index for each level of its arrays.
    Path(Inputs, Vec<Index>),
    /// The variable of a [`Node::Each`], counted from the outermost.
    Variable(usize),
    Unary(Unary, Box<Node>),
    Binary(Binary, Box<Node>, Box<Node>),
    /// A function of lists, and the value that is left out of them.
    Fold(Fold, Vec<Node>, Option<Box<Node>>),
    /// The first node for each number from the second up to the third.
    Each(Box<[Node; 3]>),
    Step,
    Previous(Box<Node>, usize),
    Changed(usize, usize),
    /// An event that starts with these arguments.
    Called(Event),
    Entry(usize),
    /// The node has held for this many rows.
    For(Box<Node>, u64, usize),
}

#[derive(Clone, Debug)]
enum Index {
    One(Node),
    /// The second end is left out. Without an end, it reaches as far as the array does.
    Slice(Option<Node>, Option<Node>),
}

impl Node {
    fn is_list(&self) -> bool {
        match self {
            Self::Path(_, indexes) => indexes.iter().any(|it| matches!(it, Index::Slice(..))),
            Self::Unary(_, inner) | Self::Previous(inner, _) => inner.is_list(),
            Self::Binary(_, left, right) => left.is_list() || right.is_list(),
            Self::Each(_) => true,
            _ => false,
        }
    }
}

impl Condition {
    pub fn parse(text: &str, target: &Target, subject: Subject) -> Result<Self> {
        parse::parse(text, target, subject).with_context(|| format!("the condition `{text}`"))
    }
}
