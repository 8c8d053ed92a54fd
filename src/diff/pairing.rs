//! Finds which item of an old list is which item of a new one.

use std::collections::VecDeque;
use std::hash::Hash;

use foldhash::HashMap;

/// An item in one list, or in both.
#[derive(Clone, Copy)]
pub(super) enum Pair<T> {
    Removed(T),
    Added(T),
    /// Both lists have the item. The old version comes first.
    Both(T, T),
}

impl<T: Copy> Pair<T> {
    pub fn of(before: Option<T>, after: Option<T>) -> Option<Self> {
        match (before, after) {
            (Some(old), Some(new)) => Some(Self::Both(old, new)),
            (old, new) => old.map(Self::Removed).or(new.map(Self::Added)),
        }
    }

    pub fn before(self) -> Option<T> {
        if let Self::Removed(old) | Self::Both(old, _) = self { Some(old) } else { None }
    }

    pub fn after(self) -> Option<T> {
        if let Self::Added(new) | Self::Both(_, new) = self { Some(new) } else { None }
    }

    /// Returns the new version of the item, or the old one if it was removed.
    pub fn latest(self) -> T {
        let (Self::Removed(item) | Self::Added(item) | Self::Both(_, item)) = self;
        item
    }
}

/// Pairs items by one key after another. Each key gets only those that the keys before it have left.
pub(super) struct Pairing<'a, T> {
    old: &'a [T],
    new: &'a [T],
    is_old_paired: Vec<bool>,
    /// This holds the index of each new item's partner in the old list.
    old_of_new: Vec<Option<usize>>,
}

impl<'a, T> Pairing<'a, T> {
    pub fn new(old: &'a [T], new: &'a [T]) -> Self {
        Self { old, new, is_old_paired: vec![false; old.len()], old_of_new: vec![None; new.len()] }
    }

    /// Pairs items that have the same key, in their order. An item with no key stays unpaired.
    pub fn by<K: Hash + Eq>(self, key: impl Fn(&'a T) -> Option<K>) -> Self {
        self.by_each(&key, &key)
    }

    /// Pairs items as [`Self::by`] does, where each list has its own way to find a key.
    pub fn by_each<K: Hash + Eq>(
        mut self,
        old_key: impl Fn(&'a T) -> Option<K>,
        key: impl Fn(&'a T) -> Option<K>,
    ) -> Self {
        let mut waiting = HashMap::<K, VecDeque<usize>>::default();
        for (index, item) in self.old.iter().enumerate().filter(|(index, _)| !self.is_old_paired[*index]) {
            if let Some(key) = old_key(item) {
                waiting.entry(key).or_default().push_back(index);
            }
        }
        for (item, partner) in self.new.iter().zip(&mut self.old_of_new).filter(|(_, partner)| partner.is_none()) {
            if waiting.is_empty() {
                break;
            }
            *partner = key(item).and_then(|key| waiting.get_mut(&key)?.pop_front());
            if let Some(index) = *partner {
                self.is_old_paired[index] = true;
            }
        }
        self
    }

    /// Lists the new items in their order, and then the removed ones, each with its index in its latest list.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, Pair<&'a T>)> {
        let (old, new) = (self.old, self.new);
        let kept_or_added = new.iter().zip(&self.old_of_new).map(move |(item, partner)| match partner {
            Some(index) => Pair::Both(&old[*index], item),
            None => Pair::Added(item),
        });
        let removed = old.iter().map(Pair::Removed).enumerate().filter(|(index, _)| !self.is_old_paired[*index]);
        kept_or_added.enumerate().chain(removed)
    }

    /// Lists the old and the new index of each item that both lists have, in the new order.
    pub fn indexes(&self) -> impl Iterator<Item = [usize; 2]> {
        self.old_of_new.iter().enumerate().filter_map(|(new, old)| Some([(*old)?, new]))
    }

    /// Whether the items that are in both lists are in the same order there.
    pub fn keeps_order(&self) -> bool {
        self.old_of_new.iter().flatten().is_sorted()
    }
}
