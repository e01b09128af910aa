//! For each entry, a listing of its code and of the functions that it calls.

use indexmap::IndexSet;

use super::plan::{Function, Plan, place_text};
use super::{File, commented};
use crate::image::disasm::{Extent, Listing};
use crate::image::{Address, Location};
use crate::spec::{Callee, Intercept, Place};
use crate::support::escape::escaped;

const MAX_FUNCTIONS: usize = 50;

pub(super) fn files(plan: &Plan) -> Vec<File> {
    plan.functions.iter().map(|it| File::generated(it.disassembly(), text(plan, it))).collect()
}

fn text(plan: &Plan, function: &Function) -> String {
    let mut text = commented(";", &heading(plan, function));
    let (routines, mut starts) = (plan.runtime.names(), IndexSet::from([function.entry.at]));
    let mut listed = 0;
    while let Some(&start) = starts.get_index(listed).filter(|_| listed < MAX_FUNCTIONS) {
        listed += 1;
        text += &format!("\n; ---- {start}\n");
        let mut listing = match Listing::new(&plan.target.program, start, &Extent::Function) {
            Ok(listing) => listing,
            Err(error) => {
                text += &format!("note: {}\n", escaped(&error.to_string()));
                continue;
            }
        };
        listing.name_routines(&routines);
        listing.name_places(|at| field_at(plan, at), |at| note_on_call(plan, at));
        let is_stub = |at| intercept_at(plan, at).is_some_and(|it| it.stub.is_some());
        starts.extend(listing.callees().filter(|&at| !routines.contains_key(&at) && !is_stub(at)));
        text += &listing.to_string();
    }
    let rest: Vec<_> = starts.iter().skip(listed).map(ToString::to_string).collect();
    if !rest.is_empty() {
        text += &format!("\n; `parity16 disasm` shows the other callees: {}\n", rest.join(", "));
    }
    text
}

fn heading(plan: &Plan, function: &Function) -> Vec<String> {
    let mut lines = vec![
        format!(
            "`{}` and what it calls. This is the program's code: share it only if you may.",
            function.entry.name
        ),
        String::new(),
    ];
    let variables = plan.target.layout.variables();
    let width = variables.iter().map(|it| it.name.len()).max().unwrap_or(0);
    lines.extend(variables.iter().map(|it| {
        format!("{:width$}  {}@{}", it.name, it.kind, place_text(plan.target, &it.place))
    }));
    lines
}

/// The field that begins at this place.
fn field_at(plan: &Plan, at: Location) -> Option<String> {
    let place = Place::Memory(Address::from(at));
    plan.target.layout.fields().iter().find(|it| it.place == place).map(|it| it.name.clone())
}

fn intercept_at<'a>(plan: &Plan<'a>, start: Location) -> Option<&'a Intercept> {
    let is_there =
        |it: &&Intercept| matches!(it.callee, Callee::Function { at, .. } if at == start);
    plan.target.intercepts.iter().find(is_there)
}

/// What the target says of the function at this place.
fn note_on_call(plan: &Plan, at: Location) -> Option<String> {
    let Some(intercept) = intercept_at(plan, at) else {
        let entry = plan.target.entries.iter().find(|it| it.at == at)?;
        return Some(format!("the entry {}", entry.name));
    };
    Some(match (&intercept.event, &intercept.stub) {
        (Some(event), _) => format!("the event {event}"),
        _ if intercept.is_recorded() => format!("the answer {}", intercept.answer_name),
        _ => "a stub, which does not run".into(),
    })
}
