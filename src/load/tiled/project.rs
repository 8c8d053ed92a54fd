//! This module reads the classes and enums of a `.tiled-project`. A map saves only the members that differ from their
//! class's defaults, and may save an enum's value as a number.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use foldhash::HashMap;
use serde::Deserialize;
use serde_json::Value;

use super::document::typed_property;
use crate::load::context::LoadContext;
use crate::load::place::within;
use crate::map::{Properties, Property, PropertyKind};

/// A class may have this many members, counting those of the classes in it. The limit also ends a class that holds itself.
const MOST_MEMBERS: usize = 1024;

#[derive(Default)]
pub(super) struct Project {
    /// The path is empty for a map that has no project.
    pub path: PathBuf,
    types: HashMap<String, CustomType>,
    /// The members of each class are flattened, and named as in `door.locked`.
    defaults: HashMap<String, Vec<Member>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    #[serde(default)]
    property_types: Vec<CustomType>,
}

/// A custom type is a class, which has members, or an enum, which has values.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CustomType {
    name: String,
    members: Vec<Member>,
    /// A class applies only to these kinds of thing, such as `object` or `tile`. Old projects do not say.
    use_as: Option<Vec<String>>,
    values: Vec<String>,
    storage_type: String,
    values_as_flags: bool,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Member {
    name: String,
    r#type: String,
    #[serde(alias = "propertytype")]
    property_type: String,
    value: Value,
}

impl Project {
    /// Loads the project of a map. A project that does not load is reported, and counts as one with no types.
    pub fn of(map: &Path, context: &mut LoadContext) -> Result<Self> {
        let Some(path) = context.find_project.and_then(|find| find(map)) else { return Ok(Self::default()) };
        let project = within(&path, || Self::parse(&path, &context.read_text(&path)?));
        Ok(context.tolerate_file("the project", project)?.unwrap_or_default())
    }

    fn parse(path: &Path, text: &str) -> Result<Self> {
        let File { property_types } = serde_json::from_str(text)?;
        let types = property_types.into_iter().map(|custom| (custom.name.clone(), custom)).collect();
        let mut project = Self { path: path.to_owned(), types, defaults: HashMap::default() };
        for (name, class) in &project.types {
            let mut pending = Vec::from_iter(class.members.iter().rev().cloned());
            let (mut flat, mut count) = (Vec::new(), 0);
            while let Some(member) = pending.pop() {
                count += 1;
                ensure!(count <= MOST_MEMBERS, "the class {name} holds itself, or has over {MOST_MEMBERS} members");
                match project.types.get(&member.property_type).filter(|_| member.r#type == "class") {
                    Some(inner) => pending.extend(inner.members.iter().rev().map(|inner| inner.inside(&member))),
                    None => flat.push(member),
                }
            }
            project.defaults.insert(name.clone(), flat);
        }
        Ok(project)
    }

    /// Adds the members of a class that `properties` lacks. `usage` is the kind of thing that has the class, and
    /// `prefix` comes before each member's name.
    pub fn add_defaults(&self, class: &str, usage: &str, prefix: &str, properties: &mut Properties) {
        let applies = |class: &CustomType| class.use_as.as_ref().is_none_or(|all| all.iter().any(|it| it == usage));
        if !self.types.get(class).is_some_and(applies) {
            return;
        }
        for member in &self.defaults[class] {
            let name = format!("{prefix}{}", member.name);
            match properties.iter_mut().find(|property| property.name == name) {
                // JSON does not say which members of a class are enums.
                Some(own) => *own = self.with_enum_names(own.clone(), &member.property_type),
                None => properties.push(self.property(&name, member)),
            }
        }
    }

    fn property(&self, name: &str, member: &Member) -> Property {
        let text = match &member.value {
            Value::Array(items) => {
                let items = items.iter().filter_map(|item| Member::deserialize(item).ok());
                return Property::of_list(name, items.map(|item| self.property("", &item)).collect());
            }
            Value::String(text) => text.clone(),
            Value::Null => String::new(),
            other => other.to_string(),
        };
        self.with_enum_names(typed_property(name, &member.r#type, &text), &member.property_type)
    }

    /// Spells out an enum that is saved as a number or as flags. The result is a list of the names and the saved value,
    /// so that a search finds it by any of them.
    pub fn with_enum_names(&self, property: Property, type_name: &str) -> Property {
        let is_spelled_out = matches!(property.kind, PropertyKind::List(_));
        let Some(custom) = self.types.get(type_name).filter(|_| !is_spelled_out) else { return property };
        let values = custom.values.iter().map(String::as_str);
        let number = property.as_int().filter(|_| custom.storage_type == "int");
        let names: Vec<&str> = match (number, custom.values_as_flags) {
            (Some(bits), true) => values.zip(0..32).filter(|(_, bit)| bits >> bit & 1 == 1).map(|it| it.0).collect(),
            (Some(number), false) => values.zip(0..).filter(|(_, index)| *index == number).map(|it| it.0).collect(),
            (None, true) => property.text.split_terminator(',').collect(),
            (None, false) => Vec::new(),
        };
        if names.is_empty() {
            return property;
        }
        let saved = Property { name: String::new(), ..property.clone() };
        let items = names.iter().map(|&name| Property::of_text("", name)).chain([saved]).collect();
        Property::new(&property.name, names.join(","), PropertyKind::List(items))
    }
}

impl Member {
    /// Returns this member as a part of `outer`, whose own value goes before this member's default.
    fn inside(&self, outer: &Self) -> Self {
        let mut value = self.value.clone();
        if let Some(chosen) = outer.value.get(&self.name) {
            merge(&mut value, chosen);
        }
        Self { name: format!("{}.{}", outer.name, self.name), value, ..self.clone() }
    }
}

/// The value of a class names only the members that it changes, so the others are kept.
fn merge(value: &mut Value, chosen: &Value) {
    match (value, chosen) {
        (Value::Object(members), Value::Object(changed)) => {
            changed.iter().for_each(|(name, chosen)| merge(members.entry(name).or_insert(Value::Null), chosen));
        }
        (value, _) => value.clone_from(chosen),
    }
}
