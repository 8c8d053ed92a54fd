//! Tiled's XML and JSON are parsed into one kind of tree. JSON is reshaped into the elements that TMX has.

use std::borrow::Cow;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result};

use super::project::Project;
use super::{json, xml};
use crate::error::Place;
use crate::geometry::{ExactPointExt, ExactVector, Point};
use crate::load::limits;
use crate::load::lines::LineCounter;
use crate::load::place::{Locate, excerpt};
use crate::map::{Properties, Property, PropertyKind, Rgb, Rgba};

#[derive(Default)]
pub(super) struct Element {
    pub tag: String,
    /// The element starts at this byte of the text.
    pub offset: usize,
    /// Each name and each value ends with a NUL. One string takes a fifth of the memory of a list of them.
    pub attributes: String,
    pub children: Vec<Element>,
    /// This range of the text is the element's content. Tile data stays there until it is decoded.
    pub content: Range<usize>,
}

impl Element {
    pub fn new(tag: &str, offset: usize) -> Self {
        Self { tag: tag.to_owned(), offset, ..Self::default() }
    }

    pub fn add(&mut self, name: &str, value: &str) {
        for text in [name, value] {
            self.attributes.extend(text.split('\0'));
            self.attributes.push('\0');
        }
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.add(name, value);
        self
    }

    pub fn each_attribute(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut texts = self.attributes.split(['\0']);
        std::iter::from_fn(move || texts.next().zip(texts.next()))
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.each_attribute().find(|(key, _)| *key == name).map(|(_, value)| value)
    }
}

/// Some exporters write every number with a fraction, as in `1.0`.
pub(super) fn whole_number(text: &str) -> Option<u32> {
    let number: f64 = text.trim().parse().ok()?;
    (number.fract() == 0.0 && (0.0..=f64::from(u32::MAX)).contains(&number)).then_some(number as u32)
}

pub(super) struct Document {
    path: PathBuf,
    text: String,
    lines: LineCounter,
    is_json: bool,
    root: Element,
    pub project: Rc<Project>,
}

impl Document {
    pub fn parse(path: &Path, text: String, project: Rc<Project>) -> Result<Self> {
        let root = match text.trim_start().chars().next() {
            Some('<') => xml::parse(path, &text)?,
            Some('{') => json::parse(path, &text)?,
            _ => return Err(Place::file(path).error("not a Tiled file: it does not start as XML or JSON does")),
        };
        let is_json = text.trim_start().starts_with('{');
        Ok(Self { path: path.to_owned(), lines: LineCounter::default(), is_json, text, root, project })
    }

    /// Returns the root if it has this tag, which is `map`, `tileset` or `template`.
    pub fn root(&self, tag: &str) -> Result<Node<'_>> {
        let root = Node { document: self, element: &self.root };
        match root.tag() {
            found if found == tag => Ok(root),
            found @ ("map" | "tileset" | "template") => {
                Err(root.error(format!("this is a Tiled {found}, not a {tag}")))
            }
            _ => Err(root.error(format!("this is not a Tiled {tag}"))),
        }
    }
}

/// An element that knows its file, so that its errors can name the place.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    document: &'a Document,
    element: &'a Element,
}

impl<'a> Node<'a> {
    pub fn path(self) -> &'a Path {
        &self.document.path
    }

    pub fn tag(self) -> &'a str {
        &self.element.tag
    }

    pub fn is_root(self) -> bool {
        std::ptr::eq(self.element, &self.document.root)
    }

    pub fn is_json(self) -> bool {
        self.document.is_json
    }

    /// The content as the file spells it.
    pub fn content(self) -> &'a str {
        &self.document.text[self.element.content.clone()]
    }

    /// The content of an XML element, as text.
    pub fn unescaped(self) -> Cow<'a, str> {
        Self::unescape(self.content())
    }

    /// Returns the content as text in which CRLF is a line feed, as XML requires. Tile data is spared that copy.
    pub fn prose(self) -> String {
        Self::unescape(&self.content().replace("\r\n", "\n")).into_owned()
    }

    fn unescape(content: &str) -> Cow<'_, str> {
        let literal = content.trim().strip_prefix("<![CDATA[").and_then(|rest| rest.strip_suffix("]]>"));
        literal.map(Cow::Borrowed).or_else(|| quick_xml::escape::unescape(content).ok()).unwrap_or(content.into())
    }

    /// The line on which the element starts. It is quick to find if elements are asked in the file's order.
    pub fn line(self) -> usize {
        let Document { text, lines, is_json, .. } = self.document;
        let offset = self.element.offset;
        if *is_json { lines.of_json_object(text, offset) } else { lines.of_byte(text, offset) }
    }

    pub fn place(self) -> Place {
        Place::offset(self.path(), &self.document.text, self.element.offset)
    }

    /// The place of a byte of the content.
    pub fn place_in_content(self, offset: usize) -> Place {
        Place::offset(self.path(), &self.document.text, self.element.content.start + offset)
    }

    pub fn error(self, message: impl std::fmt::Display) -> anyhow::Error {
        self.place().error(message)
    }

    /// Gives an error the element's place.
    pub fn check<T>(self, result: Result<T, impl Into<anyhow::Error>>) -> Result<T> {
        result.at(|| self.place())
    }

    pub fn children(self) -> impl Iterator<Item = Node<'a>> {
        self.element.children.iter().map(move |element| Self { element, ..self })
    }

    pub fn all(self, tag: &str) -> impl Iterator<Item = Node<'a>> {
        self.children().filter(move |child| child.tag() == tag)
    }

    pub fn child(self, tag: &str) -> Option<Node<'a>> {
        self.all(tag).next()
    }

    /// Returns an attribute, unless it is absent or empty.
    pub fn text(self, name: &str) -> Option<&'a str> {
        self.element.attribute(name).filter(|value| !value.is_empty())
    }

    fn parsed<T>(self, name: &str, kind: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<Option<T>> {
        let value = |text: &str| {
            parse(text.trim()).ok_or_else(|| self.error(format!("{name} is {}, which is not {kind}", excerpt(text))))
        };
        self.text(name).map(value).transpose()
    }

    pub fn number(self, name: &str) -> Result<Option<f64>> {
        let number = self.parsed(name, "a number", |text| text.parse().ok())?;
        self.check(number.map(limits::distance).transpose().with_context(|| name.to_owned()))
    }

    pub fn integer(self, name: &str) -> Result<Option<i64>> {
        match self.number(name)? {
            Some(number) if number.fract() != 0.0 => {
                Err(self.error(format!("{name} is {number}, which is not a whole number")))
            }
            number => Ok(number.map(|number| number as i64)),
        }
    }

    pub fn required(self, name: &str) -> Result<i64> {
        self.integer(name)?.ok_or_else(|| self.error(format!("the {} has no {name}", self.tag())))
    }

    /// Reads two attributes as a vector. Both have the same default.
    pub fn vector<Space>(self, [x, y]: [&str; 2], default: f64) -> Result<ExactVector<Space>> {
        Ok(ExactVector::new(self.number(x)?.unwrap_or(default), self.number(y)?.unwrap_or(default)))
    }

    /// Reads the attributes `x` and `y`, and rounds them.
    pub fn position<Space>(self) -> Result<Point<Space>> {
        Ok(self.vector(["x", "y"], 0.0)?.to_point().nearest())
    }

    pub fn unsigned(self, name: &str) -> Result<Option<u32>> {
        self.parsed(name, "a whole number from 0", whole_number)
    }

    pub fn flag(self, name: &str) -> Result<Option<bool>> {
        self.parsed(name, "true or false", |text| match text {
            "1" | "true" => Some(true),
            "0" | "false" => Some(false),
            _ => None,
        })
    }

    /// Reads a colour that is spelled `#RRGGBB` or `#AARRGGBB`. The result is not premultiplied.
    pub fn color(self, name: &str) -> Result<Option<Rgba>> {
        let color = self.parsed(name, "a colour", Rgb::from_argb)?;
        Ok(color.map(|(Rgb(r, g, b), alpha)| Rgba([r, g, b, alpha])))
    }

    /// Reads an attribute that must be one of some words. The first word is the default.
    pub fn choice<T: Copy>(self, name: &str, choices: &[(&str, T)]) -> Result<T> {
        let find =
            |text: &str| choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(text)).map(|(_, value)| *value);
        Ok(self.parsed(name, "one that tilescroll knows", find)?.unwrap_or(choices[0].1))
    }

    /// The members of a class are named as in `door.locked`.
    pub fn properties(self) -> Properties {
        let mut properties = Properties::new();
        for property in self.all("properties").flat_map(|list| list.all("property")) {
            let name = property.text("name").unwrap_or_default();
            if property.child("properties").is_some() {
                let members = property.properties().into_iter();
                properties.extend(members.map(|member| Property {
                    name: format!("{name}.{}", member.name),
                    member_of: property.text("propertytype").map(Into::into),
                    ..member
                }));
            } else {
                properties.push(property.as_property(name));
            }
        }
        properties
    }

    /// The class of a map, a layer or a tile counts as its first property.
    pub fn class_and_properties(self) -> Properties {
        // In JSON, the `type` of a map or a layer says what it is.
        let old_name = self.text("type").filter(|_| self.tag() == "tile");
        let class = self.text("class").or(old_name).map(|class| Property::of_text("class", class));
        let mut properties = self.properties();
        self.add_defaults(class.as_ref().map_or("", |class| &class.text), &mut properties);
        class.into_iter().chain(properties).collect()
    }

    /// Adds the project's defaults for the element's class, and for each of its properties whose type is a class.
    pub fn add_defaults(self, class: &str, properties: &mut Properties) {
        let project = &self.document.project;
        let usage = if matches!(self.tag(), "objectgroup" | "imagelayer" | "group") { "layer" } else { self.tag() };
        project.add_defaults(class, usage, "", properties);
        for property in self.all("properties").flat_map(|list| list.all("property")) {
            if let (Some(name), Some(class)) = (property.text("name"), property.text("propertytype")) {
                project.add_defaults(class, "property", &format!("{name}."), properties);
            }
        }
    }

    /// Converts a `<property>` element, or an `<item>` of a list.
    fn as_property(self, name: &str) -> Property {
        if self.text("type") == Some("list") {
            return Property::of_list(name, self.all("item").map(|item| item.as_property("")).collect());
        }
        if self.child("properties").is_some() {
            let mut members: Vec<String> = self.properties().iter().map(Property::to_string).collect();
            // XML and JSON give a class's members in different orders.
            members.sort();
            return Property::of_text(name, format!("{{{}}}", members.join(", ")));
        }
        let text = self.text("value").map_or_else(|| self.prose().into(), Cow::Borrowed);
        let property = typed_property(name, self.text("type").unwrap_or_default(), &text);
        let unstated = (!self.is_json()).then_some("string");
        let property = property.with_type(self.text("propertytype").or(self.text("type")).or(unstated));
        self.document.project.with_enum_names(property, self.text("propertytype").unwrap_or_default())
    }
}

/// Makes a property from Tiled's name for its type, and its value as text.
pub(super) fn typed_property(name: &str, type_name: &str, text: &str) -> Property {
    let kind = match (type_name, text) {
        ("object", "0") | ("color" | "file", "") => PropertyKind::Unset,
        ("bool", _) => PropertyKind::Bool,
        ("int", _) => PropertyKind::Int,
        ("float", _) => PropertyKind::Float,
        ("color", _) => PropertyKind::Color,
        ("file", _) => PropertyKind::File,
        ("object", _) => PropertyKind::Object,
        _ => PropertyKind::Text,
    };
    Property::new(name, text, kind)
}
