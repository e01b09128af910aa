//! Cases as a CSV script. No cell needs quoting.

use std::fmt;

use crate::Case;

pub struct Script {
    pub name: String,
    pub cases: Vec<Case>,
}

impl fmt::Display for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut columns = Vec::new();
        for (column, _) in self.cases.iter().flat_map(|case| &case.settings) {
            if !columns.contains(&column.as_str()) {
                columns.push(column.as_str());
            }
        }
        writeln!(f, "case,step,entry,{}", columns.join(","))?;

        let no_values = ",".repeat(columns.len());
        for case in &self.cases {
            write!(f, "{},0,", case.name)?;
            for column in &columns {
                let setting = case.settings.iter().find(|(name, _)| name == column);
                write!(f, ",{}", setting.map_or("", |(_, value)| value))?;
            }
            writeln!(f)?;
            for (step, call) in (1..).zip(case.calls()) {
                writeln!(f, "{},{step},{call}{no_values}", case.name)?;
            }
        }
        Ok(())
    }
}
