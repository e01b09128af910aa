//! The names that Borland C++ gives to the linker, such as `@TBall@Move$qi`.

/// The name as the source has it, without its parameters. Operators and templates have none here.
pub(super) fn demangled(name: &str) -> Option<String> {
    let name = name.strip_prefix('@')?;
    let (path, rest) = name.split_once('$').unwrap_or((name, ""));
    let mut parts: Vec<_> = path.split('@').map(str::to_owned).collect();
    if let [.., class, last] = &mut parts[..]
        && last.is_empty()
    {
        *last = match rest.split('$').next()? {
            "bctr" => class.clone(),
            "bdtr" => format!("~{class}"),
            _ => return None,
        };
    }
    let is_letter = |it: char| it.is_ascii_alphanumeric() || it == '_' || it == '~';
    parts.iter().all(|it| !it.is_empty() && it.chars().all(is_letter)).then(|| parts.join("::"))
}
