//! Logged numbers and operations, spelled as Pascal would.

use crate::engine::operation::Operation;
use crate::engine::port::{Logged, Number};

pub(super) fn number(number: Number) -> String {
    match number {
        Number::Real(real) => real.to_string(),
        Number::Whole(whole) => whole.to_string(),
    }
}

pub(super) fn formula(logged: &Logged) -> String {
    let [operands, results] = [&logged.operands, &logged.results]
        .map(|numbers| -> Vec<_> { numbers.iter().map(|&it| number(it)).collect() });
    let asked = match logged.operation {
        Operation::Add => operands.join(" + "),
        Operation::Sub => operands.join(" - "),
        Operation::Mul | Operation::LongMul => operands.join(" * "),
        Operation::Div => operands.join(" / "),
        Operation::LongDiv => operands.join(" div "),
        Operation::RandomReal | Operation::RandomX87 => logged.operation.title().to_owned(),
        Operation::RandomBelow => format!("Random({})", operands.join(", ")),
        other => format!("{}({})", other.title(), operands.join(", ")),
    };
    match results.is_empty() {
        true if logged.operation.results().is_empty() => asked,
        true => format!("{asked} ends in an error"),
        false => format!("{asked} = {}", results.join(", remainder ")),
    }
}
