//! The picture of the table that `parity16 inspect --html` draws paths over.

use pinball::{Kind, Pixels, Record, TABLE, Table};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../golden/table.svg");

fn shape(record: &Record) -> Option<String> {
    let (Pixels { x, y }, Pixels { x: dx, y: dy }) = (record.origin, record.extent);
    let circle = format!(r#"circle cx="{x}" cy="{y}" r="{}""#, record.size);
    let shape = match record.kind {
        Kind::Line => format!(r#"path d="M{x} {y}l{dx} {dy}""#),
        Kind::Circle => format!(r##"{circle} fill="#8892a033""##),
        Kind::Hole => format!(r##"{circle} fill="#8892a088""##),
        Kind::Trigger => format!(r#"{circle} stroke-dasharray="1 2" stroke-width=".6""#),
        Kind::Magnet => {
            format!(r##"path d="M{x} {y}h{dx}v{dy}H{x}z" fill="#8892a022" stroke="none""##)
        }
        Kind::Ball => return None,
    };
    let opacity = if record.starts_active { "" } else { r#" opacity=".35""# };
    Some(format!("<{shape}{opacity}/>\n"))
}

/// Grey on nothing, so that it suits a light page and a dark one.
fn picture() -> String {
    let (width, height) = (Table::WIDTH, Table::HEIGHT);
    let shapes: String = TABLE.iter().filter_map(|(_, record)| shape(record)).collect();
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" fill="none" stroke="#8892a0" stroke-linecap="round">
<rect width="{width}" height="{height}" rx="6" fill="#8892a010" stroke="none"/>
{shapes}</svg>
"##
    )
}

#[test]
fn the_backdrop_shows_the_table_as_it_is() {
    if std::env::var_os("REDRAW_TABLE").is_some() {
        std::fs::write(FILE, picture()).unwrap();
    }
    let is_current = std::fs::read_to_string(FILE).unwrap() == picture();
    assert!(is_current, "golden/table.svg is out of date: run this test with REDRAW_TABLE=1");
}
