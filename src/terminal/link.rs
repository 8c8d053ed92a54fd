//! The conversation with one terminal, with no I/O and no clock: bytes and the time go in, input and bytes come out.

mod glyph_choice;
mod report;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyCode, KeyboardEnhancementFlags};
use ratatui::buffer::Buffer;
use ratatui::layout::{Rect, Size};
use ratatui_scroll::stream::{EncodeOptions, FrameEncoder, RESTORE};
use ratatui_scroll::{Capabilities, Scroll};

pub use self::glyph_choice::GlyphChoice;
use self::glyph_choice::OuterTerminal;
use super::ack::AckQuery;
use super::decoder::{Answer, Decoded, Decoder};
use super::environment::Environment;
use super::graphics::{Graphics, Pictures, Route};
use super::input::Input;
use super::multiplexer::{Multiplexer, Pane};
use super::pacer::{FixedRate, Pacer, Urgency};
use super::probe::Probe;
use super::zellij::{self, DrawingPause};
use crate::debug::short_debug;
use crate::repertoire::{Colors, Glyphs};

/// The alternate screen, no cursor, and reports of focus, drags, far mouse positions and pastes. crossterm's own mouse
/// capture would report every move of the pointer.
const MODES_ON: &[u8] = b"\x1b[?1049h\x1b[?25l\x1b[?1004h\x1b[?1002h\x1b[?1006h\x1b[?2004h";
/// It clears the screen first, because stock GNU screen has no alternate one.
const MODES_OFF: &[u8] = b"\x1b[?2004l\x1b[?1006l\x1b[?1002l\x1b[?1004l\x1b[H\x1b[J\x1b[?25h\x1b[?1049l";
/// Turns on all of kitty's keyboard protocol, and asks which parts took. It reports releases, and which key is behind
/// a letter. Terminals that have not offered it would take these two for "restore cursor".
const PUSH_KEYBOARD: &[u8] = b"\x1b[>31u\x1b[?u";
const POP_KEYBOARD: &[u8] = b"\x1b[<u";

/// Answers have no sequence numbers, so two kinds of query alternate unevenly. Up to four lost answers in a row then
/// show as a break in the pattern.
const QUERY_CYCLE: [AckQuery; 5] =
    [AckQuery::Cursor, AckQuery::Attributes, AckQuery::Cursor, AckQuery::Attributes, AckQuery::Cursor];

/// How long the first frame waits for the probe's answers: briefly for a cheaper frame, and longer to spare
/// painting it twice in different colours.
const WAIT_FOR_SAVINGS: Duration = Duration::from_millis(20);
const WAIT_FOR_COLORS: Duration = Duration::from_millis(350);
/// How long the last answers are waited for, from a terminal that has answered before and from one that has not.
/// tmux 3.6 may hold an answer back for three seconds.
const WAIT_FOR_ANSWERS: Duration = Duration::from_millis(3500);
const WAIT_FOR_SILENT: Duration = Duration::from_millis(500);
/// A terminal that has not answered a palette query this long after the first one never will.
const WAIT_FOR_PALETTE: Duration = Duration::from_secs(1);
/// Bytes a second. Deleting all pictures may take 120 kB, and the last answers come only after that.
const SLOWEST_RATE: f64 = 3000.0;
/// tmux drops its unsent output, and redraws everything, when that passes 8 bytes a cell. Pieces stay well below it.
const MULTIPLEXER_PIECE_BYTES: usize = 32_000;

/// A server's client may claim any size, and each cell takes memory. Only so much of a larger screen is used.
const LARGEST_SCREEN: Size = Size::new(2048, 1024);

/// What the user has chosen in place of what a [`Link`] would find out.
///
/// ```
/// # use std::time::Instant;
/// # use ratatui::layout::Size;
/// use tilescroll::Colors;
/// use tilescroll::link::{Environment, Link, LinkOptions};
///
/// let mut options = LinkOptions::default();
/// options.colors = Some(Colors::Ansi16);
/// assert_eq!(Link::new(Environment::default(), options, Size::new(80, 24), Instant::now()).colors(), Colors::Ansi16);
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct LinkOptions {
    /// The colours to use.
    pub colors: Option<Colors>,
    /// The glyphs to use, if the terminal gives them one column.
    pub glyphs: Option<GlyphChoice>,
    /// Sends a plain diff, for a terminal that shifts wrongly.
    pub plain_diff: bool,
}

/// The next picture, and hints that make it cheaper or quicker. A wrong hint never costs a cell. [`Link`] has
/// an example.
#[non_exhaustive]
pub struct DrawTarget<'a> {
    /// It holds an earlier picture, so every cell must be drawn.
    pub buffer: &'a mut Buffer,
    /// How far the camera has moved since the last frame, and then how far any planes have that move otherwise.
    pub scrolls: &'a mut Vec<Scroll>,
    /// Areas that go first if the frame does not fit in one piece, such as a panel that a key has opened.
    pub urgent: &'a mut Vec<Rect>,
    /// The terminal's pictures, if real pixels are to be shown.
    pub pictures: Option<&'a mut Pictures>,
}

short_debug!(DrawTarget<'_>, |it| { area: it.buffer.area });

/// What [`Link::draw`] has sent.
///
/// ```
/// # use std::time::Instant;
/// # use ratatui::layout::Size;
/// # use tilescroll::link::*;
/// # let mut link = Link::new(Environment::default(), LinkOptions::default(), Size::new(80, 24), Instant::now());
/// let sent = link.draw(Instant::now(), |frame| frame.buffer.reset());
/// assert!(sent.bytes > 0 && link.draw(Instant::now(), |frame| frame.buffer.reset()).bytes == 0);
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sent {
    /// The bytes of this piece of the frame. Behind Zellij, it is an estimate of what Zellij sends on.
    pub bytes: usize,
    /// How many cells differed after shifting, including any that are left for the next piece.
    pub changed_cells: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Open {
        since: Instant,
    },
    Closed {
        /// When our last bytes should have left, at the latest.
        drained_at: Instant,
    },
}

/// Sets a terminal up, asks what it can do, decodes its input, and sends it frames no faster than they arrive.
///
/// Whoever owns the connection puts the terminal in raw mode, and then loops:
///
/// 1. Write [`output`](Self::output), and [`consume`](Self::consume) what was written.
/// 2. Wait for bytes until [`deadline`](Self::deadline), or until [`ready_at`](Self::ready_at) if a frame is wanted.
/// 3. Call [`receive`](Self::receive), with no bytes if none came, and handle each [`next_input`](Self::next_input).
/// 4. If a frame is wanted and the link is ready, [`draw`](Self::draw) the newest state.
///
/// To end, call [`close`](Self::close), and go on with the first three steps until [`is_done`](Self::is_done).
///
/// ```
/// use std::time::Instant;
///
/// use ratatui::{layout::Size, widgets::Widget};
/// use tilescroll::link::{Environment, Link, LinkOptions, Urgency};
///
/// let start = Instant::now();
/// let mut link = Link::new(Environment::default(), LinkOptions::default(), Size::new(80, 24), start);
/// link.consume(link.output().len());
///
/// // The terminal answers the queries, and the user presses a key.
/// link.receive(b"\x1b[2;6R\x1b[?62cx", start);
/// assert!(link.next_input().is_some_and(|input| input.event.is_key_press()));
///
/// assert!(link.needs_frame() && link.is_ready(Urgency::Awaited, start));
/// link.draw(start, |frame| "hello".render(frame.buffer.area, frame.buffer));
/// assert!(String::from_utf8_lossy(link.output()).contains("hello"));
/// ```
pub struct Link {
    options: LinkOptions,
    /// What the user has switched to since, from [`Self::glyph_choices`].
    switched_to: Option<GlyphChoice>,
    graphics: Graphics,
    outer: OuterTerminal,
    /// When [`Self::receive`] was last called. It stands for the present in calls that are given no time.
    received_at: Instant,
    state: State,
    decoder: Decoder,
    probe: Probe,
    pacer: Pacer,
    frames: FrameEncoder,
    finds_scrolls: bool,
    plain_area: Rect,
    size: Size,
    pane: Pane,
    drawing_pause: DrawingPause,
    needs_frame: bool,
    is_frame_in_part: bool,
    /// The parts of kitty's keyboard protocol that are on, once we have asked for it.
    keyboard: Option<KeyboardEnhancementFlags>,
    queries_sent: usize,
    scrolls: Vec<Scroll>,
    urgent: Vec<Rect>,
    inputs: VecDeque<Input>,
    output: Vec<u8>,
}

short_debug!(Link, |it| { size: it.size(), is_open: it.is_open() });

impl Link {
    /// Starts to set the terminal up. If a side of `size` is 0, the terminal is asked for its size.
    pub fn new(environment: Environment, options: LinkOptions, size: Size, now: Instant) -> Self {
        let mut link = Self {
            options,
            switched_to: None,
            graphics: Graphics::new(),
            outer: OuterTerminal::default(),
            received_at: now,
            state: State::Open { since: now },
            decoder: Decoder::new(),
            probe: Probe::new(environment),
            pacer: Pacer::new(now),
            frames: FrameEncoder::default(),
            finds_scrolls: false,
            plain_area: Rect::ZERO,
            size,
            pane: Pane::FullWidth,
            drawing_pause: DrawingPause::default(),
            needs_frame: true,
            is_frame_in_part: false,
            keyboard: None,
            queries_sent: 0,
            scrolls: Vec::new(),
            urgent: Vec::new(),
            inputs: VecDeque::new(),
            output: MODES_ON.to_vec(),
        };
        let is_ascii_only = options.glyphs == Some(GlyphChoice::Text(Glyphs::Ascii));
        for query in link.probe.ask(size, is_ascii_only, &mut link.output) {
            link.pacer.sent(0, query, now);
        }
        link
    }

    /// The bytes that are to be written to the terminal.
    pub fn output(&self) -> &[u8] {
        &self.output
    }

    /// Takes note that the first `count` bytes of the output have been written.
    pub fn consume(&mut self, count: usize) {
        self.output.drain(..count.min(self.output.len()));
    }

    /// Takes bytes from the terminal, and does whatever is due by now.
    pub fn receive(&mut self, bytes: &[u8], now: Instant) {
        self.received_at = now;
        self.decoder.feed(bytes, now);
        let mut has_news = false;
        for decoded in self.decoder.take(now) {
            match decoded {
                Decoded::Answer(answer) => has_news |= self.handle_answer(answer, now),
                Decoded::Input(input) if self.is_open() => {
                    self.pacer.user_acted(now);
                    if input.event == Event::FocusGained {
                        self.check_outer_terminal();
                    }
                    if self.is_in_zellij() {
                        let read_at = self.pacer.answered_at().filter(|_| self.pacer.is_all_answered());
                        self.drawing_pause.extend(read_at, now, &mut self.output);
                    }
                    self.inputs.push_back(input);
                }
                Decoded::Input(_) => {}
            }
        }
        if self.drawing_pause.ends_at.is_some_and(|ends_at| now >= ends_at) {
            self.drawing_pause.end(&mut self.output);
        }
        if has_news && self.probe.is_complete() && self.is_open() {
            self.ask_outer_terminal();
            self.apply_probe(now);
        }
        if self.is_open() && self.pacer.retry_at().is_some_and(|retry_at| now >= retry_at) {
            let query = self.write_query(self.pacer.retry_query());
            self.pacer.retried(query, now);
        }
    }

    /// Returns whether the answer told the probe anything new.
    fn handle_answer(&mut self, answer: Answer, now: Instant) -> bool {
        if let Some(query) = AckQuery::answered_by(&answer) {
            self.pacer.answered(query, now);
        }
        if let (Answer::KeyboardFlags(flags), Some(keyboard)) = (&answer, &mut self.keyboard) {
            *keyboard = KeyboardEnhancementFlags::from_bits_truncate(*flags as u8);
        }
        self.graphics.handle_answer(&answer);
        match answer {
            // tmux has given its own name by then, so this is that of the terminal it runs in.
            Answer::Version(name) if self.probe.is_complete() && self.multiplexer() == Some(Multiplexer::Tmux) => {
                self.set_outer_terminal(&name);
            }
            Answer::CellSize { .. } | Answer::GraphicsSupported => self.request_frame(),
            _ => {
                let assumed = (self.size(), self.colors(), self.glyphs());
                let is_news = self.probe.handle_answer(answer);
                if assumed != (self.size(), self.colors(), self.glyphs()) {
                    self.redraw();
                }
                return is_news;
            }
        }
        false
    }

    fn apply_probe(&mut self, now: Instant) {
        self.follow_glyph_choice();
        if self.probe.offers_keyboard_protocol && self.keyboard.is_none() {
            self.output.extend_from_slice(PUSH_KEYBOARD);
            self.keyboard = Some(KeyboardEnhancementFlags::empty());
        }
        if self.probe.forwards_palette_queries() {
            // The answers so far were tmux's own. From here on they come from across the link.
            self.pacer = Pacer::new(now);
            let query = self.write_query(AckQuery::Attributes);
            self.pacer.sent(0, query, now);
        } else {
            self.pacer.answers_are_local = self.probe.multiplexer().is_some();
            if self.is_in_zellij() {
                self.pacer.fixed_rate = FixedRate::OF_DELIVERED_BYTES;
            }
        }
    }

    /// Writes the query that travels furthest towards the user, which is usually the `wanted` one.
    fn write_query(&mut self, wanted: AckQuery) -> AckQuery {
        self.queries_sent += 1;
        let query = if self.probe.forwards_palette_queries() {
            // Themes set the first sixteen colours in tmux, which then answers for those itself.
            AckQuery::Palette((16 + self.queries_sent % 240) as u8)
        } else if self.probe.may_ask(wanted) {
            wanted
        } else if wanted == AckQuery::Cursor {
            AckQuery::Attributes
        } else {
            AckQuery::Cursor
        };
        query.write(&mut self.output);
        query
    }

    /// The oldest input that has not been taken yet.
    pub fn next_input(&mut self) -> Option<Input> {
        self.inputs.pop_front()
    }

    /// When [`receive`](Self::receive) should be called even if no bytes have come.
    pub fn deadline(&self) -> Option<Instant> {
        match self.state {
            State::Open { .. } => {
                [self.decoder.deadline(), self.pacer.retry_at(), self.drawing_pause.ends_at].into_iter().flatten().min()
            }
            State::Closed { .. } if self.pacer.is_all_answered() => {
                Some(self.outer.name_due_by.unwrap_or(self.received_at))
            }
            State::Closed { .. } if self.awaits_first_palette() => {
                self.outer.name_due_by.max(Some(self.pacer.started_at + WAIT_FOR_PALETTE))
            }
            State::Closed { drained_at } => {
                let heard_at = self.pacer.answered_at().map_or(drained_at, |answered_at| answered_at.max(drained_at));
                let wait = if self.pacer.answered_at().is_none() { WAIT_FOR_SILENT } else { WAIT_FOR_ANSWERS };
                Some(heard_at + wait + 2 * self.pacer.round_trip())
            }
        }
    }

    /// The size of the frames.
    pub fn size(&self) -> Size {
        let size = self.probe.size(self.size);
        Size::new(size.width.min(LARGEST_SCREEN.width), size.height.min(LARGEST_SCREEN.height))
    }

    /// Takes note of the terminal's new size, and paints everything again.
    pub fn resize(&mut self, size: Size) {
        self.size = size;
        if self.is_open() {
            self.graphics.ask_cell_size_again(&mut self.output);
        }
        self.check_outer_terminal();
        self.redraw();
    }

    /// The colours that frames should keep to.
    pub fn colors(&self) -> Colors {
        self.options.colors.unwrap_or_else(|| self.probe.colors())
    }

    fn piece_budget(&self) -> usize {
        match self.multiplexer() {
            None => self.pacer.budget(),
            // A key between two pieces would make Zellij send the first one's rows again.
            Some(Multiplexer::Zellij) => usize::MAX,
            Some(_) => self.pacer.budget().min(MULTIPLEXER_PIECE_BYTES),
        }
    }

    /// Whether a press of this key will be followed by a release.
    pub fn reports_release_of(&self, key: KeyCode) -> bool {
        let mut needed = KeyboardEnhancementFlags::REPORT_EVENT_TYPES;
        let is_text = matches!(key, KeyCode::Char(_) | KeyCode::Enter | KeyCode::Tab | KeyCode::Backspace);
        needed.set(KeyboardEnhancementFlags::REPORT_ALL_KEYS_AS_ESCAPE_CODES, is_text);
        self.keyboard.is_some_and(|flags| flags.contains(needed))
    }

    /// The multiplexer between us and the user's terminal, once it has made itself known.
    pub fn multiplexer(&self) -> Option<Multiplexer> {
        self.probe.multiplexer()
    }

    /// Says how our pane lies in the multiplexer. It is taken to be as wide as the terminal until then.
    pub fn set_pane(&mut self, pane: Pane) {
        self.pane = pane;
    }

    /// Makes frames look for what has scrolled, beyond what their hints say. That takes some time for each.
    pub fn set_finds_scrolls(&mut self, finds_scrolls: bool) {
        self.finds_scrolls = finds_scrolls;
    }

    /// Has this area sent again after each frame, with no shortcut, so that it can be compared with the rest.
    pub fn set_plain_area(&mut self, area: Rect) {
        self.plain_area = area;
    }

    /// Whether the terminal can be made to move its picture this way. If not, a scroll is a plain diff.
    pub fn can_shift(&self, scroll: Scroll) -> bool {
        let is_passed_on = match self.pane {
            Pane::FullWidth => true,
            Pane::NarrowWithMargins => scroll.columns == 0,
            Pane::Narrow => false,
        };
        is_passed_on && !self.options.plain_diff && !self.is_in_zellij()
    }

    fn is_in_zellij(&self) -> bool {
        self.multiplexer() == Some(Multiplexer::Zellij)
    }

    fn capabilities(&self) -> Capabilities {
        // Zellij, and screen in a narrow region, repaint the rows that have changed, again for each read. So painting
        // colour by colour would multiply the bytes.
        let is_in_narrow_screen = self.multiplexer() == Some(Multiplexer::Screen) && self.pane != Pane::FullWidth;
        let needs_reading_order = self.is_in_zellij() || is_in_narrow_screen;
        if self.options.plain_diff || needs_reading_order { Capabilities::PLAIN } else { self.probe.capabilities() }
    }

    /// About how long so many bytes keep the link busy.
    pub fn time_for(&self, bytes: usize) -> Duration {
        self.pacer.time_for(bytes)
    }

    /// Whether input that arrives now may have been typed long ago, and held up by a stall.
    pub fn has_just_stalled(&self, now: Instant) -> bool {
        self.pacer.has_just_stalled(now)
    }

    /// Says that the picture has changed.
    pub fn request_frame(&mut self) {
        self.needs_frame = true;
    }

    /// Forgets what is on the screen, so that the next frame paints everything.
    pub fn redraw(&mut self) {
        self.frames.invalidate();
        self.request_frame();
    }

    /// Whether a frame was requested, or the last one went only in part.
    pub fn needs_frame(&self) -> bool {
        self.needs_frame
    }

    /// Whether the last frame went only in part.
    pub(crate) fn is_frame_in_part(&self) -> bool {
        self.is_frame_in_part
    }

    /// When the link has room for a frame, which may be in the past. `None` means not until more is written or
    /// received.
    pub fn ready_at(&self, urgency: Urgency, now: Instant) -> Option<Instant> {
        let State::Open { since } = self.state else { return None };
        let ready_at = self.pacer.ready_at(urgency, now).filter(|_| self.output.is_empty())?;
        if self.probe.is_complete() {
            return Some(ready_at);
        }
        let awaits_colors = self.options.colors.is_none() && self.probe.answers_may_change_colors();
        Some(ready_at.max(since + if awaits_colors { WAIT_FOR_COLORS } else { WAIT_FOR_SAVINGS }))
    }

    /// Whether the link has room for a frame now.
    pub fn is_ready(&self, urgency: Urgency, now: Instant) -> bool {
        self.ready_at(urgency, now).is_some_and(|ready_at| ready_at <= now)
    }

    /// Lets `render` draw the newest picture, and outputs as much of the difference as the link has room for. If some
    /// is left, [`needs_frame`](Self::needs_frame) stays true. If nothing has changed, there is no output.
    pub fn draw(&mut self, now: Instant, render: impl FnOnce(DrawTarget)) -> Sent {
        self.scrolls.clear();
        self.urgent.clear();
        let size = self.size();
        let cell_size = self.cell_size();
        if let Some(cell_size) = cell_size {
            let has_lost_pictures = self.graphics.pictures.set_cell_size(cell_size);
            if has_lost_pictures {
                self.frames.invalidate();
            }
        }
        let pictures = cell_size.map(|_| &mut self.graphics.pictures);
        let buffer = self.frames.buffer(size);
        render(DrawTarget { buffer, scrolls: &mut self.scrolls, urgent: &mut self.urgent, pictures });
        let length_before = self.output.len();
        self.graphics.pictures.take_commands(&mut self.output);

        let mut options = EncodeOptions::default();
        options.capabilities = self.capabilities();
        options.scrolls = &self.scrolls;
        options.finds_scrolls = self.finds_scrolls;
        options.budget = self.piece_budget();
        options.urgent = &self.urgent;
        options.plain_area = self.plain_area;
        options.shifts_across = self.can_shift(Scroll::new(1, 0));
        options.shifts_down = self.can_shift(Scroll::new(0, 1));
        options.shifts_with_default_pen = self.multiplexer() == Some(Multiplexer::Tmux);
        options.autowrap = cell_size.is_some() && self.probe.route() == Route::ThroughTmux;
        let is_in_zellij = self.is_in_zellij();
        let piece = self.frames.encode(&options);
        self.needs_frame = !piece.is_complete;
        self.is_frame_in_part = !piece.is_complete;
        self.graphics.pictures.end_frame(piece.is_complete);
        self.output.extend_from_slice(piece.bytes);
        let mut sent = Sent { bytes: self.output.len() - length_before, changed_cells: piece.changed.len() };
        if is_in_zellij && sent.changed_cells > 0 {
            sent.bytes = zellij::bytes_for(&piece);
            self.drawing_pause.end(&mut self.output);
        }
        if sent.bytes > 0 {
            let query = self.write_query(QUERY_CYCLE[self.queries_sent % QUERY_CYCLE.len()]);
            self.pacer.sent(sent.bytes, query, now);
        }
        sent
    }

    /// Says when a slow [`draw`](Self::draw) ended, so that the time for painting is not taken for the link's.
    pub fn finish_drawing(&mut self, sent: Sent, now: Instant) {
        if sent.bytes > 0 {
            self.pacer.postpone_last(now);
        }
    }

    /// Whether the terminal is set up for frames.
    pub fn is_open(&self) -> bool {
        matches!(self.state, State::Open { .. })
    }

    /// Outputs the undoing of every mode. Input that has not been taken is dropped, as a terminal driver drops it on
    /// Ctrl-C or Ctrl-Z.
    pub fn close(&mut self, now: Instant) {
        if !self.is_open() {
            return;
        }
        self.inputs.clear();
        self.drawing_pause.end(&mut self.output);
        if self.keyboard.take().is_some() {
            self.output.extend_from_slice(POP_KEYBOARD);
        }
        let length_before = self.output.len();
        if self.takes_graphics() {
            self.graphics.pictures.delete_all();
            self.graphics.pictures.take_commands(&mut self.output);
        }
        let deleting = Duration::from_secs_f64((self.output.len() - length_before) as f64 / SLOWEST_RATE);
        self.state = State::Closed { drained_at: now + deleting };
        self.output.extend_from_slice(RESTORE);
        self.output.extend_from_slice(MODES_OFF);
        // tmux would hold its own answers back for seconds, behind the palette queries that get none.
        if self.awaits_first_palette() {
            return;
        }
        // Their answers come after all earlier ones, and after the last key's release. With one of each kind, an
        // earlier answer that was lost cannot be waited for in vain.
        for query in [AckQuery::Cursor, AckQuery::Attributes].into_iter().filter(|&query| self.probe.may_ask(query)) {
            query.write(&mut self.output);
            self.pacer.sent(0, query, now);
        }
    }

    /// Whether tmux passes our palette queries on to a terminal that has answered none. mosh never does.
    fn awaits_first_palette(&self) -> bool {
        self.probe.forwards_palette_queries() && self.pacer.answered_at().is_none()
    }

    /// Whether the link is closed, and no answer is left that a shell would take for typing.
    pub fn is_done(&self, now: Instant) -> bool {
        !self.is_open() && self.deadline().is_some_and(|deadline| now >= deadline)
    }

    /// Sets the terminal up again, after a shell has had it.
    pub fn reopen(&mut self, now: Instant) {
        self.state = State::Open { since: now };
        self.output.extend_from_slice(MODES_ON);
        // A key may have been let go meanwhile. Programs forget the keys that are down when the focus is lost.
        self.inputs.extend([Event::FocusLost, Event::FocusGained].map(Input::from));
        if self.probe.is_complete() {
            self.apply_probe(now);
        }
        self.resend_pictures();
        self.redraw();
    }
}
