//! `[objects]`: blocks that have a name, because no fixed pointer leads to them.

use anyhow::{Result, ensure};

use super::schema::{self, Table};
use super::source::Source;
use super::{Outcome, Target};
use crate::image::{Address, Objects, Program, Root};
use crate::machine::Register;

pub(super) const MAX_OBJECTS: usize = 1000;
const MAX_BYTES: usize = 0x1_0000;
/// These words mean something else in an address or in a trace's cell.
const TAKEN: [&str; 9] = ["bp", "near", "null", "nil", "na", "nan", "none", "true", "false"];

impl Target {
    pub(super) fn load_objects(
        &mut self,
        source: &Source,
        objects: &Table<schema::Object>,
    ) -> Result<()> {
        for (index, (name, object)) in objects.iter().enumerate() {
            let size = source.at(&object.size, |&size| {
                ensure!((1..=MAX_BYTES).contains(&size), "the size must be from 1 to {MAX_BYTES}");
                Ok(size)
            })?;
            source.at(name, |name| {
                ensure!(index < MAX_OBJECTS, "more than the limit of {MAX_OBJECTS} objects");
                Self::check_object_name(name, &self.program)?;
                let is_new = self.program.objects.add(name, size);
                ensure!(is_new, "there are two objects named `{name}`");
                Ok(())
            })?;
        }
        Ok(())
    }

    /// An object's name stands where an address or a value does, so it may mean nothing else there.
    pub fn check_object_name(name: &str, program: &Program) -> Result<()> {
        let limit = Objects::MAX_NAME_BYTES;
        ensure!(name.len() <= limit, "an object's name has at most {limit} characters");
        ensure!(
            name.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_')
                && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_'),
            "`{}` is not a name: use letters from a to z, digits and `_`, starting with a letter",
            name.escape_debug()
        );
        let is_taken = TAKEN.iter().any(|it| it.eq_ignore_ascii_case(name))
            || Register::named(name).is_some()
            || Outcome::parse_error(name).is_some();
        ensure!(!is_taken, "`{name}` has another meaning in targets or traces: rename the object");
        let is_symbol = program.symbols.lookup(name).is_ok() && !program.symbols.yields(name);
        ensure!(!is_symbol, "`{name}` is a symbol of the program too: rename the object");
        Ok(())
    }
}

/// Fails if `length` bytes at `address`, or the first pointer on the way, pass the end of an object.
pub(super) fn check_inside(address: &Address, length: usize, program: &Program) -> Result<()> {
    let Root::Object(name) = &address.root else { return Ok(()) };
    let length = address.hops.first().map_or(length, |hop| hop.pointer_size());
    let end = usize::from(address.offset) + length;
    let size = program.objects.find(name).map_or(0, |(_, size)| size);
    ensure!(
        end <= size,
        "it ends past the {size:#x} bytes of `{name}`: under [objects], write {name} = {{ size = {end:#x} }}"
    );
    Ok(())
}
