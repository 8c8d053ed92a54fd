//! A link and an emulator at the two ends of a simulated network, on a clock of their own.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use ratatui::layout::Size;
use tilescroll::link::{Environment, Link, LinkOptions};
use tilescroll::runtime::{App, FrameLoop};

use super::emulator::{Emulator, Kind};

pub const fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

pub struct Network {
    pub link: Link,
    /// The emulator gets each write at once. The delays show in when its answers come back.
    pub emulator: Emulator,
    pub now: Instant,
    pub bytes_per_second: f64,
    pub round_trip: Duration,
    /// Nothing moves either way before this.
    pub stalled_until: Instant,
    /// No output moves before this, but keys still arrive.
    pub output_stalled_until: Instant,
    /// So many of the next answers never arrive.
    pub answers_to_lose: usize,
    /// When the last byte that was sent leaves the network's queue.
    pub drained_at: Instant,
    pub bytes_sent: usize,
    /// tmux 3.6 holds its own answers back behind a palette query that gets none.
    held_until: Instant,
    pub on_the_way_back: VecDeque<(Instant, String)>,
}

impl Network {
    pub fn new(kind: Kind, size: Size, options: LinkOptions, kilobits: u32, round_trip: Duration) -> Self {
        Self::to(Emulator::strict(kind, size.width, size.height), options, kilobits, round_trip)
    }

    pub fn to(emulator: Emulator, options: LinkOptions, kilobits: u32, round_trip: Duration) -> Self {
        let now = Instant::now();
        let (kind, (columns, rows)) = (emulator.kind, emulator.terminal.size());
        let size = Size::new(columns as u16, rows as u16);
        let term = if kind == Kind::Screen { "screen" } else { "xterm" };
        let environment = Environment::from_fn(|name| (name == "TERM").then(|| term.to_owned()));
        let mut network = Self {
            link: Link::new(environment, options, size, now),
            emulator,
            now,
            bytes_per_second: f64::from(kilobits) * 125.0,
            round_trip,
            stalled_until: now,
            output_stalled_until: now,
            answers_to_lose: 0,
            drained_at: now,
            bytes_sent: 0,
            held_until: now,
            on_the_way_back: VecDeque::new(),
        };
        network.flush();
        network
    }

    pub fn flush(&mut self) {
        let bytes = self.link.output().len();
        if bytes == 0 {
            return;
        }
        let answers = self.emulator.feed(self.link.output());
        let has_palette_query = self.link.output().windows(4).any(|bytes| bytes == b"\x1b]4;");
        self.link.consume(bytes);
        self.bytes_sent += bytes;
        let start = self.drained_at.max(self.now).max(self.stalled_until).max(self.output_stalled_until);
        self.drained_at = start + Duration::from_secs_f64(bytes as f64 / self.bytes_per_second);
        for answer in answers {
            // A multiplexer is on our side of the network, and gives most answers itself.
            let is_multiplexer =
                self.emulator.kind.is_tmux() || matches!(self.emulator.kind, Kind::Screen | Kind::Zellij);
            let is_local = is_multiplexer && !answer.starts_with("\x1b]");
            self.send_back(
                if is_local { self.now.max(self.held_until) } else { self.drained_at + self.round_trip },
                answer,
            );
        }
        if has_palette_query && self.emulator.ignored_query == Some("]4;") {
            self.held_until = self.now + millis(3000);
        }
    }

    pub fn press(&mut self, key: &str) {
        self.press_after(Duration::ZERO, key);
    }

    pub fn press_after(&mut self, delay: Duration, key: &str) {
        self.send_back(self.now + delay + self.round_trip / 2, key.to_owned());
    }

    fn send_back(&mut self, arrives_at: Instant, text: String) {
        let index = self.on_the_way_back.partition_point(|(at, _)| *at <= arrives_at);
        self.on_the_way_back.insert(index, (arrives_at, text));
    }

    /// Runs a loop for so long, a millisecond at a time.
    pub fn drive(&mut self, frames: &mut FrameLoop<impl App>, time: Duration) {
        for _ in 0..time.as_millis() {
            self.pass(millis(1));
            let now = self.now;
            assert_eq!(frames.handle_input(&mut self.link, now), None);
            frames.send_frame_if_due(&mut self.link, || now);
            self.flush();
        }
    }

    /// Lets time pass, and hands the link what has arrived by then.
    pub fn pass(&mut self, time: Duration) {
        self.now += time;
        while self.now >= self.stalled_until && self.on_the_way_back.front().is_some_and(|(at, _)| *at <= self.now) {
            let (_, text) = self.on_the_way_back.pop_front().unwrap();
            if text.starts_with('\x1b') && self.answers_to_lose > 0 {
                self.answers_to_lose -= 1;
            } else {
                let (head, tail) = text.as_bytes().split_at(self.bytes_sent % text.len());
                self.link.receive(head, self.now);
                self.link.receive(tail, self.now);
            }
        }
        self.link.receive(&[], self.now);
        self.flush();
    }
}
