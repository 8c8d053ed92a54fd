//! Tells whether the bytes that a program has written directly to the backend can have drawn anything.
//!
//! A program writes such bytes to paint the cells that it has marked as skipped. ratatui tells a backend nothing of
//! those cells, so the bytes are the only sign of them.

/// These private modes change no cell and no later drawing: the cursor's look, reports of the mouse, the focus and pastes,
/// and synchronized updates.
const HARMLESS_MODES: [&str; 12] =
    ["12", "25", "1000", "1002", "1003", "1004", "1005", "1006", "1007", "1015", "2004", "2026"];

/// Whether the bytes hold nothing but sequences that leave every cell, and all later drawing, as they are: some modes,
/// cursor moves, queries, titles and the clipboard. Before the first frame, clearing the screen and entering the
/// alternate one are harmless too.
pub(super) fn are_harmless(bytes: &[u8], is_before_first_frame: bool) -> bool {
    let mut sequences = bytes.split(|&byte| byte == 0x1b);
    let before_first = sequences.next().unwrap_or_default();
    is_silent(before_first) && sequences.all(|sequence| is_harmless_sequence(sequence, is_before_first_frame))
}

fn is_silent(text: &[u8]) -> bool {
    text.iter().all(|byte| matches!(byte, b'\r' | 0x07))
}

/// Whether one escape sequence, and any text after it, leaves every cell as it is. `sequence` is all that lies between
/// one escape byte and the next.
fn is_harmless_sequence(sequence: &[u8], is_before_first_frame: bool) -> bool {
    match sequence {
        [b'[', rest @ ..] => {
            let Some(end) = rest.iter().position(|byte| (0x40..0x7f).contains(byte)) else { return false };
            let is_harmless = match (&rest[..end], rest[end]) {
                (b"?1049", b'h') | (_, b'J' | b'K') => is_before_first_frame,
                ([b'?', mode @ ..], b'h' | b'l') => HARMLESS_MODES.iter().any(|known| known.as_bytes() == mode),
                (b"" | b"0", b'm') => true,
                (_, last) => b"ABCDGHcdnqtu".contains(&last),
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
