//! A terminal for as long as the viewer has it. Dropping the session puts the terminal back, on a panic too.

use std::io;
use std::time::{Duration, Instant};

use ratatui::buffer::Buffer;
use ratatui::layout::{Rect, Size};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGTSTP, SIGWINCH};

use super::input::{Decoder, Event, Reply};
use super::pacer::{Pacer, Urgency};
use super::probe::{Environment, Probe};
use super::tty::{self, Tty, Waker};
use super::{Capabilities, Presenter, Scroll};

const ACKNOWLEDGE: &[u8] = b"\x1b[6n";
/// Its reply comes after those to all earlier queries.
const LAST_QUERY: &[u8] = b"\x1b[c";

/// How long the first frame waits for the probe's answers: briefly for a cheaper frame, and longer to spare
/// painting it twice in different colours.
const WAIT_FOR_SAVINGS: Duration = Duration::from_millis(20);
const WAIT_FOR_COLORS: Duration = Duration::from_millis(350);
/// How long the last replies are waited for, from a terminal that has answered before and from one that has not.
const WAIT_FOR_REPLIES: Duration = Duration::from_secs(2);
const WAIT_FOR_SILENT: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub(crate) struct Options {
    pub may_shift: bool,
    pub ascii_only: bool,
    pub colors_are_chosen: bool,
}

/// Why the session cannot go on.
#[derive(Debug)]
pub(crate) enum Ended {
    Signal(i32),
    Failed(io::Error),
}

impl From<io::Error> for Ended {
    fn from(error: io::Error) -> Self {
        // The signal may never come, but this means the same.
        if error.raw_os_error() == Some(rustix::io::Errno::IO.raw_os_error()) {
            Self::Signal(SIGHUP)
        } else {
            Self::Failed(error)
        }
    }
}

pub(crate) struct Sent {
    pub bytes: usize,
    pub changed: usize,
    pub is_complete: bool,
}

pub(crate) struct Session {
    tty: Tty,
    options: Options,
    decoder: Decoder,
    pub probe: Probe,
    pub pacer: Pacer,
    presenter: Presenter,
    pub size: Size,
    /// The screen must be drawn again, though nothing in the picture has changed.
    pub is_stale: bool,
    pub reports_releases: bool,
    /// When the screen was entered, while it is.
    entered_at: Option<Instant>,
    /// Queries for the primary device attributes that are still out.
    unanswered: usize,
}

impl Session {
    pub fn open(options: Options) -> io::Result<Self> {
        let mut session = Self {
            tty: Tty::new()?,
            options,
            decoder: Decoder::new(),
            probe: Probe::new(Environment::read()),
            pacer: Pacer::new(Instant::now()),
            presenter: Presenter::new(Capabilities::PLAIN),
            size: Size::ZERO,
            is_stale: true,
            reports_releases: false,
            entered_at: None,
            unanswered: 0,
        };
        session.enter()?;
        Ok(session)
    }

    pub fn waker(&self) -> io::Result<Waker> {
        self.tty.waker()
    }

    fn enter(&mut self) -> io::Result<()> {
        self.tty.enter()?;
        let (now, queries) = (Instant::now(), Probe::queries(self.options.ascii_only));
        (self.entered_at, self.unanswered, self.pacer) = (Some(now), 1, Pacer::new(now));
        self.pacer.sent(queries.len(), now);
        self.tty.queue(queries.as_bytes());
        self.redraw();
        self.tty.flush()
    }

    /// Leaves no reply, and no release of the last key, for the shell to read.
    fn leave(&mut self) -> io::Result<()> {
        if self.entered_at.take().is_none() {
            return Ok(());
        }
        let drained = self.tty.leave_screen().and_then(|()| self.drain());
        self.tty.leave_raw_mode().and(drained)
    }

    fn drain(&mut self) -> io::Result<()> {
        self.tty.queue(LAST_QUERY);
        self.tty.flush()?;
        self.unanswered += 1;
        let (mut heard_at, mut input) = (Instant::now(), [0; 4096]);
        while self.unanswered > 0 {
            let patience =
                if self.pacer.has_heard() { WAIT_FOR_REPLIES + 2 * self.pacer.round_trip() } else { WAIT_FOR_SILENT };
            if heard_at.elapsed() > patience {
                break;
            }
            let (bytes, now) = (self.tty.wait(Some(heard_at + patience), &mut input)?, Instant::now());
            self.decoder.feed(bytes, now);
            for event in self.decoder.events(now) {
                match event {
                    Event::Reply(Reply::Primary(_)) => self.unanswered = self.unanswered.saturating_sub(1),
                    Event::Reply(Reply::Cursor { .. }) => self.pacer.answered(now),
                    _ => continue,
                }
                heard_at = now;
            }
        }
        Ok(())
    }

    /// Gives the shell back until the job goes on.
    pub fn suspend(&mut self) -> io::Result<()> {
        if Tty::can_stop() {
            self.leave()?;
            self.tty.stop()?;
            self.enter()?;
        }
        Ok(())
    }

    /// Forgets what is on the screen, and reads its size again.
    pub fn redraw(&mut self) {
        (self.size, self.is_stale) = (tty::size().unwrap_or_default(), true);
        self.presenter.invalidate();
    }

    /// Sleeps until something happens, or until a time, and adds what the user did to `events`.
    pub fn wait(&mut self, until: Option<Instant>, events: &mut Vec<Event>) -> Result<(), Ended> {
        let mut input = [0; 4096];
        let bytes = self.tty.wait(until.into_iter().chain(self.decoder.deadline()).min(), &mut input)?;
        let now = Instant::now();
        if !bytes.is_empty() {
            self.decoder.feed(bytes, now);
        }
        for event in self.decoder.events(now) {
            let Event::Reply(reply) = event else {
                events.push(event);
                continue;
            };
            match reply {
                Reply::Cursor { .. } => self.pacer.answered(now),
                Reply::Primary(_) => self.unanswered = self.unanswered.saturating_sub(1),
                Reply::KeyboardFlags(flags) => {
                    self.reports_releases = flags & 2 != 0;
                    self.tty.push_keyboard();
                }
                Reply::Secondary(_) | Reply::Version(_) => {}
            }
            self.probe.hear(reply);
            self.pacer.is_relay = self.probe.is_relay();
        }
        self.tty.flush()?;
        while let Some(signal) = self.tty.take_signal() {
            match signal {
                SIGWINCH => self.redraw(),
                SIGTSTP => self.suspend()?,
                // Stopped from outside: the shell may have changed any mode since.
                SIGCONT => self.tty.leave_raw_mode().and_then(|()| self.enter())?,
                _ => return Err(Ended::Signal(signal)),
            }
            // No key is known to be down any more.
            events.extend((signal != SIGWINCH).then_some(Event::FocusLost));
        }
        Ok(())
    }

    /// When a frame may be sent, unless something happens first.
    pub fn ready_at(&self, urgency: Urgency, now: Instant) -> Instant {
        if self.tty.is_backed_up() {
            return now + Duration::from_secs(60);
        }
        let waits_for_colors = !self.options.colors_are_chosen && self.probe.colors_are_open();
        let wait = if waits_for_colors { WAIT_FOR_COLORS } else { WAIT_FOR_SAVINGS };
        let probed_at = self.entered_at.filter(|_| !self.probe.is_complete()).map(|entered_at| entered_at + wait);
        self.pacer.ready_at(urgency, now).max(probed_at).unwrap_or(now)
    }

    pub fn buffer(&mut self) -> &mut Buffer {
        self.presenter.buffer(self.size)
    }

    /// Sends the frame in [`Self::buffer`], or as much of it as the link has room for.
    pub fn present(&mut self, scrolls: &[Scroll], urgent: &[Rect]) -> io::Result<Sent> {
        self.presenter.set_capabilities(if self.options.may_shift {
            self.probe.capabilities()
        } else {
            Capabilities::PLAIN
        });
        let frame = self.presenter.encode(scrolls, self.pacer.budget(), urgent);
        self.is_stale = !frame.is_complete;
        if !frame.bytes.is_empty() {
            self.tty.queue(frame.bytes);
            self.tty.queue(ACKNOWLEDGE);
            self.pacer.sent(frame.bytes.len(), Instant::now());
            self.tty.flush()?;
        }
        Ok(Sent { bytes: frame.bytes.len(), changed: frame.changed, is_complete: frame.is_complete })
    }

    /// After a hang-up there is no one to answer.
    pub fn abandon(mut self) {
        if self.entered_at.take().is_some() {
            let _ = self.tty.leave_screen().and_then(|()| self.tty.flush());
            let _ = self.tty.leave_raw_mode();
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // If this fails the terminal is gone, and there is nowhere to say so.
        let _ = self.leave();
    }
}
