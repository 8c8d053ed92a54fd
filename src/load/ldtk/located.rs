//! This module finds the line on which a JSON object starts, which serde does not tell.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::load::lines::LineCounter;

/// A JSON object with its place in the text. It must be parsed from a `str`.
pub(super) struct Located<T> {
    pub value: T,
    /// The line is known after [`Self::find_line`].
    pub line: Option<usize>,
    /// A raw key is a slice of the text, so its address says where the object is.
    first_key_address: Option<usize>,
}

impl<T> Located<T> {
    /// `lines` must count the very text that the object was parsed from.
    pub fn find_line(&mut self, text: &str, lines: &LineCounter) {
        self.line = self.first_key_address.map(|key| lines.of_json_object(text, key - text.as_ptr().addr()));
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Located<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(ObjectVisitor(PhantomData))
    }
}

struct ObjectVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for ObjectVisitor<T> {
    type Value = Located<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut rest: A) -> Result<Self::Value, A::Error> {
        let first_key = rest.next_key::<&RawValue>()?;
        let value = T::deserialize(MapAccessDeserializer::new(Members { first_key, rest }))?;
        Ok(Located { value, line: None, first_key_address: first_key.map(|key| key.get().as_ptr().addr()) })
    }
}

/// The members of an object whose first key has been read already.
struct Members<'de, A> {
    first_key: Option<&'de RawValue>,
    rest: A,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Members<'de, A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, A::Error> {
        match self.first_key.take() {
            Some(key) => seed.deserialize(key).map(Some).map_err(A::Error::custom),
            None => self.rest.next_key_seed(seed),
        }
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.rest.next_value_seed(seed)
    }
}
