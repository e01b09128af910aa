//! From a condition's text to its tree, by precedence climbing.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};

use super::paths::Inputs;
use super::tokens::Tokens;
use super::{Binary, Condition, Fold, Index, Input, Node, Subject, Unary};
use crate::spec::{Event, Target, Value, parse_integer};

const FOR: u8 = 1;
const OR: u8 = 2;
const NOT: u8 = 4;
const COMPARISON: u8 = 5;
const SIGN: u8 = 9;

fn operator(token: &str) -> Option<(u8, Binary)> {
    Some(match token.to_ascii_lowercase().as_str() {
        "or" | "||" => (OR, Binary::Or),
        "and" | "&&" => (3, Binary::And),
        "==" | "=" => (COMPARISON, Binary::Equal),
        "!=" | "<>" => (COMPARISON, Binary::Unequal),
        "<" => (COMPARISON, Binary::Less),
        "<=" => (COMPARISON, Binary::AtMost),
        ">" => (COMPARISON, Binary::Greater),
        ">=" => (COMPARISON, Binary::AtLeast),
        "&" => (6, Binary::BitAnd),
        "+" => (7, Binary::Add),
        "-" => (7, Binary::Subtract),
        "*" => (8, Binary::Multiply),
        "/" => (8, Binary::Divide),
        "%" => (8, Binary::Remainder),
        _ => return None,
    })
}

struct Parser<'a> {
    target: &'a Target,
    subject: Subject,
    tokens: Tokens<'a>,
    fields: BTreeSet<usize>,
    /// The names that `for NAME in` has given, from the outermost.
    variables: Vec<&'a str>,
    /// How many nodes look back so far.
    places: usize,
}

pub(super) fn parse(text: &str, target: &Target, subject: Subject) -> Result<Condition> {
    let (tokens, (fields, variables, places)) = (Tokens::new(text)?, Default::default());
    let mut parser = Parser { target, subject, tokens, fields, variables, places };
    let root = parser.expression(FOR)?;
    if let Some(stray) = parser.tokens.peek() {
        let is_loop = stray.eq_ignore_ascii_case("for");
        ensure!(!is_loop, "`for NAME in` belongs inside a function such as all(...)");
        bail!("`{stray}` is not expected there");
    }
    ensure!(!root.is_list(), "it gives a list: put all(...) or any(...) around it");
    Ok(Condition { text: text.to_owned(), root, fields: parser.fields.into_iter().collect() })
}

/// The name, if the tokens begin with `for NAME in`.
fn loop_variable(mut tokens: Tokens<'_>) -> Option<&str> {
    let name = tokens.skip("for").then(|| tokens.next().ok())??;
    (name.starts_with(|it: char| it.is_alphabetic() || it == '_') && tokens.skip("in"))
        .then_some(name)
}

impl<'a> Parser<'a> {
    /// Reads operators that bind at least as tightly as `lowest`.
    fn expression(&mut self, lowest: u8) -> Result<Node> {
        let mut left = self.operand()?;
        let mut has_compared = false;
        while let Some(token) = self.tokens.peek() {
            if lowest == FOR && loop_variable(self.tokens).is_none() && self.tokens.skip("for") {
                let count = self.tokens.next()?.parse().ok().filter(|&count| count > 0);
                let count = count.context("`for` takes a count of steps, or NAME in FROM..TO")?;
                ensure!(!left.is_list(), "put all(...) or any(...) around the list before `for`");
                left = Node::For(left.into(), count, self.look_back("for")?);
                self.tokens.skip("steps");
                continue;
            }
            let Some((level, apply)) = operator(token).filter(|it| it.0 >= lowest) else { break };
            self.tokens.next()?;
            let mut right = self.expression(level + 1)?;
            if level == COMPARISON {
                ensure!(!has_compared, "join two comparisons with `and`");
                self.round_to_field(&left, &mut right);
                self.round_to_field(&right, &mut left);
            }
            has_compared = level == COMPARISON;
            left = Node::Binary(apply, left.into(), right.into());
        }
        Ok(left)
    }

    fn number(&mut self, what: &str) -> Result<Node> {
        let node = self.expression(OR)?;
        ensure!(!node.is_list(), "{what} has to be one number, not a list");
        Ok(node)
    }

    /// As in a trace, a decimal beside a field means the nearest value of the field's type.
    fn round_to_field(&self, field: &Node, number: &mut Node) {
        if let (Node::Path(inputs, _), Node::Number(number)) = (field, number) {
            match inputs.all()[0].1.parse(&number.to_string(), &self.target.program) {
                Ok(Value::Real48(real)) => *number = real.to_f64(),
                Ok(Value::F32(float)) => *number = float.into(),
                _ => {}
            }
        }
    }

    fn require_rows(&self, word: &str) -> Result<()> {
        let is_rows = self.subject == Subject::Rows;
        ensure!(
            is_rows,
            "`{word}` asks about a trace, and this is about the state before one call"
        );
        Ok(())
    }

    /// Gives a node that looks back its place in the past.
    fn look_back(&mut self, word: &str) -> Result<usize> {
        self.require_rows(word)?;
        ensure!(self.variables.is_empty(), "`{word}` cannot be used inside `for NAME in`");
        self.places += 1;
        Ok(self.places)
    }

    fn operand(&mut self) -> Result<Node> {
        let start = self.tokens;
        let token = self.tokens.next()?;
        let word = token.to_ascii_lowercase();
        let variable = self.variables.iter().rposition(|it| it.eq_ignore_ascii_case(token));
        Ok(match word.as_str() {
            "(" => {
                let inner = self.expression(FOR)?;
                self.tokens.expect(")").map(|()| inner)?
            }
            "not" | "!" => Node::Unary(Unary::Not, self.expression(NOT)?.into()),
            "-" => match self.expression(SIGN)? {
                Node::Number(number) => Node::Number(-number),
                other => Node::Unary(Unary::Negate, other.into()),
            },
            _ if self.tokens.skip("(") => {
                let node = self.function(&word)?;
                self.tokens.expect(")").map(|()| node)?
            }
            _ if let Some(depth) = variable => Node::Variable(depth),
            "step" if self.subject == Subject::Rows => Node::Step,
            _ if token.starts_with(|it: char| it.is_ascii_digit() || "$.".contains(it)) => {
                let whole = parse_integer(token).ok().map(|number| number as f64);
                let number = whole.or_else(|| token.parse().ok());
                Node::Number(number.with_context(|| format!("`{token}` is not a number"))?)
            }
            _ if token.starts_with(|it: char| it.is_alphabetic() || it == '_') => {
                self.tokens = start;
                self.path()?
            }
            _ => bail!("`{token}` is not expected there"),
        })
    }

    fn path(&mut self) -> Result<Node> {
        let (mut rest, layout) = (self.tokens, &self.target.layout);
        let mut name = rest.name()?.to_owned();
        let (inputs, indexes) = match layout.find(&name) {
            Some(index) => {
                self.tokens = rest;
                (Inputs::One(Input::Field(index), layout.fields()[index].scalar), Vec::new())
            }
            None => self.indexed_path(&mut name)?,
        };
        for (input, scalar) in inputs.all() {
            let hint = format!(", so only changed({name}) can be asked");
            let hint = if self.subject == Subject::Rows { &hint } else { ", which is no number" };
            ensure!(scalar.is_number(), "`{name}` is a {scalar}{hint}");
            if let Input::Field(index) = input {
                self.fields.insert(index);
            }
        }
        Ok(Node::Path(inputs, indexes))
    }

    fn indexed_path(&mut self, pattern: &mut String) -> Result<(Inputs, Vec<Index>)> {
        self.tokens.next()?.clone_into(pattern);
        let mut indexes = Vec::new();
        while self.tokens.skip("[") {
            indexes.push(self.index()?);
            self.tokens.expect("]")?;
            pattern.push_str("[*]");
            if self.tokens.peek().is_some_and(|it| it.starts_with('.') && it != "..") {
                pattern.push_str(self.tokens.next()?);
            }
        }
        let inputs = Inputs::find(pattern, self.target, self.subject)?;
        indexes.resize(inputs.depth(), Index::Slice(None, None));
        for (level, index) in indexes.iter().enumerate() {
            let (low, high) = inputs.extent(level);
            let (ends, beyond) = match index {
                Index::One(node) => ([Some(node), None], 0.0),
                Index::Slice(from, to) => ([from.as_ref(), to.as_ref()], 1.0),
            };
            for end in ends {
                let Some(&Node::Number(it)) = end else { continue };
                let fits = it.fract() == 0.0 && (low as f64..=high as f64 + beyond).contains(&it);
                ensure!(fits, "{it} is no index of `{pattern}`, which has {low} to {high} there");
            }
        }
        Ok((inputs, indexes))
    }

    fn index(&mut self) -> Result<Index> {
        if self.tokens.skip("*") {
            return Ok(Index::Slice(None, None));
        }
        let mut from = None;
        if !self.tokens.skip("..") {
            let node = self.number("an index")?;
            if !self.tokens.skip("..") {
                return Ok(Index::One(node));
            }
            from = Some(node);
        }
        let to = (self.tokens.peek() != Some("]")).then(|| self.number("an index")).transpose()?;
        Ok(Index::Slice(from, to))
    }

    fn function(&mut self, name: &str) -> Result<Node> {
        if let Some(&(_, fold)) = Fold::NAMED.iter().find(|it| it.0 == name) {
            return self.fold(fold);
        }
        Ok(match name {
            "abs" => Node::Unary(Unary::Abs, self.expression(FOR)?.into()),
            "floor" => Node::Unary(Unary::Floor, self.expression(FOR)?.into()),
            "prev" => {
                let place = self.look_back(name)?;
                Node::Previous(self.expression(FOR)?.into(), place)
            }
            "changed" => {
                let place = self.look_back(name)?;
                let field = self.target.layout.index_of(self.tokens.name()?)?;
                self.fields.insert(field);
                Node::Changed(field, place)
            }
            "entry" => Node::Entry(self.target.entry_named(self.tokens.name()?)?),
            "called" => {
                self.require_rows(name)?;
                Node::Called(self.event()?)
            }
            _ => bail!(
                "`{name}` is not one of the functions abs, floor, {}, prev, changed, called and entry",
                Fold::NAMED.map(|it| it.0).join(", ")
            ),
        })
    }

    fn event(&mut self) -> Result<Event> {
        let (name, intercept) = self.target.event_named(self.tokens.name()?)?;
        let mut args = Vec::new();
        for parameter in intercept.signature.compared_parameters() {
            let sign = if self.tokens.skip("-") { "-" } else { "" };
            if self.tokens.peek().is_none_or(|it| it == ")") {
                break;
            }
            let text = format!("{sign}{}", self.tokens.name()?);
            args.push(parameter.kind.parse_value(&text, &self.target.program)?);
        }
        Ok(Event { name: name.clone(), args })
    }

    fn fold(&mut self, fold: Fold) -> Result<Node> {
        let mut lists = vec![self.list()?];
        while self.tokens.skip(",") {
            lists.push(self.list()?);
        }
        let except = self.tokens.skip("except").then(|| self.number("the value after `except`"));
        let mut except = except.transpose()?;
        except.iter_mut().for_each(|it| self.round_to_field(&lists[0], it));
        Ok(Node::Fold(fold, lists, except.map(Box::new)))
    }

    /// Reads `X` or `X for NAME in FROM..TO`.
    fn list(&mut self) -> Result<Node> {
        let Some(name) = self.variable_ahead() else { return self.expression(FOR) };
        self.variables.push(name);
        let body = self.expression(FOR)?;
        self.variables.pop();
        ["for", name, "in"].into_iter().try_for_each(|it| self.tokens.expect(it))?;
        let from = self.number("a range's end")?;
        self.tokens.expect("..")?;
        Ok(Node::Each(Box::new([body, from, self.number("a range's end")?])))
    }

    /// A variable is named after its uses, so this looks to the end of the function's argument.
    fn variable_ahead(&self) -> Option<&'a str> {
        let (mut rest, mut depth) = (self.tokens, 0);
        loop {
            if let Some(name) = loop_variable(rest).filter(|_| depth == 0) {
                return Some(name);
            }
            match rest.next().ok()? {
                "(" => depth += 1,
                ")" | "," if depth == 0 => return None,
                ")" => depth -= 1,
                _ => {}
            }
        }
    }
}
