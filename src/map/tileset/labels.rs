//! The editor's names for the tiles of a tileset, where it does not number them.

use foldhash::HashMap;

/// A tile's id follows from its place among the others, and changes as tiles are added. Its label stays.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Labels {
    by_id: Vec<String>,
    ids: HashMap<String, u32>,
}

impl Labels {
    /// Returns the id that has a label. A new label gets the next id.
    pub fn add(&mut self, label: String) -> u32 {
        *self.ids.entry(label).or_insert_with_key(|label| {
            self.by_id.push(label.clone());
            self.by_id.len() as u32 - 1
        })
    }

    pub fn of(&self, id: u32) -> Option<&str> {
        self.by_id.get(id as usize).map(String::as_str)
    }

    pub fn id_of(&self, label: &str) -> Option<u32> {
        self.ids.get(label).copied()
    }

    pub fn count(&self) -> usize {
        self.by_id.len()
    }
}
