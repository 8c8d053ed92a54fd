//! Tells whether the bytes that a program has written directly to the backend can have drawn anything.
//!
//! A program writes such bytes to paint the cells that it has marked as skipped. ratatui tells a backend nothing of
//! those cells, so the bytes are the only sign of them.

/// Whether the bytes hold nothing but sequences that leave every cell as it is: modes, cursor moves, colours, queries,
/// titles and the clipboard. If the screen `is_blank`, erasing and switching to or from the alternate screen count as
/// harmless too.
pub(super) fn leave_cells_alone(bytes: &[u8], is_blank: bool) -> bool {
    let mut sequences = bytes.split(|&byte| byte == 0x1b);
    let before_first = sequences.next().unwrap_or_default();
    is_silent(before_first) && sequences.all(|sequence| leaves_cells_alone(sequence, is_blank))
}

fn is_silent(text: &[u8]) -> bool {
    text.iter().all(|byte| matches!(byte, b'\r' | 0x07))
}

/// Whether one escape sequence, and any text after it, leaves every cell as it is. `sequence` is all that lies between
/// one escape byte and the next.
fn leaves_cells_alone(sequence: &[u8], is_blank: bool) -> bool {
    match sequence {
        [b'[', rest @ ..] => {
            let Some(end) = rest.iter().position(|byte| (0x40..0x7f).contains(byte)) else { return false };
            let changes_screen = rest[..end].split(|byte| b"?;".contains(byte)).any(is_screen_mode);
            let is_harmless = match rest[end] {
                b'h' | b'l' => is_blank || !changes_screen,
                b'J' | b'K' => is_blank,
                last => b"ABCDGHcdmnqtu".contains(&last),
            };
            is_harmless && is_silent(&rest[end + 1..])
        }
        [b']', b'0'..=b'2', b';', rest @ ..] | [b']', b'5', b'2', b';', rest @ ..] => {
            rest.iter().position(|&byte| byte == 0x07).is_none_or(|end| is_silent(&rest[end..]))
        }
        // ST ends a string, and DECSC and DECRC save and restore the cursor.
        [b'\\' | b'7' | b'8', rest @ ..] => is_silent(rest),
        _ => false,
    }
}

/// Whether a mode switches to the alternate screen, or back.
fn is_screen_mode(number: &[u8]) -> bool {
    matches!(number, b"47" | b"1047" | b"1049")
}
