//! This module decodes a file's bytes as text.

use std::borrow::Cow;
use std::path::Path;

use anyhow::Result;
use encoding_rs::{Encoding, UTF_8};

use super::git;

/// Decodes a whole file for its parser, and fails if it holds a merge conflict.
pub(super) fn text_of(path: &Path, bytes: Vec<u8>) -> Result<String> {
    let text = decode(bytes);
    git::refuse_conflict(path, &text)?;
    Ok(text)
}

/// A byte-order mark decides the encoding, or else an XML declaration. Otherwise it is UTF-8.
pub(super) fn decode(mut bytes: Vec<u8>) -> String {
    match declared_by_xml(&bytes).unwrap_or(UTF_8).decode(&bytes).0 {
        Cow::Owned(text) => text,
        // The file is UTF-8 already, and may be large, so its buffer is reused.
        Cow::Borrowed(text) => {
            bytes.drain(..bytes.len() - text.len());
            String::from_utf8(bytes).expect("the decoder has checked it")
        }
    }
}

fn declared_by_xml(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]);
    let quick_xml::events::Event::Decl(declaration) = quick_xml::Reader::from_str(&head).read_event().ok()? else {
        return None;
    };
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    Encoding::for_label(declaration.encoding()?.ok()?.as_bytes()).map(Encoding::output_encoding)
}
