//! The `borland` crate for C, C++ and Python. `include/borland.h` documents every function.
//!
//! All exported names start with `borland_`, which is what makes `no_mangle` safe here.

mod integers;
mod random;
mod reals;
mod text;

use std::panic::{UnwindSafe, catch_unwind};

use borland::{Dialect, RuntimeError};

const DIVIDE_FAULT: Error = Error(-1);
const BAD_ARGUMENT: Error = Error(-2);
const INTERNAL_ERROR: Error = Error(-3);

struct Error(i32);

impl From<RuntimeError> for Error {
    fn from(error: RuntimeError) -> Self {
        Self(error.code().into())
    }
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
struct Real([u8; 6]);

impl Real {
    fn to<D: Dialect>(self) -> borland::Real<D> {
        borland::Real::from_bytes(self.0)
    }
}

impl<D: Dialect> From<borland::Real<D>> for Real {
    fn from(real: borland::Real<D>) -> Self {
        Self(real.to_bytes())
    }
}

#[derive(Clone, Copy)]
enum Compiler {
    Bp7,
    Bp7On386,
    Tpw,
    Tp5,
}

#[repr(C)]
struct Context {
    compiler: i32,
    error: i32,
}

impl Context {
    /// Keeps the first error, and gives zero in place of a result.
    fn run<T: Default>(
        &mut self,
        work: impl FnOnce(Compiler) -> Result<T, Error> + UnwindSafe,
    ) -> T {
        let compiler = match self.compiler {
            1 => Ok(Compiler::Bp7),
            2 => Ok(Compiler::Bp7On386),
            3 => Ok(Compiler::Tpw),
            4 => Ok(Compiler::Tp5),
            _ => Err(BAD_ARGUMENT),
        };
        let result =
            compiler.and_then(|it| catch_unwind(|| work(it)).unwrap_or(Err(INTERNAL_ERROR)));
        result.unwrap_or_else(|Error(code)| {
            if self.error == 0 {
                self.error = code;
            }
            T::default()
        })
    }
}
