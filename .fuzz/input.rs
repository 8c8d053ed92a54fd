//! Feeds any bytes to the parser of terminal input, which must still hear Ctrl-C afterwards.
#![no_main]

#[allow(dead_code)]
#[path = "../src/terminal/input.rs"]
mod input;

use input::{Action, Decoder, Event, Key};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (mut decoder, now) = (Decoder::new(), std::time::Instant::now());
    data.split(|&byte| byte == 0).for_each(|packet| decoder.feed(packet, now));
    decoder.feed(b"\x03", now);
    assert_eq!(decoder.events(now).last(), Some(Event::Key(Key::Ctrl('c'), Action::Press)));
});
