//! Operations on Reals.

use borland::{Bp7, Dialect, Real48, RuntimeError, Tpw};

use crate::{Compiler, Context, Real};

/// Exports each formula, computed in the context's dialect.
macro_rules! operations {
    ($($name:ident($($operand:ident),*) -> $output:ty = $formula:expr;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(context: &mut Context, $($operand: Real),*) -> $output {
            fn compute<D: Dialect>($($operand: borland::Real<D>),*) -> Result<$output, RuntimeError> {
                $formula.map(Into::into)
            }
            context.run(|compiler| Ok(match compiler {
                Compiler::Bp7 | Compiler::Bp7On386 => compute::<Bp7>($($operand.to()),*)?,
                Compiler::Tpw | Compiler::Tp5 => compute::<Tpw>($($operand.to()),*)?,
            }))
        }
    )*};
}

operations! {
    borland_add(a, b) -> Real = (a + b).value();
    borland_sub(a, b) -> Real = (a - b).value();
    borland_mul(a, b) -> Real = (a * b).value();
    borland_div(a, b) -> Real = (a / b).value();
    borland_sqr(x) -> Real = x.sqr().value();
    borland_sqrt(x) -> Real = x.sqrt().value();
    borland_int(x) -> Real = x.int().value();
    borland_frac(x) -> Real = x.frac().value();
    borland_sin(x) -> Real = x.sin().value();
    borland_cos(x) -> Real = x.cos().value();
    borland_ln(x) -> Real = x.ln().value();
    borland_exp(x) -> Real = x.exp().value();
    borland_arctan(x) -> Real = x.arctan().value();
    borland_round(x) -> i32 = x.round();
    borland_trunc(x) -> i32 = x.trunc();
}

#[unsafe(no_mangle)]
extern "C" fn borland_from_long(value: i32) -> Real {
    Real48::from(value).into()
}

#[unsafe(no_mangle)]
extern "C" fn borland_pi() -> Real {
    Real48::PI.into()
}

#[unsafe(no_mangle)]
extern "C" fn borland_abs(x: Real) -> Real {
    x.to::<Bp7>().abs().into()
}

#[unsafe(no_mangle)]
extern "C" fn borland_neg(x: Real) -> Real {
    (-x.to::<Bp7>()).into()
}

#[unsafe(no_mangle)]
extern "C" fn borland_compare(a: Real, b: Real) -> i32 {
    a.to::<Bp7>().compare(b.to()) as i32
}

#[unsafe(no_mangle)]
extern "C" fn borland_to_double(x: Real) -> f64 {
    x.to::<Bp7>().to_f64()
}
