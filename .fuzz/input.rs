//! Feeds any bytes to a link as its terminal's, and draws. The link must still hear Ctrl-C afterwards.
#![no_main]

use std::time::{Duration, Instant};

use ratatui::layout::Size;
use tilescroll::link::{Environment, Link, LinkOptions, Urgency};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut now = Instant::now();
    let mut link = Link::new(Environment::default(), LinkOptions::default(), Size::new(12, 3), now);
    for packet in data.split(|&byte| byte == 0) {
        now += Duration::from_millis(packet.len() as u64 * 20);
        link.consume(link.output().len());
        link.receive(packet, now);
        if link.is_ready(Urgency::Stream, now) {
            link.redraw();
            link.draw(now, |frame| frame.buffer.reset());
        }
    }
    link.receive(b"\x03", now);
    let last = std::iter::from_fn(|| link.next_input()).last().and_then(|input| input.event.as_key_press_event());
    assert!(last.is_some_and(|key| key.code.is_char('c') && !key.modifiers.is_empty()));
});
