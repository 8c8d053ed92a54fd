//! JSON that is safe to print on a terminal.

use std::io::{self, Write};

use serde::Serialize;

use crate::text::is_unsafe;

/// Prints a value as indented JSON, with a newline at the end.
pub(super) fn print(value: &impl Serialize, out: &mut impl Write) -> io::Result<()> {
    write_escaped(&serde_json::to_string_pretty(value)?, out)?;
    writeln!(out)
}

/// Writes JSON with `\u` escapes for what a terminal may obey. JSON itself leaves DEL and the C1 controls bare.
fn write_escaped(json: &str, out: &mut impl Write) -> io::Result<()> {
    if json.bytes().all(|byte| byte < 0x7f) {
        return out.write_all(json.as_bytes());
    }
    json.chars().try_for_each(|c| match c {
        _ if is_unsafe(c) && c != '\n' => {
            c.encode_utf16(&mut [0; 2]).iter().try_for_each(|unit| write!(out, "\\u{unit:04x}"))
        }
        _ => write!(out, "{c}"),
    })
}

/// An array that is written as its items come, one on each line, since there may be millions.
pub(super) struct Array<'a, W: Write> {
    out: &'a mut W,
    is_empty: bool,
}

impl<'a, W: Write> Array<'a, W> {
    pub fn start(out: &'a mut W) -> io::Result<Self> {
        out.write_all(b"[").map(|()| Self { out, is_empty: true })
    }

    pub fn push(&mut self, item: &impl Serialize) -> io::Result<()> {
        self.out.write_all(if std::mem::take(&mut self.is_empty) { b"\n  " } else { b",\n  " })?;
        write_escaped(&serde_json::to_string(item)?, self.out)
    }

    pub fn end(self) -> io::Result<()> {
        self.out.write_all(if self.is_empty { b"]" } else { b"\n]" })
    }
}
