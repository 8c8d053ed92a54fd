//! Bytes from the terminal, as keys, mouse events and replies to queries.
//!
//! crossterm's reader will not do: it swallows some replies, takes others for keys, and reads an arrow that is split
//! across packets as Esc.

use std::time::{Duration, Instant};

use ratatui::layout::Position;
use vtparse::{CsiParam, VTActor, VTParser};

/// An escape byte is the Esc key if nothing follows it for this long.
const ESCAPE_WAIT: Duration = Duration::from_millis(150);
/// After this long, half a sequence is given up, so that it cannot swallow keys.
const SEQUENCE_WAIT: Duration = Duration::from_secs(2);
const ESC: u8 = 0x1b;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Event {
    Key(Key, Action),
    Mouse(Mouse, Position),
    FocusLost,
    Reply(Reply),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Key {
    Char(char),
    Ctrl(char),
    Arrow(Direction),
    ShiftArrow(Direction),
    PageUp,
    PageDown,
    Home,
    End,
    Enter,
    Tab,
    Backspace,
    Esc,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Direction {
    Up,
    Down,
    Right,
    Left,
}

/// Only the kitty keyboard protocol reports more than presses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Action {
    Press,
    Repeat,
    Release,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mouse {
    Press,
    Drag,
    Release,
    Wheel(Direction),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Reply {
    Primary(Vec<i64>),
    Secondary(Vec<i64>),
    Version(String),
    Cursor { column: i64 },
    KeyboardFlags(i64),
}

/// What the parser of output sequences does not cover.
#[derive(Clone, Copy, Default, PartialEq)]
enum Pending {
    #[default]
    Nothing,
    Escape,
    /// After `ESC O`, or the Linux console's `ESC [ [`, one byte names the key.
    Shifted {
        is_known: bool,
    },
    /// The old mouse report: `ESC [ M` and three bytes.
    Mouse([u8; 3], usize),
}

pub(crate) struct Decoder {
    parser: VTParser,
    sink: Sink,
    fed_at: Option<Instant>,
}

#[derive(Default)]
struct Sink {
    events: Vec<Event>,
    pending: Pending,
    version: Option<Vec<u8>>,
}

impl Decoder {
    pub fn new() -> Self {
        Self { parser: VTParser::new(), sink: Sink::default(), fed_at: None }
    }

    pub fn feed(&mut self, bytes: &[u8], now: Instant) {
        if self.fed_at.replace(now).is_some_and(|last| now - last > SEQUENCE_WAIT)
            && self.sink.pending != Pending::Escape
        {
            (self.parser, self.sink.pending) = (VTParser::new(), Pending::Nothing);
        }
        for (index, &byte) in bytes.iter().enumerate() {
            self.byte(byte, index > 0);
        }
    }

    fn byte(&mut self, byte: u8, came_with_previous: bool) {
        let Self { parser, sink, .. } = self;
        match (std::mem::take(&mut sink.pending), byte) {
            (_, 0x03) => {
                *parser = VTParser::new();
                sink.press(Key::Ctrl('c'));
            }
            (Pending::Escape, b'[' | b'P') => parser.parse(&[ESC, byte], sink),
            (Pending::Escape, b'O') => sink.pending = Pending::Shifted { is_known: true },
            // The end of a string.
            (Pending::Escape, b'\\') => {}
            (Pending::Escape, _) => {
                // In one packet the two are Alt and a key, which must not quit.
                if byte == ESC || !came_with_previous {
                    sink.press(Key::Esc);
                }
                self.byte(byte, true);
            }
            (Pending::Mouse(mut report, count), _) => {
                report[count] = byte;
                match report.map(|byte| i64::from(byte) - 32) {
                    [button, x, y] if count == 2 => {
                        sink.mouse(if button & 0x63 == 3 { 0 } else { button }, x, y, button & 0x63 == 3)
                    }
                    _ => sink.pending = Pending::Mouse(report, count + 1),
                }
            }
            (_, ESC) => {
                // An escape ends whatever came before it.
                sink.dcs_unhook();
                (*parser, sink.pending) = (VTParser::new(), Pending::Escape);
            }
            (Pending::Shifted { is_known }, b'0'..=b'9' | b';') => sink.pending = Pending::Shifted { is_known },
            (Pending::Shifted { is_known }, _) => {
                sink.events.extend(lettered(byte, false).filter(|_| is_known).map(|key| Event::Key(key, Action::Press)))
            }
            (Pending::Nothing, 0x7f) => sink.press(Key::Backspace),
            (Pending::Nothing, _) => parser.parse_byte(byte, sink),
        }
    }

    /// When a waiting escape byte becomes the Esc key.
    pub fn deadline(&self) -> Option<Instant> {
        self.fed_at.filter(|_| self.sink.pending == Pending::Escape).map(|fed_at| fed_at + ESCAPE_WAIT)
    }

    pub fn events(&mut self, now: Instant) -> impl Iterator<Item = Event> {
        if self.deadline().is_some_and(|deadline| now >= deadline) {
            self.sink.pending = Pending::Nothing;
            self.sink.press(Key::Esc);
        }
        self.sink.events.drain(..)
    }
}

fn lettered(letter: u8, shift: bool) -> Option<Key> {
    let arrow = |index: u8| [Direction::Up, Direction::Down, Direction::Right, Direction::Left][usize::from(index)];
    match letter {
        b'A'..=b'D' if shift => Some(Key::ShiftArrow(arrow(letter - b'A'))),
        b'A'..=b'D' => Some(Key::Arrow(arrow(letter - b'A'))),
        // urxvt
        b'a'..=b'd' => Some(Key::ShiftArrow(arrow(letter - b'a'))),
        b'H' => Some(Key::Home),
        b'F' => Some(Key::End),
        b'M' => Some(Key::Enter),
        _ => None,
    }
}

/// A key by its code in the kitty protocol, which is its character if it has one.
fn coded(code: i64, shift: bool, control: bool) -> Option<Key> {
    Some(match code {
        27 => Key::Esc,
        10 | 13 | 57414 => Key::Enter,
        9 => Key::Tab,
        8 | 127 => Key::Backspace,
        1..=26 => Key::Ctrl(char::from(b'a' + code as u8 - 1)),
        // The keypad.
        57399..=57408 => Key::Char(char::from(b'0' + (code - 57399) as u8)),
        57412 => Key::Char('-'),
        57413 => Key::Char('+'),
        57417..=57420 => lettered(b"DCAB"[(code - 57417) as usize], shift)?,
        57421..=57424 => [Key::PageUp, Key::PageDown, Key::Home, Key::End][(code - 57421) as usize],
        57344..=63743 => return None,
        _ => match char::from_u32(code.try_into().ok()?).filter(|symbol| !symbol.is_control())? {
            symbol if control => Key::Ctrl(symbol),
            symbol => Key::Char(if shift { symbol.to_ascii_uppercase() } else { symbol }),
        },
    })
}

impl Sink {
    fn press(&mut self, key: Key) {
        self.events.push(Event::Key(key, Action::Press));
    }

    fn mouse(&mut self, button: i64, x: i64, y: i64, released: bool) {
        let shift = button & 4 != 0;
        let mouse = match button & !0x1c {
            0 if released => Mouse::Release,
            0 => Mouse::Press,
            32 => Mouse::Drag,
            64 => Mouse::Wheel(if shift { Direction::Left } else { Direction::Up }),
            65 => Mouse::Wheel(if shift { Direction::Right } else { Direction::Down }),
            66 => Mouse::Wheel(Direction::Left),
            67 => Mouse::Wheel(Direction::Right),
            _ => return,
        };
        let cell = |number: i64| (number.clamp(1, u16::MAX.into()) - 1) as u16;
        self.events.push(Event::Mouse(mouse, Position::new(cell(x), cell(y))));
    }
}

impl VTActor for Sink {
    fn print(&mut self, symbol: char) {
        self.events.extend(coded(u32::from(symbol).into(), false, false).map(|key| Event::Key(key, Action::Press)));
    }

    fn execute_c0_or_c1(&mut self, control: u8) {
        self.print(control.into());
    }

    fn csi_dispatch(&mut self, parameters: &[CsiParam], _: bool, last: u8) {
        let (mark, parameters) = match parameters {
            [CsiParam::P(mark @ b'<'..=b'?'), rest @ ..] => (*mark, rest),
            _ => (0, parameters),
        };
        // Fields lie between semicolons, and the parts of a field between colons.
        let part = |field: usize, part: usize| {
            let field = parameters.split(|parameter| *parameter == CsiParam::P(b';')).nth(field)?;
            field.split(|parameter| *parameter == CsiParam::P(b':')).nth(part)?.first()?.as_integer()
        };
        let numbers = || parameters.iter().filter_map(CsiParam::as_integer).collect();
        let (first, modifiers) = (part(0, 0).unwrap_or(0), part(1, 0).unwrap_or(1).max(1) - 1);
        let (shift, control) = (modifiers & 1 != 0, modifiers & 4 != 0);
        let key = match (mark, last) {
            (b'?', b'c') => return self.events.push(Event::Reply(Reply::Primary(numbers()))),
            (b'>', b'c') => return self.events.push(Event::Reply(Reply::Secondary(numbers()))),
            (b'?', b'u') => return self.events.push(Event::Reply(Reply::KeyboardFlags(first))),
            (0, b'R') => return self.events.push(Event::Reply(Reply::Cursor { column: modifiers + 1 })),
            (0, b'O') => return self.events.push(Event::FocusLost),
            (b'<', b'M' | b'm') => return self.mouse(first, modifiers + 1, part(2, 0).unwrap_or(1), last == b'm'),
            (0, b'M') => return self.pending = Pending::Mouse([0; 3], 0),
            (0, b'[') => return self.pending = Pending::Shifted { is_known: false },
            (0, b'u') => coded(first, shift, control),
            (0, b'~') => {
                [(1, Key::Home), (7, Key::Home), (4, Key::End), (8, Key::End), (5, Key::PageUp), (6, Key::PageDown)]
                    .into_iter()
                    .find_map(|(number, key)| (number == first).then_some(key))
            }
            (0, _) => lettered(last, shift),
            _ => None,
        };
        let action = match part(1, 1) {
            Some(2) => Action::Repeat,
            Some(3) => Action::Release,
            _ => Action::Press,
        };
        self.events.extend(key.map(|key| Event::Key(key, action)));
    }

    fn dcs_hook(&mut self, mode: u8, _: &[i64], _: &[u8], _: bool) {
        self.version = (mode == b'|').then(Vec::new);
    }

    fn dcs_put(&mut self, byte: u8) {
        if let Some(version) = self.version.as_mut().filter(|version| version.len() < 64) {
            version.push(byte);
        }
    }

    fn dcs_unhook(&mut self) {
        let version = self.version.take().map(|version| String::from_utf8_lossy(&version).into_owned());
        self.events.extend(version.map(|version| Event::Reply(Reply::Version(version))));
    }

    fn esc_dispatch(&mut self, _: &[i64], _: &[u8], _: bool, _: u8) {}

    fn osc_dispatch(&mut self, _: &[&[u8]]) {}

    fn apc_dispatch(&mut self, _: Vec<u8>) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(packets: &[&[u8]]) -> Vec<Event> {
        let (mut decoder, now) = (Decoder::new(), Instant::now());
        packets.iter().for_each(|packet| decoder.feed(packet, now));
        decoder.events(now + ESCAPE_WAIT).collect()
    }

    #[test]
    fn sequences_mean_the_same_wherever_they_are_split() {
        let press = |key| Event::Key(key, Action::Press);
        let cases: [(&[u8], Event); 17] = [
            (b"\x1b[C", press(Key::Arrow(Direction::Right))),
            (b"\x1bOA", press(Key::Arrow(Direction::Up))),
            (b"\x1b[1;2D", press(Key::ShiftArrow(Direction::Left))),
            (b"\x1b[c", press(Key::ShiftArrow(Direction::Right))),
            (b"\x1b[1;129:3B", Event::Key(Key::Arrow(Direction::Down), Action::Release)),
            (b"\x1b[99;5u", press(Key::Ctrl('c'))),
            (b"\x1b[27u", press(Key::Esc)),
            (b"\x1b[6~", press(Key::PageDown)),
            ("é".as_bytes(), press(Key::Char('é'))),
            (b"\x1b", press(Key::Esc)),
            (b"\x1b[<32;5;7M", Event::Mouse(Mouse::Drag, Position::new(4, 6))),
            (b"\x1b[M q!", Event::Mouse(Mouse::Press, Position::new(80, 0))),
            (b"\x1b[?62;c", Event::Reply(Reply::Primary(vec![62]))),
            (b"\x1b[>41;379;0c", Event::Reply(Reply::Secondary(vec![41, 379, 0]))),
            (b"\x1bP>|XTerm(379)\x1b\\", Event::Reply(Reply::Version("XTerm(379)".to_owned()))),
            (b"\x1b[12;40R", Event::Reply(Reply::Cursor { column: 40 })),
            (b"\x1b[?3u", Event::Reply(Reply::KeyboardFlags(3))),
        ];
        for (bytes, event) in cases {
            for split in 0..bytes.len() {
                assert_eq!(
                    decode(&[&bytes[..split], &bytes[split..]]),
                    std::slice::from_ref(&event),
                    "{bytes:?} at {split}"
                );
            }
        }
    }

    #[test]
    fn alt_and_a_key_is_not_esc() {
        assert_eq!(decode(&[b"\x1bx"]), [Event::Key(Key::Char('x'), Action::Press)]);
    }

    #[test]
    fn ctrl_c_is_heard_after_any_rubbish() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let alphabet = b"\x1b\x1b[[[OPM0199;;:<>?|~ucR\\\x90\xc3\xff";
            let rubbish: Vec<u8> = (0..random.usize(..40)).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
            assert_eq!(decode(&[&rubbish, b"\x03"]).last(), Some(&Event::Key(Key::Ctrl('c'), Action::Press)));
        }
    }
}
