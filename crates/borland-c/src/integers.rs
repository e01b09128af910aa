//! `LongInt` and `Random`.

use borland::long::{self, DivideError};
use borland::{Random, RandomFormula};

use crate::{Compiler, Context, DIVIDE_FAULT, Real};

#[unsafe(no_mangle)]
extern "C" fn borland_long_mul(a: i32, b: i32) -> i32 {
    long::mul(a, b)
}

#[unsafe(no_mangle)]
extern "C" fn borland_long_div(context: &mut Context, a: i32, b: i32) -> i32 {
    divide(context, a, b).0
}

#[unsafe(no_mangle)]
extern "C" fn borland_long_mod(context: &mut Context, a: i32, b: i32) -> i32 {
    divide(context, a, b).1
}

fn divide(context: &mut Context, a: i32, b: i32) -> (i32, i32) {
    context.run(|compiler| match compiler {
        Compiler::Bp7On386 => long::div_rem_386(a, b).map_err(|error| match error {
            DivideError::Runtime(error) => error.into(),
            DivideError::Fault => DIVIDE_FAULT,
        }),
        _ => Ok(long::div_rem(a, b)?),
    })
}

#[unsafe(no_mangle)]
extern "C" fn borland_random(context: &mut Context, seed: &mut u32, n: u16) -> u16 {
    let before = *seed;
    let drawn = context.run(|compiler| {
        let formula = match compiler {
            Compiler::Bp7 | Compiler::Bp7On386 => RandomFormula::Bp7,
            Compiler::Tpw => RandomFormula::Tpw,
            Compiler::Tp5 => RandomFormula::Tp5,
        };
        let mut random = Random::with_formula(before, formula);
        Ok(Some((random.below(n), random.seed)))
    });
    let (value, after) = drawn.unwrap_or((0, before));
    *seed = after;
    value
}

#[unsafe(no_mangle)]
extern "C" fn borland_random_real(seed: &mut u32) -> Real {
    let mut random = Random::new(*seed);
    let value = random.real();
    *seed = random.seed;
    value.into()
}
