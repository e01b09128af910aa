//! The Rust types that hold a port's values.

use borland::{Dialect, Real};

use crate::{Extended, Pointer, Value};

/// A Rust type that can hold a field or an argument. Strings and raw bytes have
/// [`Text`](crate::Text) and [`Bytes`](crate::Bytes).
pub trait FieldValue: Sized {
    /// `None` if `value` is of another kind, or does not fit.
    fn from_value(value: &Value) -> Option<Self>;

    /// The value to compare.
    fn to_value(&self) -> Value;
}

macro_rules! field_values {
    ($($kind:ty: $pattern:pat => $from:expr, $to:expr;)*) => {$(
        impl FieldValue for $kind {
            #[inline]
            fn from_value(value: &Value) -> Option<Self> {
                match value {
                    $pattern => $from,
                    _ => None,
                }
            }

            #[inline]
            fn to_value(&self) -> Value {
                $to(self.to_owned())
            }
        }
    )*};
}

macro_rules! integer_values {
    ($($kind:ty),*) => {
        field_values! { $($kind: &Value::Int(it) => it.try_into().ok(), Value::from;)* }
    };
}

integer_values!(i8, u8, i16, u16, i32, u32);

field_values! {
    i64: &Value::Int(it) => Some(it), Value::Int;
    bool: &Value::Int(it @ (0 | 1)) => Some(it == 1), Value::from;
    f32: &Value::F32(it) => Some(it), Value::F32;
    f64: &Value::F64(it) => Some(it), Value::F64;
    Extended: &Value::F80(it) => Some(it), Value::F80;
    Pointer: Value::Pointer(it) => Some(it.clone()), Value::Pointer;
}

impl<D: Dialect> FieldValue for Real<D> {
    fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::Real48(real) => Some(real.to_dialect()),
            _ => None,
        }
    }

    fn to_value(&self) -> Value {
        (*self).into()
    }
}

/// For anything that a port keeps as it is given.
impl FieldValue for Value {
    fn from_value(value: &Value) -> Option<Self> {
        Some(value.clone())
    }

    fn to_value(&self) -> Value {
        self.clone()
    }
}

/// A Rust type that can hold an answer or an argument: a [`FieldValue`], or an array, tuple or `Vec`
/// of such types.
///
/// The values are taken in order, an array or struct element by element, so that
/// `(u16, [i16; 2])` holds a result and a point.
pub trait AnswerValue: Sized {
    /// Takes its part off the front of `values`. `None` if that is missing or does not fit.
    fn take(values: &mut &[&Value]) -> Option<Self>;

    #[doc(hidden)]
    fn from_argument(value: &Value) -> Option<Self> {
        take_all(std::slice::from_ref(value))
    }
}

pub(crate) fn take_all<T: AnswerValue>(values: &[Value]) -> Option<T> {
    let mut parts = &values.iter().flat_map(Value::parts).collect::<Vec<_>>()[..];
    T::take(&mut parts).filter(|_| parts.is_empty())
}

impl<T: FieldValue> AnswerValue for T {
    fn take(values: &mut &[&Value]) -> Option<Self> {
        T::from_value(values.split_off_first()?)
    }

    // A list is given whole, which `Value` and a port's own types may want.
    #[inline]
    fn from_argument(value: &Value) -> Option<Self> {
        T::from_value(value)
    }
}

impl<T: AnswerValue, const N: usize> AnswerValue for [T; N] {
    fn take(values: &mut &[&Value]) -> Option<Self> {
        (0..N).map(|_| T::take(values)).collect::<Option<Vec<_>>>()?.try_into().ok()
    }
}

/// It takes all the values that are left.
impl<T: AnswerValue> AnswerValue for Vec<T> {
    fn take(values: &mut &[&Value]) -> Option<Self> {
        let mut items = Vec::new();
        while let left @ 1.. = values.len() {
            items.push(T::take(values).filter(|_| values.len() < left)?);
        }
        Some(items)
    }
}

/// An array or a struct is one flat list, however deep it nests.
fn flat_list(items: impl IntoIterator<Item = Value>) -> Value {
    let mut parts = Vec::new();
    for item in items {
        match item {
            Value::List(inner) => parts.extend(inner),
            scalar => parts.push(scalar),
        }
    }
    Value::List(parts)
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        flat_list(items.into_iter().map(T::into))
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        flat_list(items.into_iter().map(T::into))
    }
}

macro_rules! tuples {
    ($(($($part:ident $index:tt)*))*) => {$(
        impl<$($part: AnswerValue),*> AnswerValue for ($($part,)*) {
            fn take(values: &mut &[&Value]) -> Option<Self> {
                Some(($($part::take(values)?,)*))
            }
        }

        impl<$($part: Into<Value>),*> From<($($part,)*)> for Value {
            fn from(parts: ($($part,)*)) -> Self {
                flat_list([$(parts.$index.into()),*])
            }
        }
    )*};
}

tuples! {
    (A 0 B 1)
    (A 0 B 1 C 2)
    (A 0 B 1 C 2 D 3)
    (A 0 B 1 C 2 D 3 E 4)
    (A 0 B 1 C 2 D 3 E 4 F 5)
}
