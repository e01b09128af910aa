//! What the harness knows of values beyond what a port does.

pub use parity16_port::{Extended, Pointer, Value};
use rustc_apfloat::Float;
use rustc_apfloat::ieee::X87DoubleExtended;

use crate::image::Address;

impl From<Address> for Value {
    fn from(address: Address) -> Self {
        Self::Pointer(Pointer::to(address))
    }
}

/// Where `value` points, if it is a pointer and not null.
pub(crate) fn address_in(value: &Value) -> Option<&Address> {
    if let Value::Pointer(pointer) = value { pointer.place() } else { None }
}

/// The addresses that the pointers in `value` hold.
pub(crate) fn addresses_in(value: &Value) -> impl Iterator<Item = &Address> {
    value.parts().iter().filter_map(address_in)
}

/// The same bits in a type that can compute.
pub(crate) fn x87_float(value: Extended) -> X87DoubleExtended {
    X87DoubleExtended::from_bits(value.to_bits())
}

/// What [`Extended::to_f64`] leaves out.
pub(crate) fn beyond_f64(value: Extended) -> f64 {
    let rest = (x87_float(value) - x87_float(value.to_f64().into())).value;
    Extended::from_bits(rest.to_bits()).to_f64()
}
