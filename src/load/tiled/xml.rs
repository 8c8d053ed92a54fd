//! This module parses TMX, TSX and TX text into a tree.

use std::path::Path;

use anyhow::{Context, Result, bail};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::document::{Element, whole_number};
use crate::error::Place;
use crate::load::limits::{self, Budget};
use crate::load::place::Locate;

pub(super) fn parse(path: &Path, text: &str) -> Result<Element> {
    let mut reader = Reader::from_str(text);
    tree(&mut reader).at(|| Place::offset(path, text, reader.buffer_position() as usize))
}

fn tree(reader: &mut Reader<&[u8]>) -> Result<Element> {
    let mut open: Vec<Element> = Vec::new();
    let mut budget = Budget::new(limits::ELEMENTS);
    loop {
        let offset = reader.buffer_position() as usize;
        // Tile data may have a `<tile>` for each tile, so those are left in the text for `data` to read.
        let is_data = |start: &BytesStart| {
            start.name().0 == "tile"
                && open.last().is_some_and(|parent| matches!(parent.tag.as_str(), "data" | "chunk"))
        };
        let finished = match reader.read_event()? {
            Event::Empty(start) if is_data(&start) => continue,
            Event::Start(start) if is_data(&start) => {
                reader.read_to_end(start.name())?;
                continue;
            }
            Event::Empty(start) => element(&start, offset)?,
            Event::Start(start) => {
                let content = reader.buffer_position() as usize;
                open.push(Element { content: content..content, ..element(&start, offset)? });
                limits::ELEMENT_DEPTH.check(open.len() as u64)?;
                continue;
            }
            Event::End(_) => {
                let element = open.pop().context("an element ends that did not start")?;
                Element { content: element.content.start..offset, ..element }
            }
            Event::Eof => bail!("the XML is cut short"),
            _ => continue,
        };
        budget.spend(1)?;
        match open.last_mut() {
            Some(parent) => parent.children.push(finished),
            None => return Ok(finished),
        }
    }
}

fn element(start: &BytesStart, offset: usize) -> Result<Element> {
    let mut element = Element::new(start.name().0, offset);
    for attribute in start.attributes().with_checks(false) {
        let attribute = attribute?;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
        element.add(attribute.key.0, &value);
    }
    Ok(element)
}

/// Hands the gid of each `<tile>` in some content to `take`.
pub(super) fn each_gid(content: &str, mut take: impl FnMut(u32) -> Result<()>) -> Result<()> {
    let mut reader = Reader::from_str(content);
    loop {
        match reader.read_event()? {
            Event::Empty(tile) | Event::Start(tile) => {
                let gid = tile.try_get_attribute("gid")?.map_or(Some(0), |gid| whole_number(&gid.value));
                take(gid.context("a gid is not a whole number from 0")?)?;
            }
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}
