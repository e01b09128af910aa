//! Hunts on learned targets.

use anyhow::{Result, ensure};
use libtest_mimic::Trial;

use crate::live;
use crate::site::Site;
use crate::tricks::Tricks;

pub fn trials() -> Vec<Trial> {
    vec![
        live::trial("hunts::a_wrong_led_suit_is_found_first_on_a_legal_trick", |_| led_suit()),
        live::trial("hunts::a_square_board_does_not_hide_swapped_sides", |_| square_board()),
    ]
}

fn led_suit() -> Result<()> {
    let site = Site::new("led_suit")?;
    site.learn("trick_winner --symbols $MAP")?;
    Tricks { folder: &site.path(""), others: "" }.check(5000)
}

fn square_board() -> Result<()> {
    let site = Site::new("square_board")?;
    site.learn("find_corner --symbols $MAP")?;
    // The first trace lacks the fields that this adds, and is real play all the same.
    site.learn("trick_winner")?;
    let port = "while read -r word number value; do case $word in
        parity16) echo parity16 1;;
        begin) printf 'has board_width\\nhas board_height\\nhas corner\\nready\\n';;
        set) eval \"v$number=$value\";;
        call) echo set 2 $(($1)); echo done;;
    esac; done";
    site.write("port.sh", port)?;
    let hunt = |sum: &str, status, part| {
        let line = "parity16 hunt --entry find_corner --cases 300 --port";
        site.run(&format!("{line} 'sh port.sh {sum}'"), status, part)
    };
    hunt("v1+100*v0", 0, "no divergence")?;
    let report = hunt("v0+100*v1", 1, "from 8 to 7 (-1)")?;
    ensure!(report.contains("the nearest real state is at"), "{report}");
    Ok(())
}
