//! Feeds any bytes to a link as its terminal's, and draws. The link must still hear Ctrl-C afterwards.
#![no_main]

use std::time::{Duration, Instant};

use ratatui::layout::Size;
use tilescroll::link::{Environment, Input, Link, LinkOptions};
use tilescroll::runtime::{App, Frame, FrameLoop, Outcome, Request};

struct Blank;

impl App for Blank {
    fn handle(&mut self, _: &Input, _: &mut Link) -> Outcome {
        Outcome::Unchanged
    }

    fn draw(&mut self, _: &mut Frame) {}
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut now = Instant::now();
    let mut link = Link::new(Environment::default(), LinkOptions::default(), Size::new(12, 3), now);
    let mut frames = FrameLoop::new(Blank, now);
    for packet in data.split(|&byte| byte == 0) {
        now += Duration::from_millis(packet.len() as u64 * 20);
        link.consume(link.output().len());
        link.receive(packet, now);
        while frames.handle_input(&mut link, now).is_some() {}
        link.redraw();
        frames.send_frame_if_due(&mut link, || now);
    }
    link.receive(b"\x03", now);
    assert_eq!(std::iter::from_fn(|| frames.handle_input(&mut link, now)).last(), Some(Request::Quit));
});
