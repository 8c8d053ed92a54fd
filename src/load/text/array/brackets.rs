//! Finds the innermost brackets in a text, and the items in them. It knows quotes and comments, and no language.
//!
//! ```text
//! level = [ [1, 2], [3, 4] ]
//!            ^               an item
//!           ^^^^^^           a group
//!           ^^^^^^^^^^^^^^   a list of groups, which is nested, since brackets stand around it
//! ```

use std::borrow::Cow;
use std::ops::Range;

use anyhow::Result;

use crate::load::limits;

/// A group is the content of a pair of brackets that holds no other pair.
pub(super) struct Group<'a> {
    pub text: &'a str,
    /// The line of its opening bracket, from 1.
    pub line: usize,
    /// A nested group comes right after another opening bracket, or after a group that does.
    pub is_nested: bool,
}

/// A list is a run of groups with nothing but commas, white space and comments between them.
pub(super) struct GroupList<'a> {
    pub groups: Vec<Group<'a>>,
    /// The text runs from the first group's opening bracket to the last one's closing bracket.
    pub span: Range<usize>,
    /// The line of the last group's closing bracket.
    pub last_row_line: usize,
    /// The list takes these lines, counting the brackets around it.
    pub first_line: usize,
    pub last_line: usize,
    pub is_nested: bool,
    /// The line of a bracket around or in it that is never closed.
    pub unclosed_on: Option<usize>,
    /// The line of something else that stands in the brackets around a nested list.
    pub stray_on: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    /// The item's text includes its quotes, if it has any.
    pub text: &'a str,
    pub line: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum TokenKind {
    Open,
    Close,
    /// A string, or any other characters up to white space or a comma.
    Item,
    Comment,
}

struct Token {
    kind: TokenKind,
    span: Range<usize>,
    /// The token starts on this line.
    line: usize,
}

/// Splits a text into tokens, and counts its lines. Commas and white space are left out.
struct Lexer<'a> {
    text: &'a str,
    at: usize,
    line: usize,
}

impl Lexer<'_> {
    fn advance(&mut self, length: usize) -> Range<usize> {
        let span = self.at..self.at + length;
        self.line += self.text.as_bytes()[span.clone()].iter().filter(|&&byte| byte == b'\n').count();
        self.at = span.end;
        span
    }

    fn skip_while(&mut self, is_skipped: impl Fn(u8) -> bool) {
        self.advance(self.text.as_bytes()[self.at..].iter().take_while(|&&byte| is_skipped(byte)).count());
    }

    fn next(&mut self) -> Option<Token> {
        self.skip_while(is_gap);
        let rest = &self.text[self.at..];
        let line = self.line;
        let line_length = || rest.find('\n').unwrap_or(rest.len());
        let (kind, length) = match rest.as_bytes() {
            [] => return None,
            [b'[' | b'{' | b'(', ..] => (TokenKind::Open, 1),
            [b']' | b'}' | b')', ..] => (TokenKind::Close, 1),
            [b'#', ..] | [b'/', b'/', ..] | [b'-', b'-', b' ', ..] => (TokenKind::Comment, line_length()),
            [b'/', b'*', ..] => (TokenKind::Comment, rest[2..].find("*/").map_or(rest.len(), |end| end + 4)),
            _ => (TokenKind::Item, string_length(rest).unwrap_or_else(|| word_length(rest))),
        };
        Some(Token { kind, span: self.advance(length), line })
    }
}

fn is_gap(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == b','
}

fn word_length(text: &str) -> usize {
    1 + text.bytes().skip(1).take_while(|&byte| !is_gap(byte) && !b"[]{}()/#".contains(&byte)).count()
}

/// The length of the string that the text starts with, if that ends on the same line.
fn string_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate();
    let (_, quote) = bytes.next().filter(|(_, byte)| matches!(byte, b'"' | b'\''))?;
    while let Some((index, byte)) = bytes.next() {
        match byte {
            b'\n' => break,
            b'\\' => {
                // The escaped character cannot end the string.
                bytes.next();
            }
            _ if byte == quote => return Some(index + 1),
            _ => {}
        }
    }
    None
}

/// A bracket that is still open.
struct OpenBracket {
    at: usize,
    line: usize,
    follows_opening: bool,
    has_inner_brackets: bool,
    /// The index of the last nested list directly inside it.
    list: Option<usize>,
}

pub(super) fn group_lists(text: &str) -> Result<Vec<GroupList<'_>>> {
    let mut lists: Vec<GroupList> = Vec::new();
    if !["[", "{", "("].iter().any(|bracket| text.contains(bracket)) {
        return Ok(lists);
    }
    let mut lexer = Lexer { text, at: 0, line: 1 };
    let mut open: Vec<OpenBracket> = Vec::new();
    let mut previous = TokenKind::Item;
    // Whether nothing has come between the last group and the newest opening bracket.
    let mut is_list_unbroken = false;
    let mut group_count = 0;
    while let Some(Token { kind, span, line }) = lexer.next() {
        match kind {
            TokenKind::Comment => continue,
            TokenKind::Open => {
                if let Some(outer) = open.last_mut() {
                    outer.has_inner_brackets = true;
                }
                let follows_opening = previous == TokenKind::Open;
                is_list_unbroken &= previous == TokenKind::Close;
                open.push(OpenBracket { at: span.start, line, follows_opening, has_inner_brackets: false, list: None });
                // A map of characters may have any number of unclosed brackets. No array is so deep.
                if open.len() as u64 > limits::ELEMENT_DEPTH.most {
                    return Ok(Vec::new());
                }
                // Rows of plain numbers are most of a large file, and need not be split here.
                lexer.skip_while(|byte| byte.is_ascii_digit() || is_gap(byte));
                if !text[span.end..lexer.at].trim_start().is_empty() {
                    previous = TokenKind::Item;
                    continue;
                }
            }
            TokenKind::Item => {
                if let Some(index) = open.last().and_then(|outer| outer.list) {
                    lists[index].stray_on.get_or_insert(line);
                }
            }
            TokenKind::Close => match open.pop() {
                Some(inner) if !inner.has_inner_brackets => {
                    group_count += 1;
                    limits::LINES.check(group_count)?;
                    if !is_list_unbroken {
                        lists.push(GroupList::starting_with(&inner, open.last()));
                    }
                    is_list_unbroken = true;
                    let index = lists.len() - 1;
                    lists[index].add(&text[inner.at + 1..span.start], inner.line, span.end, line);
                    if let Some(outer) = open.last_mut().filter(|_| lists[index].is_nested) {
                        outer.list = Some(index);
                    }
                }
                outer => {
                    is_list_unbroken = false;
                    if let Some(index) = outer.and_then(|outer| outer.list) {
                        lists[index].last_line = line;
                    }
                }
            },
        }
        previous = kind;
    }
    for unclosed in &open {
        if let Some(index) = unclosed.list {
            lists[index].unclosed_on = Some(unclosed.line);
        }
    }
    Ok(lists)
}

impl<'a> GroupList<'a> {
    fn starting_with(first: &OpenBracket, outer: Option<&OpenBracket>) -> Self {
        let outer = outer.filter(|_| first.follows_opening);
        Self {
            groups: Vec::new(),
            span: first.at..first.at,
            last_row_line: first.line,
            first_line: outer.unwrap_or(first).line,
            last_line: first.line,
            is_nested: outer.is_some(),
            unclosed_on: None,
            stray_on: None,
        }
    }

    fn add(&mut self, text: &'a str, first_line: usize, end: usize, last_line: usize) {
        self.groups.push(Group { text, line: first_line, is_nested: self.is_nested });
        self.span.end = end;
        self.last_row_line = last_line;
        self.last_line = last_line;
    }
}

pub(super) fn items<'a>(group: &Group<'a>) -> impl Iterator<Item = Item<'a>> + use<'a> {
    let text = group.text;
    let mut lexer = Lexer { text, at: 0, line: group.line };
    let tokens = std::iter::from_fn(move || lexer.next());
    tokens
        .filter(|token| token.kind == TokenKind::Item)
        .map(move |token| Item { text: &text[token.span], line: token.line })
}

/// Returns the text without its comments, and with all its line breaks.
pub(super) fn without_comments(text: &str) -> Cow<'_, str> {
    if !text.contains("/*") {
        // A comment to the end of the line is left out when that line is split into items.
        return text.into();
    }
    let mut lexer = Lexer { text, at: 0, line: 1 };
    let mut kept = String::new();
    let mut copied = 0;
    while let Some(Token { kind, span, .. }) = lexer.next() {
        if kind == TokenKind::Comment {
            kept += &text[copied..span.start];
            kept.extend(text[span.clone()].matches('\n'));
            copied = span.end;
        }
    }
    (kept + &text[copied..]).into()
}
