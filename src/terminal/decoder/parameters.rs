//! Splits a control sequence's numbers into fields and their parts.

use vtparse::CsiParam;

/// In `CSI ? 1 : 2 ; 3 u`, the prefix is `?`, field 0 has the parts 1 and 2, and field 1 has the part 3.
#[derive(Clone, Copy)]
pub(super) struct Parameters<'a> {
    pub prefix: Option<u8>,
    rest: &'a [CsiParam],
}

impl<'a> Parameters<'a> {
    pub fn new(all: &'a [CsiParam]) -> Self {
        match all {
            [CsiParam::P(prefix @ b'<'..=b'?'), rest @ ..] => Self { prefix: Some(*prefix), rest },
            _ => Self { prefix: None, rest: all },
        }
    }

    /// Returns the parts of a field. An empty part is `None`.
    pub fn parts(self, field: usize) -> impl Iterator<Item = Option<i64>> {
        let field = self.rest.split(|item| *item == CsiParam::P(b';')).nth(field).unwrap_or_default();
        field.split(|item| *item == CsiParam::P(b':')).map(|part| part.first()?.as_integer())
    }

    pub fn part(self, field: usize, part: usize) -> Option<i64> {
        self.parts(field).nth(part).flatten()
    }

    /// Returns the first part of a field.
    pub fn field(self, field: usize) -> Option<i64> {
        self.part(field, 0)
    }

    /// Returns every number in the sequence, and leaves out empty fields.
    pub fn numbers(self) -> Vec<i64> {
        self.rest.iter().filter_map(CsiParam::as_integer).collect()
    }
}
