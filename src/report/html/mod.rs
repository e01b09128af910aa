//! One page that holds a timeline and all that is needed to step through it.

mod overview;

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use sha2::{Digest, Sha256};

use self::overview::Overview;
use super::shell::InspectCommand;
use crate::analysis::explain::timeline::Timeline;
use crate::compare::{Mode, Verdict};
use crate::spec::{Backdrop, Target};

const MAX_BACKDROP_BYTES: usize = 16 << 20;

const BODY: &str = include_str!("page/body.html");
const STYLE: &str = concat!(
    include_str!("vendor/uplot/uPlot.min.css"),
    include_str!("page/style.css"),
    include_str!("page/layout.css")
);
const UPLOT: &str = concat!(
    "/*\n",
    include_str!("vendor/uplot/LICENSE"),
    "*/\n",
    include_str!("vendor/uplot/uPlot.iife.min.js")
);

/// Each comes after those that it imports, because they are joined into one module.
const MODULES: [&str; 15] = [
    include_str!("page/dom.js"),
    include_str!("page/timeline.js"),
    include_str!("page/marks.js"),
    include_str!("page/view.js"),
    include_str!("page/link.js"),
    include_str!("page/axis.js"),
    include_str!("page/pointer.js"),
    include_str!("page/plots.js"),
    include_str!("page/scene.js"),
    include_str!("page/values.js"),
    include_str!("page/verdict.js"),
    include_str!("page/keys.js"),
    include_str!("page/controls.js"),
    include_str!("page/tabs.js"),
    include_str!("page/main.js"),
];

pub struct Page<'a> {
    pub target: &'a Target,
    pub verdict: &'a Verdict,
    pub mode: Mode,
    pub timeline: &'a Timeline,
    /// The explanation of each explained row, as plain text.
    pub explanations: &'a BTreeMap<usize, String>,
    pub opening_row: Option<usize>,
}

impl Page<'_> {
    pub fn write(&self, out: &mut dyn Write) -> Result<()> {
        let (data, script) = (self.data()?, script());
        let policy = format!(
            "default-src 'none'; script-src {} {}; style-src {}; img-src data:; \
             base-uri 'none'; form-action 'none'",
            allowance(UPLOT),
            allowance(&script),
            allowance(STYLE),
        );
        write!(
            out,
            r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>parity16</title>
<link rel="icon" href="data:,">
<style>{STYLE}</style>
</head>
<body>
{BODY}<script type="application/json" id="data">{data}</script>
<script>{UPLOT}</script>
<script type="module">{script}</script>
</body>
</html>
"#
        )?;
        Ok(())
    }

    /// All that comes from users' files is in here, with no `<` to end its element.
    fn data(&self) -> Result<String> {
        let (scene, fields) = (&self.target.scene, self.target.layout.fields());
        let fields: Vec<_> = fields
            .iter()
            .map(|field| json!({ "name": field.name, "isNumber": field.scalar.is_number() }))
            .collect();
        let trace = self.verdict.traces.first().context("there is no trace")?;
        let cases = self.timeline.cases.iter();
        let case_options: Vec<_> = cases.map(|it| InspectCommand::case_option(&it.name)).collect();
        let about = json!({
            "trace": trace.trace,
            "engine": trace.checks.last().map(|it| &it.against),
            "overview": Overview::new(self.verdict, trace, self.timeline),
            "command": InspectCommand::new(&self.verdict.inspect_with, &trace.trace),
            "caseOptions": case_options,
            "isFreeRun": self.mode != Mode::Resuming,
            "fields": fields,
            "points": scene.points,
            "view": scene.view,
            "backdrop": scene.backdrop.as_ref().map(data_url).transpose()?,
            "openingRow": self.opening_row,
            "plot": scene.plot,
            "explanations": self.explanations,
        });
        Ok(serde_json::to_string(&(about, self.timeline))?.replace('<', "\\u003c"))
    }
}

/// The modules without their imports.
fn script() -> String {
    let mut is_import = false;
    let lines = MODULES.iter().flat_map(|module| module.lines()).filter(|line| {
        let is_left_out = is_import || line.starts_with("import ");
        is_import = is_left_out && !line.ends_with(';');
        !is_left_out
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// The hash that lets exactly this text run. A browser reads CR LF as LF before it hashes.
fn allowance(text: &str) -> String {
    format!("'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(text.replace("\r\n", "\n"))))
}

fn data_url(Backdrop { path, media_type }: &Backdrop) -> Result<String> {
    let bytes = crate::support::limits::read_file(path, MAX_BACKDROP_BYTES)
        .context("cannot read the scene's backdrop")?;
    Ok(format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes)))
}
