//! The fields of a Rust port, matched with those of the target.

use anyhow::{Context, Error, Result, ensure};
use parity16_port::Port;
use parity16_port::harness::{Shown, Slot};

use crate::spec::{Layout, State};
use crate::support::text::suggestion;

pub(super) struct Binding {
    shown: Shown,
    /// The index in the layout of each field that the port shows.
    indexes: Vec<usize>,
    /// Whether the port shows each field of the layout.
    pub is_shown: Vec<bool>,
}

impl Binding {
    pub fn new(layout: &Layout, port: &mut impl Port) -> Result<Self> {
        let mut shown = Shown::of(port);
        let find = |name: &String| {
            layout.find(name).with_context(|| {
                let hint = suggestion(name, layout.names());
                format!("the port has a field `{name}`, which the target lacks{hint}")
            })
        };
        let indexes: Vec<_> = shown.names().iter().map(find).collect::<Result<_>>()?;
        let mut is_shown = vec![false; layout.fields().len()];
        for (number, &index) in indexes.iter().enumerate() {
            let field = &layout.fields()[index];
            ensure!(!is_shown[index], "the port shows `{}` twice", field.name);
            is_shown[index] = true;
            let offset = field.bytes.start as u32;
            shown.place(number, Slot { offset, integer: field.scalar.integer() });
        }
        Ok(Self { shown, indexes, is_shown })
    }

    pub fn load(&self, layout: &Layout, state: &State, port: &mut impl Port) -> Result<()> {
        let get = |number: usize| state.get(&layout.fields()[self.indexes[number]]);
        self.shown.load(port, state.bytes(), &get).map_err(Error::msg)
    }

    pub fn store(&self, layout: &Layout, port: &mut impl Port, state: &mut State) -> Result<()> {
        let stored = self.shown.store(port, state.bytes_mut(), &mut |number, value, bytes| {
            let field = &layout.fields()[self.indexes[number]];
            let encoded = field.scalar.encode(&value, &mut bytes[field.bytes.clone()]);
            encoded.map_err(|error| format!("{error:#}"))
        });
        stored.map_err(Error::msg)
    }
}
