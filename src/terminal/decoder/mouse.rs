//! Decodes mouse reports, in SGR's form and in the old X10 form.

use crossterm::event::{KeyModifiers, MouseButton, MouseEvent, MouseEventKind};

/// These bits of a report's code number the button, or the wheel's direction.
const BUTTON: i64 = 3;
const SHIFT: i64 = 4;
const ALT: i64 = 8;
const CONTROL: i64 = 16;
/// This button number stands for no button.
const NO_BUTTON: i64 = 3;
const MOTION: i64 = 32;
const WHEEL: i64 = 64;

/// `code` holds the button and the modifiers. `column` and `row` count from 1.
pub(super) fn event(code: i64, column: i64, row: i64, is_release: bool) -> Option<MouseEvent> {
    let number = code & BUTTON;
    let button = [MouseButton::Left, MouseButton::Middle, MouseButton::Right].get(number as usize).copied();
    let wheel =
        [MouseEventKind::ScrollUp, MouseEventKind::ScrollDown, MouseEventKind::ScrollLeft, MouseEventKind::ScrollRight];
    let kind = match code & !(SHIFT | ALT | CONTROL | BUTTON) {
        WHEEL => wheel[number as usize],
        MOTION => button.map_or(MouseEventKind::Moved, MouseEventKind::Drag),
        // The old form of report does not say which button was let go.
        0 if number == NO_BUTTON => MouseEventKind::Up(MouseButton::Left),
        0 if is_release => MouseEventKind::Up(button?),
        0 => MouseEventKind::Down(button?),
        _ => return None,
    };
    let mut modifiers = KeyModifiers::NONE;
    modifiers.set(KeyModifiers::SHIFT, code & SHIFT != 0);
    modifiers.set(KeyModifiers::ALT, code & ALT != 0);
    modifiers.set(KeyModifiers::CONTROL, code & CONTROL != 0);
    let from_zero = |number: i64| (number.clamp(1, u16::MAX.into()) - 1) as u16;
    Some(MouseEvent { kind, column: from_zero(column), row: from_zero(row), modifiers })
}
