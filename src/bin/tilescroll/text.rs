//! Text on its way to the terminal: made safe, fitted into so many columns, and counted.

// The library fits labels and text objects by the same rules. It does not export them, so both crates compile
// `src/text.rs`.
#[path = "../../text.rs"]
mod fitting;

pub(crate) use self::fitting::{columns, is_unsafe, printable, screen_line, shortened, wrap};

/// A count with its noun in the singular or the plural, such as "1 tile" or "2 tiles".
pub(crate) fn counted(count: usize, singular: &str) -> String {
    let ending = match count {
        1 => "",
        _ if singular.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{count} {singular}{ending}")
}
