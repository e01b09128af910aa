//! Cases as a CSV script. No cell needs quoting.

use std::fmt;

use crate::case::Case;

pub struct Script {
    pub name: String,
    pub cases: Vec<Case>,
}

impl fmt::Display for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut columns = Vec::new();
        for (column, _) in self.cases.iter().flat_map(Case::cells) {
            if !columns.contains(&column) {
                columns.push(column);
            }
        }
        writeln!(f, "case,step,entry,{}", columns.join(","))?;

        let no_values = ",".repeat(columns.len());
        for case in &self.cases {
            let cells = case.cells();
            write!(f, "{},0,", case.name)?;
            for column in &columns {
                let cell = cells.iter().find(|(name, _)| name == column);
                write!(f, ",{}", cell.map_or("", |(_, value)| value))?;
            }
            writeln!(f)?;
            for step in 1..=case.substeps {
                writeln!(f, "{},{step},substep {}{no_values}", case.name, case.slot as i16)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::Slot;

    #[test]
    fn a_case_leaves_the_columns_of_others_empty() {
        let first = Case { tilted: true, substeps: 1, ..Case::new("a", (1, 2), (3, -4)) };
        let second = Case { slot: Slot::Two, substeps: 1, ..Case::new("b", (5, 6), (7, 8)) };
        let text = Script { name: String::new(), cases: vec![first, second] }.to_string();
        let lines: Vec<_> = text.lines().collect();
        assert!(lines[0].starts_with("case,step,entry,ball[0].x,"));
        assert!(lines[0].contains(",ball[0].in_play,rand_seed,tilted,ball[1].x,"));
        assert_eq!(
            lines[1..],
            [
                "a,0,,1,2,3,-4,0,1,1,1,,,,,,",
                "a,1,substep 1,,,,,,,,,,,,,,",
                "b,0,,,,,,,,1,,5,6,7,8,0,1",
                "b,1,substep 2,,,,,,,,,,,,,,",
            ]
        );
    }
}
