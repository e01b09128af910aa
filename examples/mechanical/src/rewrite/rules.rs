//! The rules by which mistakes are made. Each evaluates its operands once, and in their order.

use syn::visit::Visit;
use syn::{BinOp, Expr, Lit, RangeLimits, UnOp};

use crate::copy::bytes;
use crate::walk::Walk;

const OPERATORS: [(&str, &str); 17] = [
    ("<", "<="),
    ("<=", "<"),
    (">", ">="),
    (">=", ">"),
    ("==", "!="),
    ("!=", "=="),
    ("+", "-"),
    ("-", "+"),
    ("*", "/"),
    ("/", "*"),
    ("%", "/"),
    ("<<", ">>"),
    ("&", "|"),
    ("+=", "-="),
    ("-=", "+="),
    ("|=", "&="),
    ("&=", "|="),
];

/// Methods that stand for operators. One that has no replacement is dropped.
const METHODS: [(&str, &str); 9] = [
    ("wrapping_add", "wrapping_sub"),
    ("wrapping_sub", "wrapping_add"),
    ("saturating_sub", "saturating_add"),
    ("checked_sub", "checked_add"),
    ("min", "max"),
    ("max", "min"),
    ("is_lt", "is_le"),
    ("wrapping_neg", ""),
    ("abs", ""),
];

fn other(table: &[(&str, &'static str)], right: &str) -> Option<&'static str> {
    table.iter().find(|it| it.0 == right).map(|it| it.1)
}

/// The decimal numerals whose last digit is one more and one less. None is negative.
fn neighbours(numeral: &str) -> Option<Vec<String>> {
    let decimals = numeral.split_once('.').map_or(0, |(_, it)| it.len());
    let number: u64 = numeral.replace('.', "").parse().ok()?;
    let spell = |number: u64| match 10_u64.pow(decimals as u32) {
        1 => number.to_string(),
        one => format!("{}.{:0decimals$}", number / one, number % one),
    };
    Some([Some(number + 1), number.checked_sub(1)].into_iter().flatten().map(spell).collect())
}

/// A chain with a `let` in it cannot be taken apart.
fn binds(expr: &Expr) -> bool {
    match expr {
        Expr::Binary(it) => binds(&it.left) || binds(&it.right),
        other => matches!(other, Expr::Let(_)),
    }
}

impl Walk<'_> {
    /// Copies `expr` with its switch. It gives `None`, and does nothing, if no rule fits.
    pub fn with_mistake(&mut self, expr: &Expr) -> Option<()> {
        match expr {
            Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) => {
                self.literal(expr, neighbours(number.base10_digits())?);
            }
            Expr::Lit(syn::ExprLit { lit: Lit::Bool(truth), .. }) => {
                self.literal(expr, vec![(!truth.value).to_string()]);
            }
            Expr::Macro(call) if call.mac.path.is_ident("real") => {
                let others = neighbours(&call.mac.tokens.to_string())?;
                self.literal(expr, others.iter().map(|it| format!("real!({it})")).collect());
            }
            Expr::Unary(unary) if !matches!(unary.op, UnOp::Deref(_)) => {
                let (on, sign) =
                    (self.copy.switch(bytes(&unary.op), ""), self.copy.text(&unary.op));
                self.copy.replace(bytes(&unary.op), "(match (");
                self.visit_expr(&unary.expr);
                self.copy.after(expr, format!(") {{ v => if {on} {{ v }} else {{ {sign}v }} }})"));
            }
            Expr::Binary(binary) if !binds(expr) => self.binary(binary)?,
            Expr::MethodCall(call) => self.method(call)?,
            Expr::Range(range) => self.range(range)?,
            _ => return None,
        }
        Some(())
    }

    /// Copies something that gives no value, with a switch that leaves it out.
    pub fn droppable(&mut self, expr: &Expr) {
        let on = self.copy.switch(bytes(expr), "");
        self.copy.before(expr, format!("if !{on} {{ "));
        self.visit_expr(expr);
        self.copy.after(expr, "; }");
    }

    fn literal(&mut self, expr: &Expr, others: Vec<String>) {
        let branch =
            |it: &String| format!("if {} {{ {it} }} else ", self.copy.switch(bytes(expr), it));
        let branches: String = others.iter().map(branch).collect();
        self.copy.replace(bytes(expr), format!("({branches}{{ {} }})", self.copy.text(expr)));
    }

    fn binary(&mut self, binary: &syn::ExprBinary) -> Option<()> {
        let (at, right) = (bytes(&binary.op), self.copy.text(&binary.op));
        let (open, between, close) = if let BinOp::And(_) | BinOp::Or(_) = binary.op {
            let (wrong, decides) = if right == "&&" { ("||", "==") } else { ("&&", "!=") };
            let on = self.copy.switch(at.clone(), wrong);
            ("(match (", format!(") {{ l if l {decides} {on} => l, _ =>"), " })".to_owned())
        } else {
            let wrong = other(&OPERATORS, right)?;
            let on = self.copy.switch(at.clone(), wrong);
            let (open, wrong, right) = match wrong.strip_suffix('=') {
                // A vector has `+=` and `-`, but no `-=`.
                Some(op @ ("+" | "-" | "&" | "|")) => {
                    ("(match (&mut ", format!("*l = *l {op} r"), format!("*l {right} r"))
                }
                _ => ("(match (", format!("l {wrong} r"), format!("l {right} r")),
            };
            (open, ",".to_owned(), choice(&on, &wrong, &right))
        };
        self.copy.before(binary, open);
        self.visit_expr(&binary.left);
        self.copy.replace(at, between);
        self.visit_expr(&binary.right);
        self.copy.after(binary, close);
        Some(())
    }

    fn method(&mut self, call: &syn::ExprMethodCall) -> Option<()> {
        let right = self.copy.text(&call.method);
        let wrong = other(&METHODS, right)?;
        let on = self.copy.switch(bytes(&call.method), wrong);
        let argument = if call.args.is_empty() { "" } else { "r" };
        let apply = |name: &str| {
            if name.is_empty() { "l".to_owned() } else { format!("l.{name}({argument})") }
        };
        self.copy.before(call, "(match (");
        self.visit_expr(&call.receiver);
        self.copy.replace(bytes(&call.dot_token).start..bytes(&call.method).end, ",");
        call.args.iter().for_each(|it| self.visit_expr(it));
        self.copy.after(call, choice(&on, &apply(wrong), &apply(right)));
        Some(())
    }

    /// The two kinds of range have different types, so it is the end that moves.
    fn range(&mut self, range: &syn::ExprRange) -> Option<()> {
        let end = range.end.as_deref()?;
        let is_closed = matches!(range.limits, RangeLimits::Closed(_));
        let (wrong, sign) = if is_closed { ("..", '-') } else { ("..=", '+') };
        let on = self.copy.switch(bytes(&range.limits), wrong);
        range.start.iter().for_each(|it| self.visit_expr(it));
        self.copy.before(end, "(match (");
        self.visit_expr(end);
        self.copy.after(end, format!(") {{ v => if {on} {{ v {sign} 1 }} else {{ v }} }})"));
        Some(())
    }
}

/// Ends a `match` on two operands.
fn choice(on: &str, wrong: &str, right: &str) -> String {
    format!(") {{ (l, r) => if {on} {{ {wrong} }} else {{ {right} }} }})")
}
