//! A far pointer that a port can keep, compare and give back.

use std::any::Any;
use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

/// A far pointer in terms that are the same in every engine. It prints as an address, or as `0`.
/// The default is null.
#[derive(Clone, Debug, Default)]
pub struct Pointer(Option<Arc<dyn Place>>);

/// What a pointer points to: an address inside parity16, and its spelling behind the protocol.
/// Only parity16 knows the program, so this crate never looks into it.
pub trait Place: Any + fmt::Debug + fmt::Display + Send + Sync + RefUnwindSafe {
    fn is(&self, other: &dyn Any) -> bool;
}

impl<T: Any + fmt::Debug + fmt::Display + Send + Sync + RefUnwindSafe + Eq> Place for T {
    fn is(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

impl Pointer {
    /// Whether it points nowhere.
    pub fn is_null(&self) -> bool {
        self.0.is_none()
    }

    #[doc(hidden)]
    pub fn to(place: impl Place) -> Self {
        Self(Some(Arc::new(place)))
    }

    #[doc(hidden)]
    pub fn place<T: Place>(&self) -> Option<&T> {
        (self.0.as_deref()? as &dyn Any).downcast_ref()
    }
}

impl PartialEq for Pointer {
    fn eq(&self, other: &Self) -> bool {
        match (self.0.as_deref(), other.0.as_deref()) {
            (Some(place), Some(other)) => place.is(other),
            (place, other) => place.is_none() && other.is_none(),
        }
    }
}

impl Eq for Pointer {}

impl fmt::Display for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(place) => write!(f, "{place:#}"),
            None => f.write_str("0"),
        }
    }
}
