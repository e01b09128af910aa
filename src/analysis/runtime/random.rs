//! Recognises the routines that draw or set a seed, by what they do to the program's variables.

use anyhow::Result;
use borland::{Rand, Random, RandomFormula};

use super::model::{DRAWS, Input, first_input};
use super::recognise::{Match, only};
use super::sandbox::{End, Sandbox};
use super::{FORMULAS, Seed};
use crate::engine::operation::Operation;
use crate::engine::port::Number;
use crate::image::Location;
use crate::spec::Generator;

/// A `rand` that multiplies bit by bit needs a tenth of these blocks.
pub(super) const BUDGET: u64 = 1_000;
const PASCAL: [Operation; 3] =
    [Operation::RandomBelow, Operation::RandomReal, Operation::RandomX87];

/// The variables that the last call moved on by one draw. From a seed of 0, several generators fit.
pub(super) fn advanced_seeds(sandbox: &mut Sandbox) -> Result<Vec<Seed>> {
    let mut seeds = Vec::new();
    // A draw always changes the lowest byte.
    for (at, before, after) in sandbox.changed_longs()? {
        let fitting = Generator::ALL.into_iter().filter(|it| it.step().apply(before) == after);
        seeds.extend(
            fitting.filter(|_| sandbox.has_long(at)).map(|generator| Seed { at, generator }),
        );
    }
    Ok(seeds)
}

/// The kind of draw that `at` gives from every seed that is tried.
pub(super) fn draw_at(
    sandbox: &mut Sandbox,
    (at, near): (Location, bool),
    seed: Seed,
) -> Result<Option<Match>> {
    let operations = match seed.generator {
        Generator::Pascal if near => &[][..],
        Generator::Pascal => &PASCAL,
        _ => &[Operation::Rand],
    };
    for &operation in operations {
        let mut fitting = Vec::from(FORMULAS.map(|it| it.0));
        for (before, stack_word) in DRAWS {
            let input = Input { stack_word, near, ..first_input() };
            let (end, results, after) =
                try_from_seed(sandbox, (at, operation), &input, seed, before)?;
            fitting.retain(|&formula| {
                end == End::Returned(2 * operation.operands().len() as u16)
                    && after == seed.generator.step().apply(before)
                    && results == [drawn(operation, (seed.generator, formula), before, stack_word)]
            });
            if fitting.is_empty() {
                break;
            }
        }
        if !fitting.is_empty() {
            let formula = only(&fitting);
            return Ok(Some(Match { operation, dialect: None, formula, seed: Some(seed), near }));
        }
    }
    Ok(None)
}

/// A function that also sets up something else is the program's own.
pub(super) fn srand_at(
    sandbox: &mut Sandbox,
    (at, near): (Location, bool),
    seed: Seed,
) -> Result<Option<Match>> {
    let operation = Operation::Srand;
    for (before, stack_word) in DRAWS {
        let input = Input { stack_word, near, ..first_input() };
        let (end, _, after) = try_from_seed(sandbox, (at, operation), &input, seed, before)?;
        let is_seed = |it: Location| it.offset.wrapping_sub(seed.at.offset) < 4;
        if end != End::Returned(0)
            || after != u32::from(stack_word)
            || !sandbox.changed_longs()?.iter().all(|it| is_seed(it.0))
        {
            return Ok(None);
        }
    }
    Ok(Some(Match { operation, dialect: None, formula: None, seed: Some(seed), near }))
}

/// Gives how the call ended, its results, and the seed that it left.
fn try_from_seed(
    sandbox: &mut Sandbox,
    (at, operation): (Location, Operation),
    input: &Input,
    seed: Seed,
    before: u32,
) -> Result<(End, Vec<Number>, u32)> {
    let mut registers = sandbox.prepare(at, input)?;
    sandbox.write(seed.at, &before.to_le_bytes())?;
    let end = sandbox.run(&mut registers, BUDGET);
    let mut after = [0; 4];
    sandbox.read(seed.at, &mut after)?;
    let results = super::read(operation.results(), &registers, None, sandbox.pop_float());
    Ok((end, results, u32::from_le_bytes(after)))
}

/// What a draw gives from `seed`. Only `Random(n)` has a use for `range`.
pub fn drawn(
    operation: Operation,
    (generator, formula): (Generator, RandomFormula),
    seed: u32,
    range: u16,
) -> Number {
    let mut random = Random::with_formula(seed, formula);
    match operation {
        Operation::RandomBelow => Number::Whole(random.below(range).into()),
        Operation::RandomReal => Number::Real(random.real()),
        Operation::RandomX87 => {
            Number::Real(random.x87().to_string().parse().expect("a Real holds 32 bits"))
        }
        _ => Number::Whole(Rand::with_step(seed, generator.step()).rand().into()),
    }
}
