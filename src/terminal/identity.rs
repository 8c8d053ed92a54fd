//! Holds what a terminal says of itself, by which the table of known terminals recognises it.

/// A terminal's answers to XTVERSION, DA1 and DA2. Each is empty if the terminal has not given it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Identity {
    /// The name and version, such as `kitty(0.41.1)` or `tmux 3.6a`.
    pub name: String,
    /// The primary device attributes: a level, and then features.
    pub primary: Vec<i64>,
    /// The secondary device attributes: a family, a version and one more number.
    pub secondary: Vec<i64>,
}

impl Identity {
    /// Whether the name starts with `prefix`, in any letter case.
    pub fn is(&self, prefix: &str) -> bool {
        self.name.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    }

    pub fn is_at_least(&self, prefix: &str, version: &[u32]) -> bool {
        let Some(own) = self.name.get(prefix.len()..).filter(|_| self.is(prefix)) else { return false };
        // tmux calls a version that is not out yet `next-3.7`. OpenBSD's gives the system's version instead.
        let parts = own.trim_start_matches("next-").split(|character: char| !character.is_ascii_digit());
        let numbers: Vec<u32> = parts.map_while(|part| part.parse().ok()).collect();
        numbers[..] >= *version
    }

    /// Returns the secondary attributes, if the terminal gives no name. Terminals borrow each other's attributes, so
    /// one that gives a name is known by that alone.
    pub fn unnamed(&self) -> Option<&[i64]> {
        self.name.is_empty().then_some(&self.secondary)
    }

    /// Whether the primary attributes list feature 4, sixel graphics.
    pub fn offers_sixels(&self) -> bool {
        self.features().contains(&4)
    }

    /// Whether the primary attributes list feature 28, rectangular editing, and 21, horizontal scrolling. 28 alone is
    /// not enough: xterm as a VT340 lists it, and ignores DECCRA.
    pub fn offers_copy(&self) -> bool {
        self.features().contains(&21) && self.features().contains(&28)
    }

    fn features(&self) -> &[i64] {
        self.primary.get(1..).unwrap_or_default()
    }
}
