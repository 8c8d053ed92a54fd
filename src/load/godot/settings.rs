//! Reads the values of Godot's properties. A file leaves out each that has its default, and Godot ignores one of the
//! wrong type.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;
use tscn::Value;

use super::files::File;
use crate::geometry::{ExactPoint, ExactSize, ExactVector, MapPixel};
use crate::load::limits;
use crate::map::Modulation;

pub(super) type ExactArea = euclid::Box2D<f64, MapPixel>;

/// A value, with the file whose ids it uses.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub file: &'a Rc<File>,
    pub value: &'a Value,
}

impl<'a> Setting<'a> {
    /// A number that is not finite, or is beyond any map, counts as no number.
    pub fn number(self) -> Option<f64> {
        self.value.as_num().and_then(|number| limits::distance(number).ok())
    }

    pub fn flag(self) -> Option<bool> {
        if let Value::Ident(word) = self.value { word.parse().ok() } else { None }
    }

    /// The items of an array, or the arguments of a constructor such as `Vector2`.
    pub fn items(self) -> impl ExactSizeIterator<Item = Self> {
        let items: &[Value] = match self.value {
            Value::Array(items) | Value::TypedArray { items, .. } | Value::Call { args: items, .. } => items,
            _ => &[],
        };
        items.iter().map(move |value| Self { value, ..self })
    }

    pub fn numbers<const COUNT: usize>(self) -> Option<[f64; COUNT]> {
        let numbers: Option<Vec<f64>> =
            (self.items().len() == COUNT).then(|| self.items().map(Self::number).collect())?;
        numbers?.try_into().ok()
    }

    /// The points of a `PackedVector2Array`.
    pub fn points(self) -> Vec<ExactPoint<MapPixel>> {
        let numbers: Vec<f64> = self.items().map(Self::number).collect::<Option<_>>().unwrap_or_default();
        numbers.as_chunks().0.iter().map(|&point| point.into()).collect()
    }
}

/// Anything that has settings by name: a node, a resource, or a dictionary.
pub(super) trait Settings {
    fn get(&self, key: &str) -> Option<Setting<'_>>;

    fn number(&self, key: &str, default: f64) -> f64 {
        self.get(key).and_then(Setting::number).unwrap_or(default)
    }

    fn flag(&self, key: &str, default: bool) -> bool {
        self.get(key).and_then(Setting::flag).unwrap_or(default)
    }

    fn string(&self, key: &str) -> Option<&str> {
        self.get(key)?.value.as_str()
    }

    /// A vector whose default has the same number for x and y.
    fn vector(&self, key: &str, default: f64) -> ExactVector<MapPixel> {
        self.get(key).and_then(Setting::numbers).unwrap_or([default; 2]).into()
    }

    fn rectangle(&self, key: &str) -> ExactArea {
        let [x, y, width, height] = self.get(key).and_then(Setting::numbers).unwrap_or_default();
        ExactArea::from_origin_and_size(ExactPoint::new(x, y), ExactSize::new(width, height))
    }

    fn modulation(&self, key: &str) -> Modulation {
        self.get(key).and_then(Setting::numbers).map_or(Modulation::NONE, Modulation::new)
    }
}

/// The entries of a dictionary.
impl Settings for Setting<'_> {
    fn get(&self, key: &str) -> Option<Setting<'_>> {
        let (Value::Dict(entries) | Value::TypedDict { entries, .. }) = self.value else { return None };
        entries.iter().find(|(own, _)| own.as_str() == Some(key)).map(|(_, value)| Setting { value, ..*self })
    }
}

/// The settings of a resource whose keys start alike, by the rest of their keys.
#[derive(Default)]
pub(super) struct Group<'a>(pub HashMap<&'a str, Setting<'a>>);

impl Settings for Group<'_> {
    fn get(&self, key: &str) -> Option<Setting<'_>> {
        self.0.get(key).copied()
    }
}

impl<'a> Group<'a> {
    pub fn iter(&self) -> impl Iterator<Item = (&'a str, Setting<'a>)> {
        self.0.iter().map(|(&key, &setting)| (key, setting))
    }
}

/// Groups settings such as `3/texture` by the part of the key before the first slash, if `parse` takes that part.
pub(super) fn grouped<'a, K: Ord>(
    settings: impl Iterator<Item = (&'a str, Setting<'a>)>,
    parse: impl Fn(&str) -> Option<K>,
) -> BTreeMap<K, Group<'a>> {
    let mut groups: BTreeMap<K, Group> = BTreeMap::new();
    for (key, setting) in settings {
        let (first, rest) = key.split_once('/').unwrap_or((key, ""));
        if let Some(name) = parse(first) {
            groups.entry(name).or_default().0.insert(rest, setting);
        }
    }
    groups
}
