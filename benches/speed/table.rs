//! The results as a Markdown table, printed row by row.

pub struct Table(());

#[derive(Clone, Copy)]
pub enum Bound {
    AtLeast(f64),
    AtMost(f64),
}

impl Table {
    pub fn start() -> Self {
        let cpuinfo = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let model =
            cpuinfo.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        println!("{}, {cores} cores\n", model.map_or("An unknown processor", |it| it.1));
        println!("| What | Takes | Against | Takes | Ratio | Required | Result |");
        println!("|---|--:|---|--:|--:|---|---|");
        Self(())
    }

    /// Each side is a name and what it takes. `meaning` goes after the ratio: "as fast".
    pub fn ratio(&mut self, sides: [(&str, String); 2], ratio: f64, meaning: &str, bound: Bound) {
        let (required, is_met) = match bound {
            Bound::AtLeast(least) => (format!("at least {least}x"), ratio >= least),
            Bound::AtMost(most) => (format!("at most {most}x"), ratio <= most),
        };
        self.row(sides, &format!("{ratio:.2}x {meaning}"), &required, is_met);
    }

    pub fn row(&mut self, sides: [(&str, String); 2], ratio: &str, required: &str, is_met: bool) {
        let [(what, ours), (against, theirs)] = sides;
        let result = if is_met { "met" } else { "**missed**" };
        println!("| {what} | {ours} | {against} | {theirs} | {ratio} | {required} | {result} |");
    }

    pub fn skipped(&mut self, what: &str, against: &str, why: &str) {
        println!("| {what} | | {against} | | | | skipped: {why} |");
    }
}

pub fn duration(seconds: f64) -> String {
    if seconds < 0.01 { format!("{:.1} µs", seconds * 1e6) } else { format!("{seconds:.2} s") }
}
