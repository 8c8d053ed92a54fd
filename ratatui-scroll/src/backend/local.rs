//! Sets up the local terminal as `ratatui::init` does, and puts it back.

use std::io::{self, Stdout, stdout};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use ratatui_core::layout::Rect;
use ratatui_core::terminal::{Terminal, TerminalOptions, Viewport};
use ratatui_crossterm::crossterm::cursor::Show;
use ratatui_crossterm::crossterm::execute;
use ratatui_crossterm::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};

use super::{ScrollBackend, State};

/// The terminal that [`init`] returns, in place of `ratatui::DefaultTerminal`.
pub type DefaultTerminal = Terminal<ScrollBackend<Stdout>>;

/// Runs a program in raw mode on the alternate screen, and then restores the terminal. Use it in place of
/// `ratatui::run`.
///
/// ```no_run
/// ratatui_scroll::run(|terminal| terminal.draw(|frame| frame.render_widget("Hello", frame.area())).map(drop))?;
/// # std::io::Result::Ok(())
/// ```
pub fn run<F: FnOnce(&mut DefaultTerminal) -> R, R>(program: F) -> R {
    program(&mut init())
}

/// Enters raw mode and the alternate screen, and returns a terminal to draw on. Use it in place of `ratatui::init`.
///
/// Raw mode and the alternate screen end when the result is dropped, on a panic, or at `ratatui::restore`, whichever
/// comes first. If there is no terminal, `init` does not panic: each `draw` returns the error.
///
/// ```no_run
/// let mut terminal = ratatui_scroll::init();
/// terminal.draw(|frame| frame.render_widget("Hello", frame.area()))?;
/// # std::io::Result::Ok(())
/// ```
pub fn init() -> DefaultTerminal {
    try_init().unwrap_or_else(failed)
}

/// Makes a terminal whose every `draw` returns `error`, so that [`init`] need not panic.
fn failed(error: io::Error) -> DefaultTerminal {
    let backend = ScrollBackend { modes: Err(error), ..ScrollBackend::new(stdout()) };
    let options = TerminalOptions { viewport: Viewport::Fixed(Rect::ZERO) };
    Terminal::with_options(backend, options).expect("a fixed viewport asks nothing of its backend")
}

/// Sets up the terminal as [`init`] does, but returns any error at once. Use it in place of `ratatui::try_init`.
///
/// ```no_run
/// let terminal = ratatui_scroll::try_init()?;
/// # std::io::Result::Ok(())
/// ```
///
/// # Errors
/// If there is no terminal, or it cannot be written to.
pub fn try_init() -> io::Result<DefaultTerminal> {
    let modes = Modes::enter()?;
    HAS_ALTERNATE_SCREEN.store(true, Ordering::Relaxed);
    execute!(stdout(), EnterAlternateScreen)?;
    let state = State::Fresh { is_blank: true, is_cleared_whole: false };
    Terminal::new(ScrollBackend { modes: Ok(Some(modes)), owns_screen: true, state, ..ScrollBackend::new(stdout()) })
}

/// Sets up the terminal as [`init`] does, but with a chosen viewport and without the alternate screen. Use it in place
/// of `ratatui::init_with_options`.
///
/// ```no_run
/// use ratatui::{TerminalOptions, Viewport};
///
/// let terminal = ratatui_scroll::init_with_options(TerminalOptions { viewport: Viewport::Inline(8) });
/// ```
pub fn init_with_options(options: TerminalOptions) -> DefaultTerminal {
    try_init_with_options(options).unwrap_or_else(failed)
}

/// Sets up the terminal as [`init_with_options`] does, but returns any error at once. Use it in place of
/// `ratatui::try_init_with_options`.
///
/// # Errors
/// If there is no terminal, or it cannot be written to.
pub fn try_init_with_options(options: TerminalOptions) -> io::Result<DefaultTerminal> {
    let (modes, owns_screen) = (Ok(Some(Modes::enter()?)), options.viewport == Viewport::Fullscreen);
    Terminal::with_options(ScrollBackend { modes, owns_screen, ..ScrollBackend::new(stdout()) }, options)
}

/// How many times raw mode has been entered. Only the [`Modes`] of the latest entry restores the terminal.
static ENTRIES: AtomicUsize = AtomicUsize::new(0);
static HAS_ALTERNATE_SCREEN: AtomicBool = AtomicBool::new(false);

/// A guard that leaves raw mode, and the alternate screen if that was entered, when it is dropped.
pub(super) struct Modes {
    entry: usize,
}

impl Modes {
    fn enter() -> io::Result<Self> {
        static HOOK: Once = Once::new();
        // A panic prints its message before anything is dropped, and the message would vanish with the alternate
        // screen. So a hook restores the terminal first.
        HOOK.call_once(|| {
            let print_message = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                leave();
                print_message(panic);
            }));
        });
        terminal::enable_raw_mode()?;
        Ok(Self { entry: ENTRIES.fetch_add(1, Ordering::Relaxed) + 1 })
    }
}

impl Drop for Modes {
    fn drop(&mut self) {
        // After `terminal = init()` the old terminal is dropped, and the modes belong to the new one.
        if self.entry == ENTRIES.load(Ordering::Relaxed) {
            leave();
        }
    }
}

/// Whether a line feed may take the cursor to the first column too. A terminal driver does that outside raw mode
/// (ONLCR), and the Windows console does it in crossterm's raw mode as well.
pub(super) fn line_feed_returns() -> bool {
    cfg!(windows) || !is_raw()
}

fn is_raw() -> bool {
    terminal::is_raw_mode_enabled().unwrap_or(false)
}

fn leave() {
    let has_alternate_screen = HAS_ALTERNATE_SCREEN.swap(false, Ordering::Relaxed);
    // Leaving the alternate screen again, after `ratatui::restore`, would move the cursor back over what has been printed.
    if is_raw() {
        // If restoring fails, the terminal has gone, and there is nobody to tell.
        let _ = terminal::disable_raw_mode();
        if has_alternate_screen {
            let _ = execute!(stdout(), LeaveAlternateScreen);
        }
        let _ = execute!(stdout(), Show);
    }
}
