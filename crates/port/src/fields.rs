//! How a Rust port shows its fields. Names are looked up once; after that only their order counts.

use std::mem::ManuallyDrop;

use crate::integer::Integer;
use crate::{FieldValue, Port, Value};

/// What a port shows its fields to. Showing a field may read it or write it.
pub struct Fields<'a> {
    action: Action<'a>,
    /// Both lists are empty while the names are being collected.
    names: &'a [String],
    slots: &'a [Slot],
    shown: usize,
    error: Option<String>,
}

/// Gives the value of the field with this number.
type Get<'a> = &'a (dyn Fn(usize) -> Value + Sync);
/// Takes the value of the field with this number, and is lent the state's bytes.
type Put<'a> = &'a mut (dyn FnMut(usize, Value, &mut [u8]) -> Result<(), String> + Send + Sync);

enum Action<'a> {
    Name { path: String, names: &'a mut Vec<String> },
    Load(&'a [u8], Get<'a>),
    Store(&'a mut [u8], Put<'a>),
}

/// Where a field is in the bytes of a state, if it is an integer there.
#[doc(hidden)]
#[derive(Clone, Copy, Default)]
pub struct Slot {
    pub offset: u32,
    pub integer: Option<Integer>,
}

impl Fields<'_> {
    /// Shows one field. For a value that the port keeps in another form, show a temporary and
    /// convert it back afterwards.
    #[inline(always)]
    pub fn field<T: FieldValue>(&mut self, name: &str, value: &mut T) {
        if self.move_integer(value).is_none() {
            self.move_any(name, value);
        }
        self.shown += 1;
    }

    /// Nearly all fields take this short way, which builds no `Value` once it is inlined.
    #[inline(always)]
    fn move_integer<T: FieldValue>(&mut self, value: &mut T) -> Option<()> {
        let Slot { offset, integer } = *self.slots.get(self.shown)?;
        match &mut self.action {
            Action::Name { .. } => None,
            Action::Load(bytes, _) => {
                let number = integer?.read(bytes.get(offset as usize..)?)?;
                // An integer needs no dropping, but the call to find that out would be made.
                *value = T::from_value(&ManuallyDrop::new(Value::Int(number)))?;
                Some(())
            }
            Action::Store(bytes, _) => {
                let (integer, shown) = (integer?, value.to_value());
                let Value::Int(number) = shown else { return None };
                std::mem::forget(shown);
                integer.write(number, bytes.get_mut(offset as usize..)?)
            }
        }
    }

    #[inline(never)]
    fn move_any<T: FieldValue>(&mut self, name: &str, held: &mut T) {
        let done = match (&mut self.action, self.names.get(self.shown)) {
            (Action::Name { path, names }, _) => return names.push(joined(path, name)),
            (_, None) => return,
            (Action::Load(_, get), Some(name)) => {
                let value = get(self.shown);
                T::from_value(&value).map(|it| *held = it).ok_or_else(|| {
                    let kind = std::any::type_name::<T>();
                    format!("the port keeps `{name}` in a {kind}, which cannot hold {value}")
                })
            }
            (Action::Store(bytes, put), Some(name)) => put(self.shown, held.to_value(), bytes)
                .map_err(|error| format!("the port's `{name}`: {error}")),
        };
        if let Err(error) = done {
            self.error.get_or_insert(error);
        }
    }

    /// Shows the fields `name.*`.
    #[inline]
    pub fn group(&mut self, name: &str, show: impl FnOnce(&mut Self)) {
        self.under(|path| joined(path, name), show);
    }

    /// Shows `name[0]`, `name[1]` and so on, where each has fields of its own.
    #[inline]
    pub fn each<T>(
        &mut self,
        name: &str,
        items: impl IntoIterator<Item = T>,
        mut show: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            self.under(|path| format!("{}[{index}]", joined(path, name)), |it| show(it, item));
        }
    }

    /// Shows `name[0]`, `name[1]` and so on, where each is one field.
    pub fn array<T: FieldValue>(&mut self, name: &str, items: &mut [T]) {
        self.each(name, items, |fields, item| fields.field("", item));
    }

    #[inline]
    fn under(&mut self, extend: impl FnOnce(&str) -> String, show: impl FnOnce(&mut Self)) {
        let Action::Name { path, .. } = &mut self.action else { return show(self) };
        let outer = std::mem::replace(path, extend(path));
        show(self);
        if let Action::Name { path, .. } = &mut self.action {
            *path = outer;
        }
    }
}

fn joined(path: &str, name: &str) -> String {
    let dot = if path.is_empty() || name.is_empty() { "" } else { "." };
    format!("{path}{dot}{name}")
}

/// The fields that a port shows, numbered in its order.
#[derive(Default)]
pub struct Shown {
    names: Vec<String>,
    slots: Vec<Slot>,
}

#[doc(hidden)]
impl Shown {
    pub fn of(port: &mut impl Port) -> Self {
        let mut names = Vec::new();
        let action = Action::Name { path: String::new(), names: &mut names };
        port.fields(&mut Fields { action, names: &[], slots: &[], shown: 0, error: None });
        Self { slots: vec![Slot::default(); names.len()], names }
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Lets a field take the short way from and to a state's bytes.
    pub fn place(&mut self, number: usize, slot: Slot) {
        self.slots[number] = slot;
    }

    /// Writes the port's fields: placed integers from `bytes`, and all others from `get`.
    pub fn load(&self, port: &mut impl Port, bytes: &[u8], get: Get) -> Result<(), String> {
        self.visit(port, Action::Load(bytes, get))
    }

    /// Reads the port's fields: placed integers that fit into `bytes`, and all others into `put`.
    pub fn store(&self, port: &mut impl Port, bytes: &mut [u8], put: Put) -> Result<(), String> {
        self.visit(port, Action::Store(bytes, put))
    }

    fn visit<'a>(&'a self, port: &mut impl Port, action: Action<'a>) -> Result<(), String> {
        let Self { names, slots } = self;
        let mut fields = Fields { action, names, slots, shown: 0, error: None };
        port.fields(&mut fields);
        let (before, now) = (names.len(), fields.shown);
        if before != now {
            return Err(format!("the port showed {before} fields at first, and now {now}"));
        }
        fields.error.map_or(Ok(()), Err)
    }
}
