//! What a target may leave unsaid about an import, because the catalog knows it.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};

use super::schema::{self, Text};
use super::source::Source;
use super::{Output, Parameter, Signature, Target};
use crate::image::catalog::{self, Kind, Prototype};
use crate::image::ne::NeFile;
use crate::machine::{Convention, Import};
use crate::support::text::suggestion;

/// The `result` of a function whose callers ignore what it returns.
pub(super) const UNUSED: &str = "unused";

/// The text may be as long as a segment allows, so that none is compared only in part.
const TEXT: &str = "cstring[65535]";

impl Target {
    /// The imports of the program and of its listed libraries.
    pub fn all_imports(&self) -> Result<BTreeSet<Import>> {
        if let Some(imports) = &self.program.outlined_imports {
            return Ok(imports.iter().cloned().collect());
        }
        let mut imports = BTreeSet::from_iter(self.program.file.imports());
        for library in &self.libraries {
            imports.extend(NeFile::open(library)?.imports());
        }
        Ok(imports)
    }

    /// Finds `SetTimer`, `USER.SetTimer` or `USER.10` among the program's imports.
    pub(super) fn import_named(&self, name: &str) -> Result<Import> {
        let spellings = |import: &Import| {
            let bare = catalog::name(import).map(str::to_owned);
            let number = catalog::find(import).map(|it| format!("{}.{}", it.module, it.ordinal));
            [Some(import.to_string()), Some(catalog::display(import)), bare, number]
                .into_iter()
                .flatten()
        };
        let imports = self.all_imports()?;
        let is_meant = |it: &&Import| spellings(it).any(|known| known.eq_ignore_ascii_case(name));
        match imports.iter().filter(is_meant).collect::<Vec<_>>()[..] {
            [import] => {
                let is_constant = catalog::find(import).is_some_and(|it| it.is_constant);
                ensure!(!is_constant, "`{name}` is a constant, not a function");
                Ok(import.clone())
            }
            [] => {
                let known: Vec<_> = imports.iter().flat_map(spellings).collect();
                let hint = suggestion(name, known.iter().map(String::as_str));
                bail!("the program does not import `{name}`{hint}")
            }
            [first, second, ..] => {
                bail!("`{name}` is ambiguous: write \"{first}\" or \"{second}\"")
            }
        }
    }

    /// Checks the parts of `signature` that the target states, and fills in the others.
    pub(super) fn complete_signature(
        &self,
        source: &Source,
        (name, declared): (&Text, &schema::Intercept),
        known: &Prototype,
        signature: &mut Signature,
    ) -> Result<()> {
        signature.convention = known.convention;
        source.at(name, |name| {
            let agrees = declared.convention.is_none_or(|stated| stated == known.convention);
            ensure!(agrees, "`{name}` has the other convention; leave `convention` out");
            if declared.args.is_some() {
                return check_arguments(name, known, signature.stack_size());
            }
            let texts = default_arguments(known, declared.event.is_some())
                .with_context(|| format!("`{name}` needs `args` to be an event"))?;
            for (text, position) in texts.iter().zip(1..) {
                let parameter = Parameter::parse(text, position, &self.structs, &self.program)?;
                signature.parameters.push(parameter);
            }
            Ok(())
        })?;
        match (&declared.result, known.result) {
            (Some(result), _) => source.at(result, |text| check_result(text, known, signature))?,
            (None, Some(kind)) => {
                signature.outputs.push(Output::parse(kind.type_name(), &self.structs)?);
            }
            (None, None) => {}
        }
        Ok(())
    }
}

fn default_arguments(known: &Prototype, is_event: bool) -> Result<Vec<String>> {
    if is_event {
        ensure!(known.convention == Convention::Pascal, "the number of its arguments varies");
        if let Some(index) = known.args.iter().position(|&kind| kind == Kind::Far) {
            bail!(
                "argument {} of ({}) is a pointer: say what it points to, as in \
                 \"const rect: i16[4]\", or leave it out of the event with \"_rect: far\"",
                index + 1,
                type_names(known)
            );
        }
    }
    let text = |kind: &Kind| match kind {
        Kind::Text => format!("const {TEXT}"),
        other => other.type_name().to_owned(),
    };
    Ok(known.args.iter().map(text).collect())
}

fn check_arguments(name: &str, known: &Prototype, stated: usize) -> Result<()> {
    let size = known.stack_size();
    ensure!(
        stated == size || (stated > size && known.convention == Convention::C),
        "`args` has {stated} bytes, but `{name}` takes {size}: ({})",
        type_names(known)
    );
    Ok(())
}

/// A result that is too narrow would leave the rest of DX:AX to chance. One that names its
/// registers is taken as it is.
fn check_result(text: &str, known: &Prototype, signature: &Signature) -> Result<()> {
    let stated: usize = signature.outputs.iter().map(|output| output.kind.size()).sum();
    ensure!(
        text == UNUSED || text.contains('@') || stated == known.result.map_or(0, Kind::size),
        "it returns {}, not `{text}`; to insist, name the registers, as in \"u16@ax\"",
        known.result.map_or("nothing", Kind::type_name)
    );
    Ok(())
}

fn type_names(known: &Prototype) -> String {
    known.args.iter().map(|kind| kind.type_name()).collect::<Vec<_>>().join(", ")
}
