//! Where the named objects are in a program that runs by itself. Only a call can tell: an object is
//! whatever its fixed argument points to.

use std::sync::Arc;

use anyhow::{Result, bail};

use super::CallReader;
use crate::engine::original::EngineMachine;
use crate::image::{Address, Root};
use crate::machine::FarPtr;
use crate::spec::{Entry, Field, Parameter, Passing, Scalar, Target, Type, Value, address_in};

/// The object that this parameter is fixed to point into, and how far.
fn passed_object(parameter: &Parameter) -> Option<(&Arc<str>, u16)> {
    match address_in(parameter.fixed.as_ref()?) {
        Some(Address { root: Root::Object(name), offset, hops })
            if hops.is_empty() && parameter.passing == Passing::Value =>
        {
            Some((name, *offset))
        }
        _ => None,
    }
}

/// Each object that holds fields, as often as it does.
fn holders(target: &Target) -> impl Iterator<Item = &Arc<str>> {
    let roots = target.layout.fields().iter().filter_map(Field::address).map(|it| &it.root);
    roots.filter_map(|root| if let Root::Object(name) = root { Some(name) } else { None })
}

pub(super) fn check_all_are_passed(target: &Target) -> Result<()> {
    let parameters = target.entries.iter().flat_map(|it| &it.signature.parameters);
    let passed: Vec<_> = parameters.filter_map(passed_object).map(|it| it.0).collect();
    let Some(name) = holders(target).find(|it| !passed.contains(it)) else { return Ok(()) };
    bail!(
        "nothing shows where `{name}` is in the running program: give it to an entry as a fixed \
         argument, such as \"self: far = {name}\", or name its fields through a pointer"
    )
}

impl<M: EngineMachine> CallReader<'_, M> {
    /// Notes the objects that this call is given. Gives one with fields that no call has shown yet.
    pub(super) fn find_objects(&mut self, entry: &Entry) -> Option<Arc<str>> {
        let (mut raw, lowest) = (entry.signature.clone(), self.lowest_argument(entry));
        for (index, parameter) in entry.signature.parameters.iter().enumerate() {
            let Some((name, distance)) = passed_object(parameter) else { continue };
            raw.parameters[index].kind = Type::Scalar(Scalar::U32);
            let this = |other: &Parameter| std::ptr::eq(other, &raw.parameters[index]);
            let real = self.guest.arguments(&raw, this, lowest, &self.registers);
            let Ok(&[Value::Int(bits)]) = real.as_deref() else { continue };
            let FarPtr { selector, offset } = FarPtr::from_bits(bits as u32);
            let size = self.target.program.objects.find(name).map_or(0, |it| it.1);
            if let Some(start) = offset.checked_sub(distance).filter(|_| !selector.is_null()) {
                self.guest.objects.insert(Arc::clone(name), (FarPtr::new(selector, start), size));
            }
        }
        if self.guest.objects.len() == self.target.program.objects.iter().count() {
            return None;
        }
        holders(self.target).find(|&it| !self.guest.objects.contains_key(it)).cloned()
    }
}
