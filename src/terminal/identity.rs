//! What a terminal is known to draw, by the name and version that it gives. No query reveals these things.

/// These draw sextants themselves, whatever the font.
const WITH_SEXTANTS: [&str; 6] = ["kitty(", "ghostty", "foot(", "wezterm", "konsole", "vte("];

/// An answer to XTVERSION, such as `kitty(0.41.1)` or `tmux 3.6a`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Identity(String);

impl Identity {
    pub fn new(answer: &str) -> Self {
        Self(answer.to_lowercase())
    }

    /// `name` is in lower case.
    pub fn is(&self, name: &str) -> bool {
        self.0.starts_with(name)
    }

    pub fn is_at_least(&self, name: &str, version: &[u32]) -> bool {
        let Some(own) = self.0.strip_prefix(name) else { return false };
        // tmux calls a version that is not out yet `next-3.7`. OpenBSD's gives the system's version instead.
        let parts = own.trim_start_matches("next-").split(|character: char| !character.is_ascii_digit());
        let numbers: Vec<u32> = parts.map_while(|part| part.parse().ok()).collect();
        numbers[..] >= *version
    }

    /// Konsole and WezTerm take the pictures too, but draw boxes for the placeholders.
    pub fn draws_placeholders(&self) -> bool {
        self.is_at_least("kitty(", &[0, 28]) || self.is("ghostty")
    }

    pub fn draws_sextants(&self) -> bool {
        WITH_SEXTANTS.iter().any(|name| self.is(name))
    }
}
