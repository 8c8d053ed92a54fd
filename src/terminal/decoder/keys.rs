//! Decodes the ways in which terminals spell keys: plain characters, the VT220's and xterm's sequences, and kitty's
//! protocol.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use super::parameters::Parameters;
use crate::terminal::input::Input;

/// The letters of the Russian and Ukrainian layouts, above the US keys that they share. Only kitty's protocol reports
/// the key behind a letter, so other terminals need this table.
const CYRILLIC_KEYS: &str = "йцукенгшщзхъфывапролджэячсмитьбюіїє";
const US_KEYS: &str = "qwertyuiop[]asdfghjkl;'zxcvbnm,.s]'";

/// The modifiers are listed in the order of their bits in a sequence's modifier field.
const MODIFIERS: [KeyModifiers; 6] = [
    KeyModifiers::SHIFT,
    KeyModifiers::ALT,
    KeyModifiers::CONTROL,
    KeyModifiers::SUPER,
    KeyModifiers::HYPER,
    KeyModifiers::META,
];

/// Decodes a character that came as itself, which may be a control character.
pub(super) fn typed(character: char, modifiers: KeyModifiers) -> Option<Input> {
    let control = modifiers | KeyModifiers::CONTROL;
    let key = match character {
        '\0' => KeyEvent::new(KeyCode::Char(' '), control),
        '\x08' => KeyEvent::new(KeyCode::Backspace, modifiers),
        '\n' => KeyEvent::new(KeyCode::Enter, modifiers),
        '\x01'..='\x1a' if !matches!(character, '\t' | '\r') => {
            KeyEvent::new(KeyCode::Char(char::from(b'a' + character as u8 - 1)), control)
        }
        _ => KeyEvent::new(by_code_point(u32::from(character).into())?, modifiers),
    };
    Some(input(key, None))
}

/// Decodes a key whose sequence ends in a letter, after either `CSI` or `SS3`.
pub(super) fn by_letter(letter: u8) -> Option<KeyEvent> {
    let arrows = [KeyCode::Up, KeyCode::Down, KeyCode::Right, KeyCode::Left];
    Some(match letter {
        b'A'..=b'D' => arrows[usize::from(letter - b'A')].into(),
        // urxvt sends a small letter for an arrow with Shift.
        b'a'..=b'd' => KeyEvent::new(arrows[usize::from(letter - b'a')], KeyModifiers::SHIFT),
        b'H' => KeyCode::Home.into(),
        b'F' => KeyCode::End.into(),
        b'M' => KeyCode::Enter.into(),
        b'P'..=b'S' => KeyCode::F(letter - b'P' + 1).into(),
        b'Z' => KeyEvent::new(KeyCode::BackTab, KeyModifiers::SHIFT),
        _ => return None,
    })
}

/// Decodes the keys in `CSI key ; modifiers : kind ; text FINAL`. There are several if an input method gives several
/// letters.
pub(super) fn from_sequence(parameters: Parameters, final_byte: u8) -> Vec<Input> {
    let number = parameters.field(0).unwrap_or(0);
    let key = match final_byte {
        b'u' => by_code_point(number).map(KeyEvent::from),
        b'~' => by_number(number).map(KeyEvent::from),
        letter => by_letter(letter),
    };
    // The field holds the bits plus one.
    let bits = parameters.field(1).unwrap_or(1).max(1) - 1;
    let held = (0..).zip(MODIFIERS).filter(|(bit, _)| bits >> bit & 1 == 1).map(|(_, modifier)| modifier);
    let modifiers = KeyModifiers::from_iter(held.chain(key.map(|key| key.modifiers)));
    let kind = match parameters.part(1, 1) {
        Some(2) => KeyEventKind::Repeat,
        Some(3) => KeyEventKind::Release,
        _ => KeyEventKind::Press,
    };

    // kitty's first field is the key's character, then that with Shift, and then that on a US keyboard.
    let shifted = parameters.part(0, 1).and_then(character);
    let us_layout_char = parameters.part(0, 2).and_then(character);
    let mut codes: Vec<KeyCode> = parameters.parts(2).flatten().filter_map(character).map(KeyCode::Char).collect();
    if codes.is_empty() || final_byte != b'u' {
        let has_shift = modifiers.contains(KeyModifiers::SHIFT);
        codes = Vec::from_iter(key.map(|key| match key.code {
            KeyCode::Char(letter) if has_shift => KeyCode::Char(shifted.unwrap_or(letter.to_ascii_uppercase())),
            KeyCode::Tab if has_shift => KeyCode::BackTab,
            code => code,
        }));
    }
    let unshifted = key.and_then(|key| key.code.as_char());
    let to_input = |code| Input {
        unshifted: unshifted.filter(|&own| code != KeyCode::Char(own)),
        ..input(KeyEvent::new_with_kind(code, modifiers, kind), us_layout_char)
    };
    codes.into_iter().map(to_input).collect()
}

/// Adds the key of a US keyboard that a letter is on, so that shortcuts work in any layout.
fn input(mut key: KeyEvent, reported_us_char: Option<char>) -> Input {
    let KeyCode::Char(letter) = key.code else { return Event::Key(key).into() };
    // As in crossterm, Shift goes with capitals and with no other character.
    key.modifiers.set(KeyModifiers::SHIFT, letter.is_uppercase());
    let from_table = || {
        let small = letter.to_lowercase().next()?;
        CYRILLIC_KEYS.chars().zip(US_KEYS.chars()).find_map(|(cyrillic, us)| (cyrillic == small).then_some(us))
    };
    let us_char = if letter.is_ascii() { None } else { reported_us_char.or_else(from_table) };
    let us_layout_char = us_char.map(|us| if letter.is_uppercase() { us.to_ascii_uppercase() } else { us });
    // A control key types no text, so nothing is lost by naming it as other terminals do.
    if let Some(us) = us_layout_char.filter(|_| key.modifiers.contains(KeyModifiers::CONTROL)) {
        key.code = KeyCode::Char(us);
    }
    Input { event: Event::Key(key), us_layout_char, unshifted: None }
}

fn character(code_point: i64) -> Option<char> {
    char::from_u32(code_point.try_into().ok()?).filter(|character| !character.is_control())
}

/// kitty numbers the keys that have no character within Unicode's private use area.
fn by_code_point(code_point: i64) -> Option<KeyCode> {
    use KeyCode::{
        Backspace, Char, Delete, Down, End, Enter, Esc, Home, Insert, Left, PageDown, PageUp, Right, Tab, Up,
    };
    const KEYPAD_ZERO: i64 = 57399;
    const KEYPAD_PLUS: i64 = 57413;
    const KEYPAD_ENTER: i64 = 57414;
    const KEYPAD_LEFT: i64 = 57417;
    const KEYPAD_DELETE: i64 = 57426;
    Some(match code_point {
        9 => Tab,
        13 | KEYPAD_ENTER => Enter,
        27 => Esc,
        127 => Backspace,
        KEYPAD_ZERO..=KEYPAD_PLUS => Char(b"0123456789./*-+"[(code_point - KEYPAD_ZERO) as usize].into()),
        KEYPAD_LEFT..=KEYPAD_DELETE => {
            [Left, Right, Up, Down, PageUp, PageDown, Home, End, Insert, Delete][(code_point - KEYPAD_LEFT) as usize]
        }
        0xe000..=0xf8ff => return None,
        _ => Char(character(code_point)?),
    })
}

/// Decodes the key of `CSI number ~`.
fn by_number(number: i64) -> Option<KeyCode> {
    const FUNCTION_KEYS: [i64; 12] = [11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24];
    Some(match number {
        1 | 7 => KeyCode::Home,
        2 => KeyCode::Insert,
        3 => KeyCode::Delete,
        4 | 8 => KeyCode::End,
        5 => KeyCode::PageUp,
        6 => KeyCode::PageDown,
        _ => KeyCode::F((1..).zip(FUNCTION_KEYS).find(|&(_, known)| known == number)?.0),
    })
}
