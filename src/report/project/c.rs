//! A project in C. The kit's header keeps its state in statics, so all of it is one translation unit.

use super::plan::{Function, Plan, Record};
use super::{File, GENERATED, Surroundings, commented, makefile, readme};
use crate::spec::{Generator, Scalar, Type};

pub(super) fn files(plan: &Plan, around: &Surroundings) -> Vec<File> {
    let entries = plan.functions.iter().map(|it| File::of_entry(plan, it, entry(plan, it)));
    let files = [
        File::generated("state.h", state(plan)),
        File::generated("main.c", main(plan)),
        makefile(include_str!("templates/c_makefile.txt"), around),
        readme(plan, around, include_str!("templates/c_readme.txt")),
    ];
    entries.chain(files).collect()
}

/// The prefix keeps an entry from meeting a function of the C library, such as `rand`.
fn function_name(function: &Function) -> String {
    format!("port_{}", function.identifier)
}

/// A string's type has a name, since two unnamed structs are never the same type.
fn string_type(scalar: Scalar) -> Option<(String, usize)> {
    let most = match scalar {
        Scalar::PascalString(most) => most.into(),
        Scalar::CString(most) => most.into(),
        _ => return None,
    };
    Some((format!("String{most}_t"), most))
}

fn declaration(plan: &Plan, kind: &Type, name: &str) -> String {
    let word = match kind {
        Type::Array(element, count) => {
            return declaration(plan, element, &format!("{name}[{count}]"));
        }
        Type::Struct(layout) => &plan.record(layout).identifier,
        Type::Scalar(scalar) => match scalar {
            Scalar::I8 => "int8_t",
            Scalar::U8 | Scalar::Bool => "uint8_t",
            Scalar::I16 => "int16_t",
            Scalar::U16 => "uint16_t",
            Scalar::I32 => "int32_t",
            Scalar::U32 => "uint32_t",
            Scalar::Comp => "int64_t",
            Scalar::Real48 => "borland_real",
            Scalar::F32 => "float",
            Scalar::F64 => "double",
            Scalar::F80 => "long double",
            Scalar::Far => "p16_pointer",
            Scalar::Bytes(count) => return format!("uint8_t {name}[{count}]"),
            Scalar::PascalString(_) | Scalar::CString(_) => {
                &string_type(*scalar).unwrap_or_default().0
            }
        },
    };
    format!("{word} {name}")
}

/// C passes an array by its address anyway.
fn is_array(kind: &Type) -> bool {
    matches!(kind, Type::Array(..) | Type::Scalar(Scalar::Bytes(_)))
}

fn prototype(plan: &Plan, function: &Function) -> String {
    let parameter = |kind, name: &str, is_changed: bool| {
        let star = if is_changed && !is_array(kind) { "*" } else { "" };
        format!(", {}", declaration(plan, kind, &format!("{star}{name}")))
    };
    let arguments =
        function.arguments.iter().map(|it| parameter(it.kind, &it.identifier, it.is_var));
    let results = function.returned().map(|it| parameter(it.kind, &it.identifier, true));
    let parameters: String = arguments.chain(results).collect();
    format!("static int {}(State *state{parameters})", function_name(function))
}

fn entry(plan: &Plan, function: &Function) -> String {
    format!(
        "{}#include \"../state.h\"\n\n\
         // Return P16_RETURNED, or the number of a runtime error.\n{} {{\n    return P16_UNKNOWN_ENTRY;\n}}\n",
        commented("//", &function.description()),
        prototype(plan, function)
    )
}

fn state(plan: &Plan) -> String {
    let mut text = format!(
        "// {GENERATED}\n#ifndef STATE_H\n#define STATE_H\n\n\
         #include \"kit/borland-c/include/borland.h\"\n#include \"kit/borland-c/include/parity16_port.h\"\n\n"
    );
    if let Some(compiler) = plan.compiler() {
        text += "// The program's compiler: borland_context c = {COMPILER, 0};\n";
        text += &format!("#define COMPILER BORLAND_{}\n\n", compiler.to_uppercase());
    }
    let strings = plan.scalars().filter_map(string_type).collect::<std::collections::BTreeSet<_>>();
    for (name, most) in &strings {
        text += &format!("typedef P16_STRING({most}) {name};\n\n");
    }
    for record in plan.records.iter().chain([&plan.state]) {
        text += "typedef struct {\n";
        for member in &record.members {
            text += &format!(
                "    {}; // {}\n",
                declaration(plan, member.kind, &member.identifier),
                member.note
            );
        }
        if record.members.is_empty() {
            text += "    char unused; // C has no empty struct.\n";
        }
        text += &format!("}} {};\n\n", record.identifier);
    }
    if let Some((seed, generator)) = plan.generator() {
        let seed = format!("(uint32_t *)&state->{}", seed.identifier);
        let draw = match generator {
            Generator::Pascal => Some(format!("borland_random(&c, {seed}, 6)")),
            Generator::MicrosoftC => Some(format!("borland_rand_microsoft({seed})")),
            Generator::BorlandC => Some(format!("borland_rand_borland({seed})")),
            Generator::StandardC => None,
        };
        text.extend(draw.map(|it| format!("// A random number: {it}\n")));
    }
    for (name, arguments) in plan.events() {
        text += &format!("// The event {name}({arguments}): p16_event(\"{name} ...\", ...);\n");
    }
    for (name, kinds) in plan.answers() {
        let kinds: Vec<_> = kinds.iter().map(ToString::to_string).collect();
        text += &format!(
            "// The answer {name} ({}): p16_ask(\"{name}\"), then p16_answer(0).\n",
            kinds.join(", ")
        );
    }
    for function in &plan.functions {
        text += &format!("{};\n", prototype(plan, function));
    }
    text + "\n#endif\n"
}

/// A value's place in C, and its path as a printf format with the loops' indexes.
struct Shown {
    place: String,
    path: String,
    loops: usize,
    indent: usize,
}

/// Statements that hand each scalar of a value to its macro.
fn show(plan: &Plan, kind: &Type, at: &Shown) -> String {
    let Shown { place, path, loops, indent } = at;
    let margin = "    ".repeat(*indent);
    match kind {
        Type::Scalar(scalar) => {
            let name = match scalar {
                Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::Comp => "SIGNED",
                Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::Bool => "UNSIGNED",
                Scalar::Real48 | Scalar::F32 | Scalar::F64 | Scalar::Bytes(_) => "BYTES",
                Scalar::F80 => "F80",
                Scalar::Far => "POINTER",
                Scalar::PascalString(_) | Scalar::CString(_) => "TEXT",
            };
            let indexes: String = (0..*loops).map(|it| format!(", i{it}_")).collect();
            format!("{margin}P16_{name}({place}, \"{path}\"{indexes});\n")
        }
        Type::Array(element, count) => {
            let index = format!("i{loops}_");
            let (place, path) = (format!("{place}[{index}]"), format!("{path}[%d]"));
            let body =
                show(plan, element, &Shown { place, path, loops: loops + 1, indent: indent + 1 });
            format!(
                "{margin}for (int {index} = 0; {index} < {count}; {index}++) {{\n{body}{margin}}}\n"
            )
        }
        Type::Struct(layout) => show_members(plan, plan.record(layout), at),
    }
}

fn show_members(plan: &Plan, record: &Record, at: &Shown) -> String {
    let dot = if at.path.is_empty() { "" } else { "." };
    let members = record.members.iter().map(|it| {
        let (place, path) =
            (format!("{}.{}", at.place, it.identifier), format!("{}{dot}{}", at.path, it.name));
        show(plan, it.kind, &Shown { place, path, ..*at })
    });
    members.collect()
}

fn call(plan: &Plan, function: &Function) -> String {
    // The suffix keeps a local from hiding a function or a type.
    let local = |name: &str| format!("{name}_value");
    let whole = |name: &str| Shown { place: local(name), path: name.into(), loops: 0, indent: 2 };
    let declare =
        |kind, name| format!("        static {};\n", declaration(plan, kind, &local(name)));
    let pass = |kind, name, is_changed: bool| {
        format!(", {}{}", if is_changed && !is_array(kind) { "&" } else { "" }, local(name))
    };
    let mut text = format!("    if (!strcmp(entry, \"{}\")) {{\n", function.entry.name);
    let mut passed = String::new();
    for (index, it) in function.arguments.iter().enumerate() {
        text += &declare(it.kind, &it.identifier);
        text += &format!(
            "        p16_from_arg({index});\n{}",
            show(plan, it.kind, &whole(&it.identifier))
        );
        passed += &pass(it.kind, &it.identifier, it.is_var);
    }
    for it in function.returned() {
        text += &declare(it.kind, &it.identifier);
        text += &format!("        memset(&{0}, 0, sizeof {0});\n", local(&it.identifier));
        passed += &pass(it.kind, &it.identifier, true);
    }
    text += &format!("        int outcome = {}(&state{passed});\n", function_name(function));
    for it in &function.results {
        text +=
            &format!("        p16_to_result();\n{}", show(plan, it.kind, &whole(&it.identifier)));
    }
    text + "        return outcome;\n    }\n"
}

fn main(plan: &Plan) -> String {
    let includes: String = plan
        .functions
        .iter()
        .map(|it| format!("#include \"{}\"\n", plan.language.entry_file(&it.identifier)))
        .collect();
    let calls: String = plan.functions.iter().map(|it| call(plan, it)).collect();
    let state = Shown { place: "state".into(), path: String::new(), loops: 0, indent: 1 };
    format!(
        "// {GENERATED}\n{includes}\nstatic State state;\n\n\
         static int dispatch(const char *entry) {{\n{calls}    return P16_UNKNOWN_ENTRY;\n}}\n\n\
         int main(void) {{\n{}    return p16_serve(NULL, dispatch);\n}}\n",
        show_members(plan, &plan.state, &state)
    )
}
