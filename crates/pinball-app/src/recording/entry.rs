//! Actions, spelled as calls of the reference program.

use anyhow::{Context, Result, bail};
use pinball::{Action, Input, Key};

/// The 0 of the main row. The reference program ignores it, as the original rules do.
const CRAZY_SCAN_CODE: u16 = 0x0b;
/// The End key, which it ignores too.
const END_SCAN_CODE: u16 = 0x4f;

#[cfg(not(target_arch = "wasm32"))]
pub fn spell(action: Action) -> Result<String> {
    Ok(match action {
        Action::Input(Input::Timer) => "timer".to_owned(),
        Action::Input(Input::Press(key)) => format!("key_down {}", key.scan_code()),
        Action::Input(Input::Release(key)) => format!("key_up {}", key.scan_code()),
        Action::Crazy => format!("key_down {CRAZY_SCAN_CODE}"),
        Action::End => format!("key_down {END_SCAN_CODE}"),
        _ => bail!("{action:?} has no spelling in a recording"),
    })
}

/// `None` for a key that does nothing.
pub(super) fn parse(text: &str) -> Result<Option<Action>> {
    let lower = text.to_lowercase();
    let input = match lower.split_whitespace().collect::<Vec<_>>()[..] {
        ["timer"] => Some(Input::Timer),
        ["key_down", code] => match integer(code)? {
            CRAZY_SCAN_CODE => return Ok(Some(Action::Crazy)),
            END_SCAN_CODE => return Ok(Some(Action::End)),
            code => Key::from_scan_code(code).map(Input::Press),
        },
        ["key_up", code] => Key::from_scan_code(integer(code)?).map(Input::Release),
        _ => bail!(
            "`{}` does not happen in play: expected `timer`, `key_down CODE` or `key_up CODE`",
            text.escape_debug()
        ),
    };
    Ok(input.map(Action::Input))
}

/// Decimal, or hex after `0x` or `$`.
pub(super) fn integer<T: TryFrom<i128>>(text: &str) -> Result<T> {
    let number = match ["0x", "0X", "$"].iter().find_map(|prefix| text.strip_prefix(prefix)) {
        Some(digits) => i128::from_str_radix(digits, 16),
        None => text.parse(),
    };
    number.ok().and_then(|number| number.try_into().ok()).with_context(|| {
        let kind = std::any::type_name::<T>();
        format!("`{}` is not a whole number that fits {kind}", text.escape_debug())
    })
}
