//! A running program's memory in the target's terms: addresses, typed values and named pointers.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexMap;

use super::EngineMachine;
use super::room::near_reach;
use crate::image::{Address, Hop, Location, Root};
use crate::machine::{FarPtr, Selector};
use crate::spec::{Entry, Exit, Pointees, Pointer, Scalar, Target, Type, Value, address_in};

pub struct Guest<M> {
    pub machine: M,
    pub(super) target: Arc<Target>,
    /// The places that the target's pointers lead to. They give heap blocks their names.
    pub(super) pointees: Arc<Pointees>,
    /// Where each named object is, and how many bytes from there go by its name.
    pub(super) objects: IndexMap<Arc<str>, (FarPtr, usize)>,
    /// The pointees that room was made for, and where.
    pub(super) rooms: IndexMap<Address, FarPtr>,
}

impl<M: EngineMachine> Guest<M> {
    pub fn new(target: &Arc<Target>, machine: M) -> Self {
        let (pointees, objects, rooms) =
            (target.pointees().into(), IndexMap::new(), IndexMap::new());
        Self { machine, target: Arc::clone(target), pointees, objects, rooms }
    }

    pub fn pointer_to(&self, at: Location) -> FarPtr {
        self.machine.segments().pointer_to(at)
    }

    pub fn add_trap(&mut self, at: Location) -> Result<()> {
        self.machine.add_trap(self.pointer_to(at))
    }

    /// Traps the entry's first instruction, and the places at which a fragment ends.
    pub(super) fn trap_entry(&mut self, entry: &Entry) -> Result<()> {
        let exits = if let Exit::Until(places) = &entry.exit { &places[..] } else { &[] };
        [&entry.at].into_iter().chain(exits).try_for_each(|&at| self.add_trap(at))
    }

    /// Gives `None` outside the program's own segments.
    pub fn location_of(&self, at: FarPtr) -> Option<Location> {
        self.machine.segments().location_of(at)
    }

    pub fn pointees(&self) -> &Pointees {
        &self.pointees
    }

    pub(super) fn data_selectors(&self) -> Vec<Selector> {
        let segments = self.machine.segments().0.iter().zip(&self.target.program.file.segments);
        segments.filter(|(_, it)| it.is_data()).map(|(&selector, _)| selector).collect()
    }

    pub fn far_at(&mut self, at: FarPtr) -> Result<FarPtr> {
        let mut bytes = [0; 4];
        self.machine.read(at, &mut bytes)?;
        Ok(FarPtr::from_bits(u32::from_le_bytes(bytes)))
    }

    /// The pointer that is kept at `at`, or `None` if it is null.
    pub(super) fn follow(&mut self, at: FarPtr, hop: Hop) -> Result<Option<FarPtr>> {
        if !hop.is_near {
            return self.far_at(at).map(|it| Some(it).filter(|it| !it.selector.is_null()));
        }
        let mut bytes = [0; 2];
        self.machine.read(at, &mut bytes)?;
        let segment = self.target.program.file.header.dgroup.context("there is no DGROUP")?;
        let offset = u16::from_le_bytes(bytes);
        Ok((offset != 0).then(|| self.pointer_to(Location { segment, offset })))
    }

    pub fn resolve(&mut self, address: &Address) -> Result<FarPtr> {
        let plus = |start: FarPtr, distance| {
            let offset = start.offset.checked_add(distance);
            let offset = offset.with_context(|| format!("{address} is past its segment's end"))?;
            anyhow::Ok(FarPtr::new(start.selector, offset))
        };
        let mut at = match &address.root {
            &Root::Segment(segment) => {
                self.pointer_to(Location { segment, offset: address.offset })
            }
            Root::Object(name) => {
                let object = self.objects.get(name);
                let (start, _) =
                    object.with_context(|| format!("where `{name}` is, is not known"))?;
                plus(*start, address.offset)?
            }
        };
        for &hop in &address.hops {
            let pointer = self.follow(at, hop)?;
            at = plus(
                pointer.with_context(|| format!("{address} follows a null pointer"))?,
                hop.offset,
            )?;
        }
        Ok(at)
    }

    /// Selectors differ between engines, so a pointer is only comparable by what it points to.
    pub fn name_pointer(&mut self, pointer: FarPtr) -> Result<Option<Address>> {
        if pointer == FarPtr::NULL {
            return Ok(None);
        }
        let address = self.in_object(pointer).or_else(|| match self.location_of(pointer) {
            Some(location) => self.behind_near_pointer(location).or(Some(location.into())),
            None => self.behind_far_pointer(pointer),
        });
        ensure!(
            address.is_some(),
            "it holds {pointer}, which is not in the program or in a block that a field \
             reaches, so engines cannot compare it; name what it points to instead"
        );
        Ok(address)
    }

    fn in_object(&self, pointer: FarPtr) -> Option<Address> {
        let holders = self.objects.iter().filter_map(|(name, &(start, reach))| {
            distance(start, pointer).filter(|&it| usize::from(it) <= reach).map(|it| (it, name))
        });
        let (distance, name) = holders.min_by_key(|it| it.0)?;
        Address::of_object(name).plus(distance.into())
    }

    /// Blocks of the local heap lie elsewhere in each engine, unlike the variables before them.
    fn behind_near_pointer(&mut self, place: Location) -> Option<Address> {
        let file = &self.target.program.file;
        let variables =
            file.segments[file.header.dgroup.filter(|&it| it == place.segment)?.index()].size;
        let (pointees, pointer) = (Arc::clone(&self.pointees), self.pointer_to(place));
        let near = pointees.iter().filter(|(it, _)| it.hops.last().is_some_and(|it| it.is_near));
        let holders = near.filter_map(|(address, pointee)| {
            let start =
                self.resolve(address).ok().filter(|it| u32::from(it.offset) >= variables)?;
            let distance = distance(start, pointer)?;
            (usize::from(distance) < near_reach(pointee)).then_some((distance, address))
        });
        let (distance, address) = holders.min_by_key(|it| it.0)?;
        address.plus(distance.into())
    }

    fn behind_far_pointer(&mut self, pointer: FarPtr) -> Option<Address> {
        let pointees = Arc::clone(&self.pointees);
        let holders = pointees.iter().filter_map(|(address, pointee)| {
            Some((!pointee.is_anchor, distance(self.resolve(address).ok()?, pointer)?, address))
        });
        let (_, distance, address) = holders.min_by_key(|it| (it.0, it.1))?;
        address.plus(distance.into())
    }

    /// The value that the program means by `bytes`.
    pub fn decode(&mut self, kind: &Type, bytes: &[u8]) -> Result<Value> {
        let mut part = |scalar: Scalar, bytes: &[u8]| match (scalar, bytes.first_chunk()) {
            (Scalar::Far, Some(&bits)) => {
                let address = self.name_pointer(FarPtr::from_bits(u32::from_le_bytes(bits)))?;
                Ok(address.map_or_else(Pointer::default, Pointer::to).into())
            }
            (Scalar::PascalString(room), _) if bytes[0] > room => {
                bail!("a {scalar} says that it has {} characters", bytes[0])
            }
            _ => Ok(scalar.decode(&bytes[..scalar.size()])),
        };
        if let Type::Scalar(scalar) = kind {
            return part(*scalar, bytes);
        }
        let parts = kind.scalars("").into_iter().map(|(_, scalar, at)| part(scalar, &bytes[at..]));
        Ok(Value::List(parts.collect::<Result<_>>()?))
    }

    /// The bytes that the program would hold for `value`.
    pub fn encode(&mut self, kind: &Type, value: &Value) -> Result<Vec<u8>> {
        let mut bytes = vec![0; kind.size()];
        for (scalar, offset, part) in kind.parts(value)? {
            let room = &mut bytes[offset..][..scalar.size()];
            match (scalar, part) {
                (Scalar::Far, Value::Pointer(pointer)) if pointer.is_null() => {}
                (Scalar::Far, _) if let Some(address) = address_in(part) => {
                    room.copy_from_slice(&self.resolve(address)?.to_bits().to_le_bytes());
                }
                (Scalar::Far, _) => bail!("{part} is not a pointer"),
                _ => scalar.encode(part, room)?,
            }
        }
        Ok(bytes)
    }

    pub fn read(&mut self, kind: &Type, at: FarPtr) -> Result<Value> {
        let mut bytes = vec![0; kind.size()];
        let mut length = bytes.len();
        // A short string may lie closer to its segment's end than the type's room.
        if let Type::Scalar(Scalar::CString(_) | Scalar::PascalString(_)) = kind {
            let size = self.machine.segment_size(at.selector).unwrap_or_default();
            length = length.min(size.saturating_sub(at.offset.into()).max(1) as usize);
        }
        self.machine.read(at, &mut bytes[..length])?;
        self.decode(kind, &bytes)
    }

    pub fn write(&mut self, kind: &Type, at: FarPtr, value: &Value) -> Result<()> {
        let bytes = self.encode(kind, value)?;
        self.machine.write(at, &bytes)
    }
}

fn distance(start: FarPtr, pointer: FarPtr) -> Option<u16> {
    pointer.offset.checked_sub(start.offset).filter(|_| start.selector == pointer.selector)
}
