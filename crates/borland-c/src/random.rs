//! Pascal's `Random`, and C's `rand`.

use std::panic::UnwindSafe;

use borland::{Rand, Random, RandomFormula};

use crate::{Compiler, Context, Real};

#[unsafe(no_mangle)]
extern "C" fn borland_random(context: &mut Context, seed: &mut u32, n: u16) -> u16 {
    draw(context, seed, |random| random.below(n))
}

#[unsafe(no_mangle)]
extern "C" fn borland_random_x87(context: &mut Context, seed: &mut u32) -> f64 {
    draw(context, seed, Random::x87)
}

/// An unknown compiler leaves the seed as it was.
fn draw<T: Default>(
    context: &mut Context,
    seed: &mut u32,
    take: impl FnOnce(&mut Random) -> T + UnwindSafe,
) -> T {
    let before = *seed;
    let drawn = context.run(|compiler| {
        let formula = match compiler {
            Compiler::Bp7 | Compiler::Bp7On386 => RandomFormula::Bp7,
            Compiler::Tpw => RandomFormula::Tpw,
            Compiler::Tp5 => RandomFormula::Tp5,
        };
        let mut random = Random::with_formula(before, formula);
        Ok(Some((take(&mut random), random.seed)))
    });
    let (value, after) = drawn.unwrap_or((T::default(), before));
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

#[unsafe(no_mangle)]
extern "C" fn borland_rand_microsoft(seed: &mut u32) -> i16 {
    rand(Rand::microsoft(*seed), seed)
}

#[unsafe(no_mangle)]
extern "C" fn borland_rand_borland(seed: &mut u32) -> i16 {
    rand(Rand::borland(*seed), seed)
}

fn rand(mut generator: Rand, seed: &mut u32) -> i16 {
    let value = generator.rand();
    *seed = generator.seed;
    value
}

/// The two libraries agree in this.
#[unsafe(no_mangle)]
extern "C" fn borland_srand(seed: &mut u32, value: u16) {
    let mut generator = Rand::microsoft(*seed);
    generator.srand(value);
    *seed = generator.seed;
}
