//! What a project declares, whatever its language: records, state and a function for each entry.

use super::names::Names;
use super::{Folder, Language};
use crate::analysis::runtime::{RealDialect, Runtime};
use crate::spec::{Entry, Exit, Generator, Parameter, Place, Scalar, Struct, Target, Type};

pub(super) struct Plan<'a> {
    pub target: &'a Target,
    pub runtime: &'a Runtime,
    pub language: Language,
    /// Each comes after those that it holds.
    pub records: Vec<Record<'a>>,
    pub state: Record<'a>,
    pub functions: Vec<Function<'a>>,
}

pub(super) struct Record<'a> {
    /// The state itself has none.
    layout: Option<&'a Struct>,
    pub identifier: String,
    pub members: Vec<Member<'a>>,
}

pub(super) struct Member<'a> {
    pub identifier: String,
    /// Its name in the target.
    pub name: &'a str,
    pub kind: &'a Type,
    /// Its type and place in the original.
    pub note: String,
}

pub(super) struct Function<'a> {
    pub identifier: String,
    pub entry: &'a Entry,
    pub arguments: Vec<Argument<'a>>,
    /// They are in the order of a trace's `result`.
    pub results: Vec<Output<'a>>,
}

pub(super) struct Argument<'a> {
    pub identifier: String,
    pub kind: &'a Type,
    pub is_var: bool,
}

pub(super) struct Output<'a> {
    /// That of the argument, if it is one.
    pub identifier: String,
    pub kind: &'a Type,
    pub is_argument: bool,
}

impl<'a> Plan<'a> {
    pub fn new(
        target: &'a Target,
        runtime: &'a Runtime,
        language: Language,
        folder: &Folder,
    ) -> Self {
        let mut types = Names::new(language);
        let records = target.structs.values().map(|layout| {
            let members = layout.members.iter();
            let members =
                members.map(|(name, kind, at)| (name, kind, format!("{kind} at +{at:#x}")));
            Record::new(Some(layout), types.add_type(&layout.name), members, language)
        });
        let variables = target.layout.variables().iter().map(|it| {
            (&it.name, &it.kind, format!("{} at {}", it.kind, place_text(target, &it.place)))
        });
        let mut names = Names::new(language);
        let mut identifiers: Vec<_> = target.entries.iter().map(|it| names.add(&it.name)).collect();
        // A renamed entry keeps the function that the user has written for it.
        for (index, entry) in target.entries.iter().enumerate() {
            if !folder.has(&language.entry_file(&identifiers[index]))
                && let Some(earlier) =
                    folder.entries_at(entry.at).find(|it| !identifiers.contains(it))
            {
                identifiers[index] = earlier;
            }
        }
        let functions = target.entries.iter().zip(identifiers);
        Self {
            target,
            runtime,
            language,
            records: records.collect(),
            state: Record::new(None, "State".into(), variables, language),
            functions: functions
                .map(|(entry, name)| Function::new(entry, name, language))
                .collect(),
        }
    }

    pub fn record(&self, layout: &Struct) -> &Record<'a> {
        let is_it = |it: &&Record| it.layout.is_some_and(|it| it.name == layout.name);
        self.records.iter().find(is_it).expect("a target declares its structs")
    }

    /// The scalar types that the project spells out, some of them more than once.
    pub fn scalars(&self) -> impl Iterator<Item = Scalar> {
        let members = self.records.iter().chain([&self.state]).flat_map(|it| &it.members);
        let arguments = self.functions.iter().flat_map(|it| &it.arguments).map(|it| it.kind);
        let results = self.functions.iter().flat_map(|it| &it.results).map(|it| it.kind);
        let kinds = members.map(|it| it.kind).chain(arguments).chain(results);
        kinds.filter_map(|it| if let Type::Scalar(it) = it.innermost() { Some(*it) } else { None })
    }

    pub fn uses_reals(&self) -> bool {
        self.runtime.dialect.is_some() || self.scalars().any(|it| it == Scalar::Real48)
    }

    /// The Pascal compiler whose formulas the program has, as `info` names it.
    pub fn compiler(&self) -> Option<&'static str> {
        self.runtime.random_formula_name().or(self.runtime.dialect.map(RealDialect::name))
    }

    /// The member of the state that is the seed of the program's random numbers, and their kind.
    pub fn generator(&self) -> Option<(&Member<'a>, Generator)> {
        let seed = self.target.layout.fields().iter().find(|it| it.is_random_seed)?;
        let generator = seed.generator.or(self.runtime.seed.map(|it| it.generator))?;
        Some((self.state.members.iter().find(|it| it.name == seed.name)?, generator))
    }

    /// Each event's name, with its arguments as `NAME: TYPE`.
    pub fn events(&self) -> impl Iterator<Item = (&'a str, String)> {
        self.target.intercepts.iter().filter_map(|it| {
            let arguments = it.signature.compared_parameters();
            let arguments: Vec<_> =
                arguments.map(|it| format!("{}: {}", it.name, it.kind)).collect();
            Some((it.event.as_deref()?, arguments.join(", ")))
        })
    }

    /// The name of each kind of recorded answer, with its types.
    pub fn answers(&self) -> impl Iterator<Item = (&'a str, Vec<&'a Type>)> {
        self.target.recorded().map(|it| (&*it.answer_name, it.signature.result_types().collect()))
    }
}

pub(super) fn place_text(target: &Target, place: &Place) -> String {
    match place {
        Place::Memory(address) => address.spelled(&target.program.file),
        _ => place.to_string(),
    }
}

impl<'a> Record<'a> {
    fn new(
        layout: Option<&'a Struct>,
        identifier: String,
        members: impl Iterator<Item = (&'a String, &'a Type, String)>,
        language: Language,
    ) -> Self {
        let mut names = Names::new(language);
        let members = members.map(|(name, kind, note)| Member {
            identifier: names.add(name),
            name,
            kind,
            note,
        });
        Self { layout, identifier, members: members.collect() }
    }
}

impl<'a> Function<'a> {
    fn new(entry: &'a Entry, identifier: String, language: Language) -> Self {
        let (mut names, signature) = (Names::new(language), &entry.signature);
        let (mut arguments, mut variables) = (Vec::new(), Vec::new());
        for parameter @ Parameter { name, kind, fixed, .. } in &signature.parameters {
            let (identifier, is_var) = (names.add(name), parameter.is_var());
            if is_var {
                let identifier = identifier.clone();
                variables.push(Output { identifier, kind, is_argument: fixed.is_none() });
            }
            if fixed.is_none() {
                arguments.push(Argument { identifier, kind, is_var });
            }
        }
        let outputs = signature.outputs.iter().map(|it| Output {
            identifier: names.add("returned"),
            kind: &it.kind,
            is_argument: false,
        });
        Self { identifier, entry, arguments, results: outputs.chain(variables).collect() }
    }

    /// The results that are no arguments.
    pub fn returned(&self) -> impl Iterator<Item = &Output<'a>> {
        self.results.iter().filter(|it| !it.is_argument)
    }

    pub fn disassembly(&self) -> String {
        format!("disassembly/{}.asm", self.identifier)
    }

    /// The sentences at the top of its file.
    pub fn description(&self) -> Vec<String> {
        let Entry { name, at, exit, .. } = self.entry;
        let end = match exit {
            Exit::Until(ends) => {
                let ends: Vec<_> = ends.iter().map(ToString::to_string).collect();
                format!(", up to {}", ends.join(" or "))
            }
            _ => String::new(),
        };
        vec![format!(
            "The entry `{name}`, at {at}{end}. The original is in {}.",
            self.disassembly()
        )]
    }
}
