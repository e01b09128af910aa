//! Reals from and to text.

use std::ffi::{CStr, c_char};

use borland::{Bp7, Real48};

use crate::{BAD_ARGUMENT, Context, INTERNAL_ERROR, Real};

const TEXT_BYTES: usize = 32;

#[repr(C)]
#[derive(Default)]
struct Text([u8; TEXT_BYTES]);

#[unsafe(no_mangle)]
unsafe extern "C" fn borland_parse(context: &mut Context, text: *const c_char) -> Real {
    // SAFETY: the header asks for a C string or NULL.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) });
    context.run(|_| {
        let real = text.and_then(|text| text.to_str().ok()?.parse::<Real48>().ok());
        real.map(Real::from).ok_or(BAD_ARGUMENT)
    })
}

#[unsafe(no_mangle)]
extern "C" fn borland_print(context: &mut Context, x: Real) -> Text {
    context.run(|_| {
        let (printed, mut text) = (x.to::<Bp7>().to_string(), Text::default());
        let room = text.0[..TEXT_BYTES - 1].get_mut(..printed.len()).ok_or(INTERNAL_ERROR)?;
        room.copy_from_slice(printed.as_bytes());
        Ok(text)
    })
}
