//! What a step was given: its arguments, and the fields that the original read.

use serde::Serialize;

use crate::engine::checked::FirstReads;
use crate::engine::emulator::EmulatedMachine;
use crate::engine::original::Guest;
use crate::machine::{FarPtr, GuestMemory};
use crate::spec::{Call, Field, State, Target, address_in};

/// Arrays and structs are taken apart, so each input is one scalar.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Inputs {
    /// A `var` or `const` argument has the value that it points to.
    pub arguments: Vec<Input>,
    /// All of the entry's own fields, because reads of registers and the frame are not followed.
    pub own_fields: Vec<Input>,
    /// The fields that the original read before it wrote them, in the target's order.
    pub fields: Vec<Input>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Input {
    pub name: String,
    pub value: String,
    /// The field at which a pointer argument points, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub points_to: Option<String>,
}

/// The inputs of a step that is yet to run, while the pointers still lead where they did.
pub(super) struct Given<'a> {
    inputs: Inputs,
    state: &'a State,
    places: Vec<(&'a Field, FarPtr)>,
}

impl<'a> Given<'a> {
    pub fn new(
        target: &'a Target,
        call: &Call,
        state: &'a State,
        guest: &mut Guest<EmulatedMachine>,
    ) -> Self {
        let mut locate = |address: &_| {
            guest.resolve(address).ok().map(|at| guest.machine.memory().canonical(at))
        };
        let (fields, entry) = (target.layout.fields(), &target.entries[call.entry]);
        let places: Vec<_> =
            fields.iter().filter_map(|it| Some((it, locate(it.address()?)?))).collect();
        let (mut open, mut arguments) = (call.args.iter(), Vec::new());
        for parameter in &entry.signature.parameters {
            let Some(value) = parameter.fixed.as_ref().or_else(|| open.next()) else { break };
            // A parameter without a name has its position, which would read as a value.
            let mark =
                if parameter.name.starts_with(|it: char| it.is_ascii_digit()) { "#" } else { "" };
            let scalars = parameter.kind.scalars(&format!("{mark}{}", parameter.name));
            for ((name, ..), part) in scalars.into_iter().zip(value.parts()) {
                let pointee = address_in(part).and_then(&mut locate);
                let field = pointee.and_then(|at| places.iter().find(|it| it.1 == at));
                let points_to = field.map(|it| it.0.name.clone());
                arguments.push(Input { name, value: part.to_string(), points_to });
            }
        }
        let own_fields = fields[entry.locals.clone()].iter().map(|it| input(it, state)).collect();
        Self { inputs: Inputs { arguments, own_fields, fields: Vec::new() }, state, places }
    }

    pub fn after(self, reads: &FirstReads) -> Inputs {
        let read = self.places.iter().filter(|(field, at)| reads.has_any(*at, field.scalar.size()));
        Inputs { fields: read.map(|it| input(it.0, self.state)).collect(), ..self.inputs }
    }
}

fn input(field: &Field, state: &State) -> Input {
    Input { name: field.name.clone(), value: state.get(field).to_string(), points_to: None }
}
