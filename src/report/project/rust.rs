//! A project in Rust, which serves the line protocol and so builds without the emulator.

use super::plan::{Function, Member, Plan, Record};
use super::{File, GENERATED, Surroundings, commented, readme};
use crate::analysis::runtime::RealDialect;
use crate::spec::{Generator, Scalar, Type};

pub(super) fn files(plan: &Plan, around: &Surroundings) -> Vec<File> {
    let entries = plan.functions.iter().map(|it| File::of_entry(plan, it, entry(plan, it)));
    let paths = format!("{:?}, \"--target\", {:?}", around.traces, around.target);
    let test = include_str!("templates/rust_test.txt").replace("{paths}", &paths);
    let files = [
        File::generated("src/entries/mod.rs", dispatch(plan)),
        File::generated("src/state.rs", state(plan)),
        File::users("src/main.rs", include_str!("templates/rust_main.txt")),
        File::users("Cargo.toml", include_str!("templates/rust_manifest.txt")),
        File::users("tests/parity.rs", test),
        readme(plan, around, include_str!("templates/rust_readme.txt")),
    ];
    entries.chain(files).collect()
}

fn type_name(plan: &Plan, kind: &Type) -> String {
    match kind {
        Type::Array(element, count) => format!("[{}; {count}]", type_name(plan, element)),
        Type::Struct(layout) => plan.record(layout).identifier.clone(),
        Type::Scalar(scalar) => match scalar {
            // A program's Boolean can hold any byte.
            Scalar::Bool => "u8".into(),
            Scalar::Comp => "i64".into(),
            Scalar::Real48 => "Real".into(),
            Scalar::F80 => "Extended".into(),
            Scalar::Far => "Pointer".into(),
            Scalar::Bytes(_) => "Bytes".into(),
            Scalar::PascalString(_) | Scalar::CString(_) => "Text".into(),
            _ => scalar.to_string(),
        },
    }
}

/// One item stands alone, and any other number makes a tuple.
fn tuple(items: impl Iterator<Item = String>) -> String {
    match &items.collect::<Vec<_>>()[..] {
        [only] => only.clone(),
        items => format!("({})", items.join(", ")),
    }
}

fn entry(plan: &Plan, function: &Function) -> String {
    let parameters = function.arguments.iter().map(|it| {
        let reference = if it.is_var { "&mut " } else { "" };
        format!("    {}: {reference}{},\n", it.identifier, type_name(plan, it.kind))
    });
    let text = include_str!("templates/rust_entry.txt")
        .replace("{name}", &function.identifier)
        .replace("{parameters}", &parameters.collect::<String>())
        .replace("{result}", &tuple(function.returned().map(|it| type_name(plan, it.kind))));
    commented("//!", &function.description()) + &text
}

fn arm(function: &Function) -> String {
    let (name, margin) = (&function.identifier, " ".repeat(12));
    let mut text = format!("        \"{}\" => {{\n", function.entry.name);
    let mut passed = String::new();
    for (index, it) in function.arguments.iter().enumerate() {
        let (mutable, reference) = if it.is_var { ("mut ", "&mut ") } else { ("", "") };
        text += &format!("{margin}let {mutable}{} = call.arg({index})?;\n", it.identifier);
        passed += &format!(", {reference}{}", it.identifier);
    }
    let returned = tuple(function.returned().map(|it| it.identifier.clone()));
    let binding = if returned == "()" { String::new() } else { format!("let {returned} = ") };
    text += &format!("{margin}{binding}{name}::{name}(state, call{passed})?;\n");
    for it in &function.results {
        text += &format!("{margin}call.result({});\n", it.identifier);
    }
    text + "        }\n"
}

fn dispatch(plan: &Plan) -> String {
    let modules: String =
        plan.functions.iter().map(|it| format!("pub mod {};\n", it.identifier)).collect();
    let arms: String = plan.functions.iter().map(arm).collect();
    let text = include_str!("templates/rust_dispatch.txt");
    format!("// {GENERATED}\n{}", text.replace("{modules}", &modules).replace("{arms}", &arms))
}

/// `place` is a mutable reference.
fn show(kind: &Type, name: &str, place: &str) -> String {
    match kind {
        Type::Scalar(_) => format!("fields.field(\"{name}\", {place})"),
        Type::Struct(_) => {
            format!("fields.group(\"{name}\", |fields| Shown::show({place}, fields))")
        }
        Type::Array(element, _) => match **element {
            Type::Scalar(_) => format!("fields.array(\"{name}\", {place})"),
            _ => format!(
                "fields.each(\"{name}\", {place}, |fields, it| {})",
                show(element, "", "it")
            ),
        },
    }
}

/// Rust derives `Default` only for short arrays.
fn zero(kind: &Type) -> String {
    match kind {
        Type::Array(element, _) => format!("std::array::from_fn(|_| {})", zero(element)),
        _ => "Default::default()".into(),
    }
}

fn declaration(plan: &Plan, record: &Record) -> String {
    let members = record.members.iter().map(|it| {
        format!("    /// `{}`\n    pub {}: {},\n", it.note, it.identifier, type_name(plan, it.kind))
    });
    let members: String = members.collect();
    format!("\n#[derive(Clone, Debug)]\npub struct {} {{\n{members}}}\n", record.identifier)
}

/// What lets parity16 read and write a record. A struct of the target can also be passed.
fn glue(record: &Record, is_passed: bool) -> String {
    let name = &record.identifier;
    let each = |line: &dyn Fn(&Member) -> String| -> String {
        record.members.iter().map(|it| format!("            {}\n", line(it))).collect()
    };
    let zeros = each(&|it| format!("{}: {},", it.identifier, zero(it.kind)));
    let shown = each(&|it| show(it.kind, it.name, &format!("&mut self.{}", it.identifier)) + ";");
    let mut text = format!(
        "\n    impl Default for {name} {{\n        fn default() -> Self {{ Self {{\n{zeros}        }} }}\n    }}\n\n    \
         impl Shown for {name} {{\n        fn show(&mut self, fields: &mut Fields<'_>) {{\n{shown}        }}\n    }}\n"
    );
    if is_passed {
        let taken = each(&|it| format!("{}: AnswerValue::take(values)?,", it.identifier));
        let given = each(&|it| format!("Value::from(it.{}),", it.identifier));
        text += &format!(
            "\n    impl AnswerValue for {name} {{\n        \
             fn take(values: &mut &[&Value]) -> Option<Self> {{ Some(Self {{\n{taken}        }}) }}\n    }}\n\n    \
             impl From<{name}> for Value {{\n        \
             fn from(it: {name}) -> Self {{ Self::from([\n{given}        ]) }}\n    }}\n"
        );
    }
    text
}

fn drawing(plan: &Plan) -> Option<String> {
    let (seed, generator) = plan.generator()?;
    let (seed, formula) = (&seed.identifier, plan.runtime.random_formula.unwrap_or_default());
    let (name, example) =
        if generator == Generator::Pascal { ("Random", "below(6)") } else { ("Rand", "rand()") };
    let made = match generator {
        Generator::Pascal => format!("with_formula(seed, borland::RandomFormula::{formula:?})"),
        Generator::MicrosoftC => "microsoft(seed)".into(),
        Generator::BorlandC => "borland(seed)".into(),
        Generator::StandardC => return None,
    };
    Some(format!(
        "\n#[rustfmt::skip]\nimpl State {{\n    \
         /// Draws from the program's generator, and advances `{seed}`: `state.draw(|it| it.{example})`.\n    \
         pub fn draw<T>(&mut self, draw: impl FnOnce(&mut borland::{name}) -> T) -> T {{\n        \
         let seed = self.{seed} as u32;\n        \
         let mut generator = borland::{name}::{made};\n        \
         let drawn = draw(&mut generator);\n        \
         self.{seed} = generator.seed as _;\n        drawn\n    }}\n}}\n"
    ))
}

fn state(plan: &Plan) -> String {
    let dialect = if plan.runtime.dialect == Some(RealDialect::Tpw) { "Tpw" } else { "Bp7" };
    let mut text = format!("// {GENERATED}\n")
        + &include_str!("templates/rust_state.txt").replace("{dialect}", dialect);
    let events = plan.events().map(|(name, arguments)| {
        format!("The event {name}({arguments}): call.event(\"{name}\", [value.into(), ...])")
    });
    let answers = plan.answers().map(|(name, kinds)| {
        let kinds = tuple(kinds.iter().map(|it| type_name(plan, it)));
        format!("The answer {name}: call.answer::<{kinds}>(\"{name}\")?")
    });
    let outside: Vec<_> = events.chain(answers).collect();
    if !outside.is_empty() {
        text += &format!("\n{}", commented("//", &outside));
    }
    text.extend(std::iter::once(&plan.state).chain(&plan.records).map(|it| declaration(plan, it)));
    text.extend(drawing(plan));
    text += include_str!("templates/rust_glue.txt");
    text += &glue(&plan.state, false);
    text.extend(plan.records.iter().map(|it| glue(it, true)));
    text + "}\n"
}
