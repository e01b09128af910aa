//! `LongInt`.

use borland::long::{self, DivideError};

use crate::{Compiler, Context, DIVIDE_FAULT};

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
