//! Splits the bytes from a terminal into the user's input and the answers to our queries.
//!
//! crossterm's reader will not do: it swallows some answers, takes others for keys, and reads an arrow that is split
//! across packets as Esc.

mod keys;
mod mouse;
mod parameters;

use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyModifiers};
use vtparse::{CsiParam, VTActor, VTParser};

use self::parameters::Parameters;
use super::input::Input;

/// An escape byte is the Esc key if nothing follows it for this long.
const ESCAPE_WAIT: Duration = Duration::from_millis(150);
/// After this much silence, half a sequence or half a paste is given up, so that it cannot swallow keys for good.
const SEQUENCE_WAIT: Duration = Duration::from_secs(5);
/// A longer paste is cut.
const MOST_PASTED_BYTES: usize = 1 << 20;
const MOST_VERSION_BYTES: usize = 64;
const ESC: u8 = 0x1b;
const CTRL_C: u8 = 0x03;
const DELETE: u8 = 0x7f;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Decoded {
    Input(Input),
    Answer(Answer),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Answer {
    PrimaryAttributes(Vec<i64>),
    SecondaryAttributes(Vec<i64>),
    Version(String),
    /// The cursor's row and column both count from 1.
    Cursor {
        row: i64,
        column: i64,
    },
    KeyboardFlags(i64),
    /// A cell's width and height are in pixels.
    CellSize {
        width: i64,
        height: i64,
    },
    /// The width and height of all the cells together are in pixels.
    TextAreaSize {
        width: i64,
        height: i64,
    },
    GraphicsSupported,
    /// A palette query is only an acknowledgement, so the colour itself is dropped.
    Palette {
        index: u8,
    },
}

/// vtparse is made for a terminal's output. These are the states that only its input has.
#[derive(Clone, Copy, Default, PartialEq)]
enum Pending {
    #[default]
    Nothing,
    /// An escape byte, which may be the Esc key or the start of a sequence.
    Escape,
    /// After `ESC O`, one letter names the key.
    Ss3,
    /// After the Linux console's `ESC [ [`, one letter names a function key.
    LinuxFunctionKey,
    /// The old X10 mouse report is `ESC [ M` and three bytes.
    Mouse { bytes: [u8; 3], count: usize },
}

pub(super) struct Decoder {
    parser: VTParser,
    collector: Collector,
    fed_at: Option<Instant>,
}

/// Turns the parser's callbacks into input and answers.
#[derive(Default)]
struct Collector {
    decoded: Vec<Decoded>,
    pending: Pending,
    version: Option<Vec<u8>>,
    /// This holds the text of a bracketed paste until its end arrives.
    paste: Option<String>,
}

impl Decoder {
    pub fn new() -> Self {
        Self { parser: VTParser::new(), collector: Collector::default(), fed_at: None }
    }

    /// Takes the bytes of one read. They may end in the middle of a sequence.
    pub fn feed(&mut self, bytes: &[u8], now: Instant) {
        if bytes.is_empty() {
            return;
        }
        let is_after_silence = self.fed_at.is_some_and(|last| now - last > SEQUENCE_WAIT);
        self.fed_at = Some(now);
        if is_after_silence && self.collector.pending != Pending::Escape {
            self.parser = VTParser::new();
            self.collector.pending = Pending::Nothing;
        }
        // Ctrl-C by itself was typed, even if the end of a paste has not come.
        if is_after_silence || bytes == [CTRL_C] {
            self.collector.end_paste();
        }
        for (index, &byte) in bytes.iter().enumerate() {
            self.feed_byte(byte, index > 0);
        }
    }

    fn feed_byte(&mut self, byte: u8, came_with_previous: bool) {
        let Self { parser, collector, .. } = self;
        match (std::mem::take(&mut collector.pending), byte) {
            (_, CTRL_C) => {
                *parser = VTParser::new();
                collector.print(byte.into());
            }
            (Pending::Escape, b'[' | b'P' | b']' | b'_') => parser.parse(&[ESC, byte], collector),
            (Pending::Escape, b'O') => collector.pending = Pending::Ss3,
            // This is the second half of a string terminator (ST), which means nothing by itself.
            (Pending::Escape, b'\\') => {}
            (Pending::Escape, _) if came_with_previous && byte != ESC && byte.is_ascii() => {
                collector.character(byte.into(), KeyModifiers::ALT);
            }
            (Pending::Escape, _) => {
                if byte == ESC || !came_with_previous {
                    collector.print(ESC.into());
                }
                self.feed_byte(byte, true);
            }
            (_, ESC) => {
                // This ends a string, or else breaks off whatever came before it.
                parser.parse_byte(ESC, collector);
                *parser = VTParser::new();
                collector.pending = Pending::Escape;
            }
            (Pending::Mouse { mut bytes, count }, _) => {
                bytes[count] = byte;
                if count + 1 < bytes.len() {
                    collector.pending = Pending::Mouse { bytes, count: count + 1 };
                } else {
                    let [code, column, row] = bytes.map(|byte| i64::from(byte) - 32);
                    collector.events(mouse::event(code, column, row, false).map(Event::Mouse));
                }
            }
            (Pending::Ss3, b'0'..=b'9' | b';') => collector.pending = Pending::Ss3,
            (Pending::Ss3, _) => collector.events(keys::by_letter(byte).map(Event::Key)),
            (Pending::LinuxFunctionKey, _) => {}
            (Pending::Nothing, DELETE) => collector.print(byte.into()),
            (Pending::Nothing, _) => parser.parse_byte(byte, collector),
        }
    }

    /// Returns when a waiting escape byte becomes the Esc key.
    pub fn deadline(&self) -> Option<Instant> {
        let may_be_key = self.collector.pending == Pending::Escape && self.collector.paste.is_none();
        self.fed_at.filter(|_| may_be_key).map(|fed_at| fed_at + ESCAPE_WAIT)
    }

    /// Takes all that has been decoded by now, in order.
    pub fn take(&mut self, now: Instant) -> Vec<Decoded> {
        if self.deadline().is_some_and(|deadline| now >= deadline) {
            self.collector.pending = Pending::Nothing;
            self.collector.print(ESC.into());
        }
        std::mem::take(&mut self.collector.decoded)
    }
}

impl Collector {
    /// Sequences inside pasted text are not the user's keys, so they are dropped.
    fn events<T: Into<Input>>(&mut self, events: impl IntoIterator<Item = T>) {
        if self.paste.is_none() {
            self.decoded.extend(events.into_iter().map(|event| Decoded::Input(event.into())));
        }
    }

    fn answer(&mut self, answer: Answer) {
        self.decoded.push(Decoded::Answer(answer));
    }

    fn character(&mut self, character: char, modifiers: KeyModifiers) {
        match &mut self.paste {
            Some(text) if text.len() < MOST_PASTED_BYTES => text.push(character),
            _ => self.events(keys::typed(character, modifiers)),
        }
    }

    fn end_paste(&mut self) {
        let text = self.paste.take();
        self.events(text.map(Event::Paste));
    }
}

impl VTActor for Collector {
    fn print(&mut self, character: char) {
        self.character(character, KeyModifiers::NONE);
    }

    fn execute_c0_or_c1(&mut self, control: u8) {
        self.print(control.into());
    }

    fn csi_dispatch(&mut self, parameters: &[CsiParam], _: bool, final_byte: u8) {
        let parameters = Parameters::new(parameters);
        let first = parameters.field(0).unwrap_or(0);
        let position = |field: usize| parameters.field(field).unwrap_or(1);
        match (parameters.prefix, final_byte) {
            (Some(b'?'), b'c') => self.answer(Answer::PrimaryAttributes(parameters.numbers())),
            (Some(b'>'), b'c') => self.answer(Answer::SecondaryAttributes(parameters.numbers())),
            (Some(b'?'), b'u') => self.answer(Answer::KeyboardFlags(first)),
            (None, b'R') => self.answer(Answer::Cursor { row: position(0), column: position(1) }),
            (None, b't') if first == 6 => self.answer(Answer::CellSize { height: position(1), width: position(2) }),
            (None, b't') if first == 4 => self.answer(Answer::TextAreaSize { height: position(1), width: position(2) }),
            (Some(b'<'), b'M' | b'm') => {
                self.events(mouse::event(first, position(1), position(2), final_byte == b'm').map(Event::Mouse));
            }
            (None, b'M') => self.pending = Pending::Mouse { bytes: [0; 3], count: 0 },
            (None, b'[') => self.pending = Pending::LinuxFunctionKey,
            (None, b'I') => self.events([Event::FocusGained]),
            (None, b'O') => self.events([Event::FocusLost]),
            (None, b'~') if first == 200 => self.paste = Some(self.paste.take().unwrap_or_default()),
            (None, b'~') if first == 201 => self.end_paste(),
            (None, _) => self.events(keys::from_sequence(parameters, final_byte)),
            (Some(_), _) => {}
        }
    }

    fn dcs_hook(&mut self, final_byte: u8, _: &[i64], _: &[u8], _: bool) {
        self.version = (final_byte == b'|').then(Vec::new);
    }

    fn dcs_put(&mut self, byte: u8) {
        if let Some(version) = self.version.as_mut().filter(|version| version.len() < MOST_VERSION_BYTES) {
            version.push(byte);
        }
    }

    fn dcs_unhook(&mut self) {
        if let Some(version) = self.version.take() {
            self.answer(Answer::Version(String::from_utf8_lossy(&version).into_owned()));
        }
    }

    fn osc_dispatch(&mut self, fields: &[&[u8]]) {
        if let [b"4", index, _] = fields
            && let Ok(index) = String::from_utf8_lossy(index).parse()
        {
            self.answer(Answer::Palette { index });
        }
    }

    fn esc_dispatch(&mut self, _: &[i64], _: &[u8], _: bool, _: u8) {}

    fn apc_dispatch(&mut self, text: Vec<u8>) {
        if text == b"Gi=31;OK" {
            self.answer(Answer::GraphicsSupported);
        }
    }
}

#[cfg(test)]
mod tests {
    use crossterm::event::KeyCode::{self, Char};
    use crossterm::event::{KeyEvent, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;
    use crate::testing::seeded;

    const NONE: KeyModifiers = KeyModifiers::NONE;

    fn decode(packets: &[&[u8]]) -> Vec<Decoded> {
        let (mut decoder, now) = (Decoder::new(), Instant::now());
        packets.iter().for_each(|packet| decoder.feed(packet, now));
        decoder.take(now + ESCAPE_WAIT)
    }

    fn event(event: Event) -> Decoded {
        Decoded::Input(event.into())
    }

    fn key(code: KeyCode, modifiers: KeyModifiers) -> Decoded {
        event(Event::Key(KeyEvent::new(code, modifiers)))
    }

    #[test]
    fn sequences_mean_the_same_wherever_they_are_split() {
        let mouse = |kind, column, row| event(Event::Mouse(MouseEvent { kind, column, row, modifiers: NONE }));
        let shifted = |own, key| Decoded::Input(Input { unshifted: Some(own), ..Event::Key(key).into() });
        let release = KeyEvent::new_with_kind(KeyCode::Down, NONE, KeyEventKind::Release);
        let cases = [
            ("\x1b[C", key(KeyCode::Right, NONE)),
            ("\x1bOA", key(KeyCode::Up, NONE)),
            ("\x1b[1;2D", key(KeyCode::Left, KeyModifiers::SHIFT)),
            ("\x1b[c", key(KeyCode::Right, KeyModifiers::SHIFT)),
            ("\x1b[1;129:3B", event(Event::Key(release))),
            ("\x1b[99;5u", key(Char('c'), KeyModifiers::CONTROL)),
            ("\x1b[47:63;2;63u", shifted('/', KeyEvent::new(Char('?'), NONE))),
            ("\x1b[108;65;76u", shifted('l', KeyEvent::new(Char('L'), KeyModifiers::SHIFT))),
            ("\x1b[27u", key(KeyCode::Esc, NONE)),
            ("\x1b[6~", key(KeyCode::PageDown, NONE)),
            ("\x1b[24~", key(KeyCode::F(12), NONE)),
            ("é", key(Char('é'), NONE)),
            ("\x1b", key(KeyCode::Esc, NONE)),
            ("\x1b[<32;5;7M", mouse(MouseEventKind::Drag(MouseButton::Left), 4, 6)),
            ("\x1b[M q!", mouse(MouseEventKind::Down(MouseButton::Left), 80, 0)),
            ("\x1b[200~q\x1b[Aé\r\x1b[201~", event(Event::Paste("qé\r".to_owned()))),
            ("\x1b[?62;c", Decoded::Answer(Answer::PrimaryAttributes(vec![62]))),
            ("\x1b[>41;379;0c", Decoded::Answer(Answer::SecondaryAttributes(vec![41, 379, 0]))),
            ("\x1bP>|XTerm(379)\x1b\\", Decoded::Answer(Answer::Version("XTerm(379)".to_owned()))),
            ("\x1b[12;40R", Decoded::Answer(Answer::Cursor { row: 12, column: 40 })),
            ("\x1b[?3u", Decoded::Answer(Answer::KeyboardFlags(3))),
            ("\x1b]4;200;rgb:ffff/0000/d7d7\x1b\\", Decoded::Answer(Answer::Palette { index: 200 })),
            ("\x1b]4;17;rgb:0000/0000/5f5f\x07", Decoded::Answer(Answer::Palette { index: 17 })),
        ];
        for (text, expected) in cases {
            for split in 0..text.len() {
                let (head, tail) = text.as_bytes().split_at(split);
                assert_eq!(decode(&[head, tail]), std::slice::from_ref(&expected), "{text:?} at {split}");
            }
        }
    }

    #[test]
    fn letters_of_other_layouts_are_shortcuts_by_their_keys_and_text_as_typed() {
        let cases = [
            ("\x1b[1089::99;5u", 'c', 'c'),
            ("\x1b[1103;5u", 'z', 'z'),
            ("\x1b[1081::113;;1081u", 'й', 'q'),
            ("\x1b[955:923:108;2;923u", 'Λ', 'L'),
            ("Д", 'Д', 'L'),
            // Dvorak: an ASCII letter is itself, wherever its key is.
            ("\x1b[113::120;;113u", 'q', 'q'),
        ];
        for (text, typed, shortcut) in cases {
            let [Decoded::Input(input)] = &decode(&[text.as_bytes()])[..] else { panic!("{text:?}") };
            let letter = |event: &Event| event.as_key_event().unwrap().code;
            assert_eq!((letter(&input.event), letter(&input.as_shortcut())), (Char(typed), Char(shortcut)));
        }
    }

    #[test]
    fn alt_and_a_key_is_not_esc() {
        assert_eq!(decode(&[b"\x1bx"]), [key(Char('x'), KeyModifiers::ALT)]);
    }

    #[test]
    fn an_answer_in_the_middle_of_a_paste_is_still_heard() {
        let expected = [Decoded::Answer(Answer::Cursor { row: 2, column: 3 }), event(Event::Paste("a\x03b".into()))];
        assert_eq!(decode(&[b"\x1b[200~a\x03", b"\x1b[2;3R", b"b\x1b[201~"]), expected);
    }

    /// The bytes that sequences are made of, and some that are not UTF-8.
    const RUBBISH: &[u8] = b"\x1b\x1b[[[]OPM0199;;:<>?|~ucR\\\x90\xc3\xff";

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn ctrl_c_is_heard_after_any_rubbish(is_in_paste: bool, rubbish in vec(select(RUBBISH), 0..40)) {
            let start: &[u8] = if is_in_paste { b"\x1b[200~" } else { b"" };
            prop_assert_eq!(decode(&[start, &rubbish, b"\x03"]).pop(), Some(key(Char('c'), KeyModifiers::CONTROL)));
        }
    }
}
