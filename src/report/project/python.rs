//! A project in Python. Its kit finds the fields by their paths, so the classes only annotate them.

use std::collections::HashSet;

use super::names::python_attribute;
use super::plan::{Function, Plan, Record};
use super::{File, GENERATED, Surroundings, commented, makefile, readme};
use crate::spec::{Generator, Scalar, Type};

pub(super) fn files(plan: &Plan, around: &Surroundings) -> Vec<File> {
    let entries = plan.functions.iter().map(|it| File::of_entry(plan, it, entry(plan, it)));
    let files = [
        File::generated("entries/__init__.py", ""),
        File::generated("state.py", state(plan)),
        File::generated("port.py", main(plan)),
        makefile(include_str!("templates/python_makefile.txt"), around),
        readme(plan, around, include_str!("templates/python_readme.txt")),
    ];
    entries.chain(files).collect()
}

fn hint(plan: &Plan, kind: &Type) -> String {
    match kind {
        Type::Array(element, _) => format!("list[{}]", hint(plan, element)),
        Type::Struct(layout) => plan.record(layout).identifier.clone(),
        Type::Scalar(Scalar::Real48) => "Real48".into(),
        Type::Scalar(Scalar::F32 | Scalar::F64) => "float".into(),
        Type::Scalar(Scalar::Far) => "Pointer".into(),
        Type::Scalar(scalar) if scalar.integer_range().is_some() => "int".into(),
        Type::Scalar(_) => "bytes".into(),
    }
}

/// Imports what the hints of these types name.
fn imports<'a>(plan: &Plan, kinds: impl Iterator<Item = &'a Type>) -> [Vec<String>; 2] {
    let (mut from_kit, mut from_state) = (vec!["Call".to_owned()], vec!["State".to_owned()]);
    for kind in kinds {
        match kind.innermost() {
            Type::Struct(layout) => from_state.push(plan.record(layout).identifier.clone()),
            Type::Scalar(Scalar::Far) => from_kit.push("Pointer".into()),
            _ => {}
        }
    }
    [from_kit, from_state].map(|mut names| {
        names.sort();
        names.dedup();
        names
    })
}

fn entry(plan: &Plan, function: &Function) -> String {
    let arguments = function.arguments.iter();
    let parameters: String = arguments
        .clone()
        .map(|it| format!(", {}: {}", it.identifier, hint(plan, it.kind)))
        .collect();
    let results: Vec<_> = function.results.iter().map(|it| hint(plan, it.kind)).collect();
    let (result, order) = match &results[..] {
        [] => ("None".to_owned(), String::new()),
        [only] if !function.results[0].is_argument => (only.clone(), String::new()),
        _ => {
            let names: Vec<_> = function.results.iter().map(|it| &*it.identifier).collect();
            let result = if let [only] = &results[..] {
                only.clone()
            } else {
                format!("tuple[{}]", results.join(", "))
            };
            (result, format!("    # It returns: {}\n", names.join(", ")))
        }
    };
    let kinds = arguments.map(|it| it.kind).chain(function.results.iter().map(|it| it.kind));
    let [from_kit, from_state] = imports(plan, kinds).map(|it| it.join(", "));
    let real = if plan.uses_reals() { "from borland import Real48\n" } else { "" };
    format!(
        "{}\n{real}from parity16_port import {from_kit}\nfrom state import {from_state}\n\n\n\
         def {}(state: State, call: Call{parameters}) -> {result}:\n{order}    raise NotImplementedError\n",
        commented("#", &function.description()),
        function.identifier
    )
}

fn class(plan: &Plan, record: &Record) -> String {
    let mut text = format!("\n\nclass {}(parity16_port.State):\n", record.identifier);
    let mut annotated = HashSet::new();
    for member in &record.members {
        let (attribute, is_whole) = python_attribute(member.name);
        let hint = if is_whole { hint(plan, member.kind) } else { "Any".into() };
        let name = if is_whole { String::new() } else { format!("{}: ", member.name) };
        text += &match attribute.filter(|it| annotated.insert(it.clone())) {
            Some(attribute) => format!("    {attribute}: {hint}  # {name}{}\n", member.note),
            None => format!("    # {}: {}\n", member.name, member.note),
        };
    }
    if annotated.is_empty() {
        text += "    pass\n";
    }
    text
}

/// The method of the state that gives the program's random numbers.
fn generator(plan: &Plan) -> Option<String> {
    let (seed, generator) = plan.generator()?;
    let (Some(seed), true) = python_attribute(seed.name) else { return None };
    let (class, maker, example) = match generator {
        Generator::Pascal => ("Random", "", "below(6)"),
        Generator::MicrosoftC => ("Rand", ".microsoft", "rand()"),
        Generator::BorlandC => ("Rand", ".borland", "rand()"),
        Generator::StandardC => return None,
    };
    Some(format!(
        "\n    def generator(self) -> borland.{class}:\n        \
         \"\"\"The program's random numbers: `state.generator().{example}` advances `{seed}`.\"\"\"\n        \
         return borland.{class}{maker}(self, \"{seed}\")\n"
    ))
}

fn state(plan: &Plan) -> String {
    let records = || plan.records.iter().chain([&plan.state]);
    let classes: String = records().map(|it| class(plan, it)).collect();
    let mut text = format!("# {GENERATED}\n\nfrom __future__ import annotations\n\n");
    let is_odd = records().flat_map(|it| &it.members).any(|it| !python_attribute(it.name).1);
    text += if is_odd { "from typing import Any\n\n" } else { "" };
    let generator = generator(plan);
    text += if generator.is_some() { "import borland\n" } else { "" };
    text += "import parity16_port\n";
    let has = |scalar| plan.scalars().any(|it| it == scalar);
    text += if has(Scalar::Real48) { "from borland import Real48\n" } else { "" };
    text += if has(Scalar::Far) { "from parity16_port import Pointer\n" } else { "" };
    text += &classes;
    text.extend(generator);
    let events = plan.events().map(|(name, arguments)| {
        format!("The event {name}({arguments}): call.event(\"{name}\", ...)")
    });
    let answers = plan.answers().map(|(name, kinds)| {
        let kinds: Vec<_> = kinds.iter().map(ToString::to_string).collect();
        format!("The answer {name} ({}): call.answer(\"{name}\")", kinds.join(", "))
    });
    let outside: Vec<_> = events.chain(answers).collect();
    if outside.is_empty() { text } else { text + "\n\n" + &commented("#", &outside) }
}

fn main(plan: &Plan) -> String {
    let mut text = format!("# {GENERATED}\n\n");
    if let Some(compiler) = plan.compiler() {
        text += &format!(
            "import borland\n\n# It comes first, since an entry may compute constants.\nborland.use(\"{compiler}\")\n\n"
        );
    }
    for Function { identifier, .. } in &plan.functions {
        text += &format!("from entries.{identifier} import {identifier}\n");
    }
    text += "from parity16_port import serve\n\nserve(\n    {\n";
    for function in &plan.functions {
        text += &format!("        \"{}\": {},\n", function.entry.name, function.identifier);
    }
    text + "    }\n)\n"
}
