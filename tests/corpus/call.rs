//! `parity16 call` on programs that we did not write.

use assert_cmd::cargo::cargo_bin_cmd;
use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::trial;

pub fn trials() -> Vec<Trial> {
    vec![trial("call::the_shuffle_deals_what_it_does_under_wine", |folder| {
        let arguments = "call estwhi16.exe 1000:3685 --arg far=0 --set u32@dgroup:11ea=2654448106 \
                         --get u16[6]@dgroup:12ca --get u32@dgroup:11ea";
        let mut command = cargo_bin_cmd!("parity16");
        let done = command.current_dir(folder).args(arguments.split(' ')).assert().success();
        let report: Value = serde_json::from_slice(&done.get_output().stdout)?;
        assert_eq!(report["values"], json!([[26, 15, 14, 9, 27, 2], 1_982_174_618]));
        Ok(())
    })]
}
