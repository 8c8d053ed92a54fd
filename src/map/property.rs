//! The custom names and values that editors let people put on maps, layers, objects and tiles.

use super::Rgb;
use crate::debug::short_debug;
use crate::geometry::TilePos;

/// Properties are kept in the file's order.
pub(crate) type Properties = Vec<Property>;

/// A Tiled property or an LDtk field.
///
/// ```
/// let map = tilescroll::Map::open("maps/glade/glade.tmx")?;
/// let speed = map.object("Fox").unwrap().property("speed").unwrap();
/// assert_eq!((speed.as_int(), speed.as_float(), speed.as_bool()), (Some(12), Some(12.0), None));
/// # anyhow::Ok(())
/// ```
#[derive(Clone)]
pub struct Property {
    /// The members of a Tiled class are named as in `door.locked`.
    pub name: String,
    /// The value as text, whatever its type.
    pub text: String,
    pub(crate) kind: PropertyKind,
    /// The editor's name for the type. Tiled's JSON gives none for the members of a class.
    pub(crate) type_name: Option<Box<str>>,
    /// The name of the Tiled class that the property is a member of.
    pub(crate) member_of: Option<Box<str>>,
}

short_debug!(Property, |it| { name: it.name, value: it.value() });

/// The type that the file gives a property.
#[derive(Clone, Debug)]
pub(crate) enum PropertyKind {
    Text,
    Bool,
    Int,
    Float,
    Color,
    File,
    Object,
    Tile,
    Unset,
    List(Vec<Property>),
}

/// A property's value, in the type that the file gives it.
///
/// ```
/// use tilescroll::map::Value;
///
/// let map = tilescroll::Map::open("maps/glade/glade.tmx")?;
/// assert_eq!(map.own_property("dark").unwrap().value(), Value::Bool(true));
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// A string or an enum, or a value that does not parse as its type.
    Text(&'a str),
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A number that may have a fraction.
    Float(f64),
    /// A colour, and its opacity.
    Color(Rgb, u8),
    /// A path, as the file spells it.
    File(&'a str),
    /// The id of an object.
    Object(&'a str),
    /// A tile of the same level.
    Tile(TilePos),
    /// No value has been chosen.
    Unset,
    /// A list, whose items have no names.
    List(&'a [Property]),
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text)
    }
}

impl From<bool> for Value<'_> {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<i32> for Value<'_> {
    fn from(number: i32) -> Self {
        Self::Int(number.into())
    }
}

impl From<i64> for Value<'_> {
    fn from(number: i64) -> Self {
        Self::Int(number)
    }
}

impl From<f64> for Value<'_> {
    fn from(number: f64) -> Self {
        Self::Float(number)
    }
}

impl Property {
    pub(crate) fn new(name: &str, text: impl Into<String>, kind: PropertyKind) -> Self {
        Self { name: name.to_owned(), text: text.into(), kind, type_name: None, member_of: None }
    }

    pub(crate) fn with_type(self, type_name: Option<&str>) -> Self {
        Self { type_name: type_name.map(Into::into), ..self }
    }

    pub(crate) fn of_text(name: &str, text: impl Into<String>) -> Self {
        Self::new(name, text, PropertyKind::Text)
    }

    pub(crate) fn of_value(name: &str, value: Value) -> Self {
        let (text, kind) = match value {
            Value::Text(text) => (text.to_owned(), PropertyKind::Text),
            Value::Bool(flag) => (flag.to_string(), PropertyKind::Bool),
            Value::Int(number) => (number.to_string(), PropertyKind::Int),
            Value::Float(number) => (number.to_string(), PropertyKind::Float),
            Value::Color(Rgb(r, g, b), alpha) => (format!("#{alpha:02x}{r:02x}{g:02x}{b:02x}"), PropertyKind::Color),
            Value::File(path) => (path.to_owned(), PropertyKind::File),
            Value::Object(id) => (id.to_owned(), PropertyKind::Object),
            Value::Tile(at) => (at.to_string(), PropertyKind::Tile),
            Value::Unset => (String::new(), PropertyKind::Unset),
            Value::List(items) => return Self::of_list(name, items.to_vec()),
        };
        Self::new(name, text, kind)
    }

    pub(crate) fn of_list(name: &str, items: Vec<Self>) -> Self {
        let texts: Vec<&str> = items.iter().map(|item| item.text.as_str()).collect();
        Self::new(name, format!("[{}]", texts.join(", ")), PropertyKind::List(items))
    }

    /// The value in its own type.
    pub fn value(&self) -> Value<'_> {
        let text = self.text.as_str();
        let typed = match &self.kind {
            PropertyKind::Text => None,
            PropertyKind::Bool => text.parse().ok().map(Value::Bool),
            PropertyKind::Int => text.parse().ok().map(Value::Int),
            PropertyKind::Float => text.parse().ok().map(Value::Float),
            PropertyKind::Color => Rgb::from_argb(text).map(|(color, alpha)| Value::Color(color, alpha)),
            PropertyKind::File => Some(Value::File(text)),
            PropertyKind::Object => Some(Value::Object(text)),
            PropertyKind::Tile => text.parse().ok().map(Value::Tile),
            PropertyKind::Unset => Some(Value::Unset),
            PropertyKind::List(items) => Some(Value::List(items)),
        };
        typed.unwrap_or(Value::Text(text))
    }

    /// Returns the value if it is `true` or `false`, or text that says so.
    pub fn as_bool(&self) -> Option<bool> {
        self.text.trim().parse().ok()
    }

    /// Returns the value if it is a whole number. Text counts, and so does a float with no fraction.
    pub fn as_int(&self) -> Option<i64> {
        let is_whole = |number: &f64| number.fract() == 0.0 && number.abs() < i64::MAX as f64;
        self.text.trim().parse().ok().or_else(|| self.as_float().filter(is_whole).map(|number| number as i64))
    }

    /// Returns the value if it is a finite number. Text counts, and so does an int.
    pub fn as_float(&self) -> Option<f64> {
        self.text.trim().parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// The items of a list, or else the property itself.
    pub(crate) fn items(&self) -> &[Self] {
        match &self.kind {
            PropertyKind::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// The names of this property's type and of another's, if both files give one and the two differ.
    pub(crate) fn differing_types<'a>(&'a self, other: &'a Self) -> Option<[&'a str; 2]> {
        let names = [[&self.member_of, &other.member_of], [&self.type_name, &other.type_name]];
        let mut known = names.into_iter().filter_map(|[ours, theirs]| Some([ours.as_deref()?, theirs.as_deref()?]));
        known.find(|[ours, theirs]| ours != theirs).or_else(|| match (&self.kind, &other.kind) {
            (PropertyKind::List(ours), PropertyKind::List(theirs)) if ours.len() == theirs.len() => {
                ours.iter().zip(theirs).find_map(|(ours, theirs)| ours.differing_types(theirs))
            }
            _ => None,
        })
    }

    fn is_number(&self) -> bool {
        matches!(self.kind, PropertyKind::Int | PropertyKind::Float)
    }
}

/// Formats spell numbers differently, so `1.0` equals `1`. The names of the types do not count.
impl PartialEq for Property {
    fn eq(&self, other: &Self) -> bool {
        let Self { name, text, kind, type_name: _, member_of: _ } = self;
        let number = |property: &Self| property.text.parse::<f64>().ok();
        let has_same_value = match (kind, &other.kind) {
            (PropertyKind::List(ours), PropertyKind::List(theirs)) => ours == theirs,
            (PropertyKind::Int, PropertyKind::Int) => *text == other.text,
            _ if *text == other.text => true,
            _ => (self.is_number() || other.is_number()) && number(self).is_some() && number(self) == number(other),
        };
        *name == other.name && has_same_value
    }
}

impl std::fmt::Display for Property {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} = {}", self.name, self.text)
    }
}

/// Returns the first property that has this name.
pub(crate) fn find_property<'a>(properties: &'a [Property], name: &str) -> Option<&'a Property> {
    properties.iter().find(|property| property.name == name)
}
