//! This module parses Tiled's JSON into the tree that its XML would give.
//!
//! It takes two passes. [`JsonValue`] builds a tree that mirrors the JSON, with each key as a tag. [`reshaped`] then
//! turns that into TMX's elements:
//!
//! ```text
//! {"layers": [{"type": "group", "name": "sky"}]}   becomes   <map><group name="sky"/></map>
//! ```

use std::cell::RefCell;
use std::fmt;
use std::mem::take;
use std::path::Path;

use anyhow::Result;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::document::Element;
use crate::load::limits::{self, Budget};
use crate::load::place::within;

/// The tag of a layer whose type is none of Tiled's.
pub(super) const UNKNOWN_LAYER: &str = "unknown layer";

pub(super) fn parse(path: &Path, text: &str) -> Result<Element> {
    let mut top = Element::default();
    let budget = RefCell::new(Budget::new(limits::ELEMENTS));
    within(path, || {
        let mut reader = serde_json::Deserializer::from_str(text);
        JsonValue { parent: &mut top, key: "", text, budget: &budget }.deserialize(&mut reader)?;
        Ok(reader.end()?)
    })?;
    let mut root = top.children.pop().unwrap_or_default();
    let has = |tag: &str| root.children.iter().any(|child| child.tag == tag);
    let tag = if has("layers") {
        "map"
    } else if has("object") {
        "template"
    } else if root.attribute("tilewidth").is_some() && root.attribute("orientation").is_none() {
        "tileset"
    } else {
        ""
    };
    root.tag = tag.to_owned();
    Ok(reshaped(root))
}

/// Adds one JSON value to its parent: a scalar as an attribute, an object or an array as a child.
struct JsonValue<'a> {
    parent: &'a mut Element,
    /// The key is empty for an item of an array.
    key: &'a str,
    text: &'a str,
    budget: &'a RefCell<Budget>,
}

impl JsonValue<'_> {
    fn scalar<E: Error>(self, value: impl ToString) -> Result<(), E> {
        // Arrays of scalars hold only terrain and editor data.
        if !self.key.is_empty() {
            self.parent.add(self.key, &value.to_string());
        }
        Ok(())
    }

    fn child<E: Error>(&self) -> Result<Element, E> {
        self.budget.borrow_mut().spend(1).map_err(E::custom)?;
        Ok(Element::new(self.key, self.parent.offset))
    }

    fn offset_of(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }
}

impl<'de> DeserializeSeed<'de> for JsonValue<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for JsonValue<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<(), E> {
        self.scalar(value)
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<(), E> {
        self.scalar(value)
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<(), E> {
        self.scalar(value)
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<(), E> {
        self.scalar(value)
    }

    fn visit_str<E: Error>(self, value: &str) -> Result<(), E> {
        self.scalar(value)
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let mut list = self.child()?;
        while items.next_element_seed(JsonValue { parent: &mut list, key: "", ..self })?.is_some() {}
        self.parent.children.push(list);
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let mut object = self.child()?;
        let mut is_first_key = true;
        while let Some(raw_key) = members.next_key::<&RawValue>()? {
            // serde gives no positions, but a raw key is a slice of the text. So an object is placed at its first key.
            if is_first_key {
                is_first_key = false;
                object.offset = self.offset_of(raw_key.get());
            }
            let key: String = serde_json::from_str(raw_key.get()).map_err(A::Error::custom)?;
            // The tiles of a layer or a chunk stay in the text until they are decoded.
            if key == "data" && self.key.is_empty() {
                let data = members.next_value::<&RawValue>()?.get();
                object.content = self.offset_of(data)..self.offset_of(data) + data.len();
            } else {
                members.next_value_seed(JsonValue { parent: &mut object, key: &key, ..self })?;
            }
        }
        self.parent.children.push(object);
        Ok(())
    }
}

/// Gives an element the children that it would have in TMX. The items of a list become children of its owner, and
/// attributes such as `image` and `encoding` move into elements of their own.
fn reshaped(mut element: Element) -> Element {
    let tagged = |tag: &str, item: Element| reshaped(Element { tag: tag.to_owned(), ..item });
    let mut data = Element { content: take(&mut element.content), ..Element::new("data", element.offset) };
    for mut child in take(&mut element.children) {
        let items = take(&mut child.children);
        let children = &mut element.children;
        match child.tag.as_str() {
            "layers" => children.extend(items.into_iter().map(|layer| tagged(layer_tag(&layer), layer))),
            "tilesets" => children.extend(items.into_iter().map(|item| tagged("tileset", item))),
            "objects" => children.extend(items.into_iter().map(|item| tagged("object", item))),
            "tiles" => children.extend(items.into_iter().map(|item| tagged("tile", with_id(item)))),
            "tileproperties" => children.extend(items.into_iter().map(|item| {
                let tile = with_id(Element::new(&item.tag, item.offset));
                Element { tag: "tile".to_owned(), children: vec![properties(item)], ..tile }
            })),
            "chunks" => {
                data.children = items.into_iter().map(|item| Element { tag: "chunk".to_owned(), ..item }).collect()
            }
            "animation" => children
                .push(Element { children: items.into_iter().map(|item| tagged("frame", item)).collect(), ..child }),
            "properties" => children.push(properties(Element { children: items, ..child })),
            "polygon" | "polyline" => {
                let point = |item: &Element| ["x", "y"].map(|axis| item.attribute(axis).unwrap_or("0")).join(",");
                children.push(child.with("points", &items.iter().map(point).collect::<Vec<_>>().join(" ")));
            }
            _ => children.push(reshaped(Element { children: items, ..child })),
        }
    }
    let gathered = |tag: &str, names: &[(&str, &str)]| {
        let present = names.iter().filter_map(|(json, xml)| Some((xml, element.attribute(json)?)));
        present.fold(Element::new(tag, element.offset), |gathered, (name, value)| gathered.with(name, value))
    };
    let mut implied = Vec::new();
    if element.tag == "layer" {
        let attributes = gathered("data", &[("encoding", "encoding"), ("compression", "compression")]).attributes;
        implied.push(Element { attributes, ..data });
    }
    if element.attribute("image").is_some() {
        let names =
            [("image", "source"), ("transparentcolor", "trans"), ("imagewidth", "width"), ("imageheight", "height")];
        implied.push(gathered("image", &names));
    }
    let shapes = ["ellipse", "point", "capsule"].into_iter().filter(|shape| element.attribute(shape) == Some("true"));
    implied.extend(shapes.map(|shape| gathered(shape, &[])));
    element.children.append(&mut implied);
    element
}

fn layer_tag(layer: &Element) -> &'static str {
    match layer.attribute("type").unwrap_or("tilelayer").trim().to_lowercase().as_str() {
        "tilelayer" => "layer",
        "objectgroup" => "objectgroup",
        "imagelayer" => "imagelayer",
        "group" => "group",
        _ => UNKNOWN_LAYER,
    }
}

/// Old files keep tiles in an object, keyed by id.
fn with_id(mut tile: Element) -> Element {
    if !tile.tag.is_empty() {
        tile.add("id", &tile.tag.clone());
    }
    tile
}

/// Converts a list of `{name, value}`, or a plain object as old files and the members of a class have.
fn properties(list: Element) -> Element {
    let offset = list.offset;
    let named = |name: &str| Element::new("property", offset).with("name", name);
    let scalars: Vec<Element> = list.each_attribute().map(|(name, value)| named(name).with("value", value)).collect();
    let others = list.children.into_iter().map(|item| match item.tag.as_str() {
        "" => typed_value("property", item),
        name => {
            let property = named(name);
            Element { children: vec![properties(item)], ..property }
        }
    });
    Element { children: scalars.into_iter().chain(others).collect(), ..Element::new("properties", offset) }
}

/// Converts a `{type, value}` object. Its value is a child only if it is a list, or the members of a class.
fn typed_value(tag: &str, mut element: Element) -> Element {
    let values = take(&mut element.children).into_iter();
    let children = if element.attribute("type") == Some("list") {
        values.flat_map(|list| list.children).map(|item| typed_value("item", item)).collect()
    } else {
        values.map(properties).collect()
    };
    Element { tag: tag.to_owned(), children, ..element }
}
