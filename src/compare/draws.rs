//! How many draws lie between two seeds, by the program's generator.

use crate::spec::Generator;

/// Under one generator, two unrelated seeds are this close once in 20,000 times.
const PLAUSIBLE_DRAWS: u32 = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Draws {
    /// How many draws the second seed is ahead of the first.
    #[serde(rename = "draws_ahead")]
    pub ahead: i32,
    /// `None` stands for Pascal's `Random`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generator: Option<&'static str>,
}

impl Draws {
    /// If the generator is not `known`, takes the one that needs the fewest draws, or Pascal's if
    /// none is plausible.
    pub fn between(expected: u32, got: u32, known: Option<Generator>) -> Self {
        let by = |generator: Generator| Self {
            ahead: generator.step().draws_between(expected, got),
            generator: (generator != Generator::Pascal).then(|| generator.title()),
        };
        known.map(by).unwrap_or_else(|| {
            let plausible = Generator::ALL.map(by).into_iter().filter(|it| it.is_plausible());
            plausible.min_by_key(|it| it.ahead.unsigned_abs()).unwrap_or(by(Generator::Pascal))
        })
    }

    pub fn is_plausible(self) -> bool {
        self.ahead.unsigned_abs() <= PLAUSIBLE_DRAWS
    }

    /// The end of a sentence that gives the count.
    pub fn caveat(self) -> String {
        match self.generator {
            _ if !self.is_plausible() => ", so probably unrelated".to_owned(),
            Some(name) => format!(", as {name} counts"),
            None => String::new(),
        }
    }
}
