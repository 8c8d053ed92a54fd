//! Keeps track of which keys are down: exactly where the terminal reports releases, and from their repeats elsewhere.

use std::time::{Duration, Instant};

use crossterm::event::{KeyCode, KeyEvent, KeyEventKind};

/// Without releases, a key counts as held for this long after each press or repeat. Keyboards repeat every 20 to 95 ms.
const REPEAT_WAIT: Duration = Duration::from_millis(120);
/// Keyboards wait 250 to 660 ms before the first repeat, and until then a hold looks like a tap.
const FIRST_REPEAT_WAIT: Duration = Duration::from_millis(700);
/// A movement key counts as held for this long after another key has stopped its repeats. That is about one jump.
const CARRY_TIME: Duration = Duration::from_millis(800);
/// A client may send any number of keys between two updates, so the oldest presses are forgotten.
const MOST_PRESSES: usize = 256;

/// [`App::fixed_update`](super::App::fixed_update) reads the keyboard from this. The [module](super) has an example,
/// and says what a terminal that reports no releases allows.
///
/// Ask for a letter in lower case. It counts with any modifiers, and by its place on a US keyboard if it is not ASCII.
#[derive(Debug)]
pub struct Keys {
    presses: Vec<Press>,
    /// The time of the update that is running. Updates that catch up do not see the presses that came after them.
    time: Instant,
}

/// A key event, and what the loop knows about its key.
pub(super) struct Keystroke {
    pub event: KeyEvent,
    /// This is the key without Shift, which stays the same from its press to its release.
    pub unshifted: KeyCode,
    pub is_movement: bool,
    pub will_be_released: bool,
}

#[derive(Debug)]
struct Press {
    code: KeyCode,
    unshifted: KeyCode,
    is_movement: bool,
    pressed_at: Instant,
    /// No update has seen this press yet.
    is_new: bool,
    /// This is `None` until the terminal reports the release.
    end: Option<End>,
    repeats: Repeats,
}

#[derive(Clone, Copy, Debug)]
struct End {
    /// When the key stops counting as held.
    likely: Instant,
    /// When the key stops counting as perhaps held.
    latest: Instant,
}

impl End {
    fn at(time: Instant) -> Self {
        Self { likely: time, latest: time }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Repeats {
    Awaited,
    Coming,
    /// Another key was pressed, and a terminal repeats only the last one.
    Stopped,
}

impl Press {
    fn release(&mut self, now: Instant) {
        let end = self.end.unwrap_or(End::at(now));
        self.end = Some(End { likely: end.likely.min(now), latest: end.latest.min(now) });
    }
}

impl Keys {
    /// Returns whether a key is down. A key that was tapped since the last update is down for this one.
    pub fn is_held(&self, key: KeyCode) -> bool {
        self.presses_of(key).any(|press| press.is_new || press.end.is_none_or(|end| self.time < end.likely))
    }

    /// Returns whether a key is down, or may be down and waiting for its first repeat. Use it where a pause at the
    /// start of a hold is worse than a tap that lasts 0.7 s. It equals [`is_held`](Self::is_held) if the terminal
    /// reports releases.
    pub fn may_be_held(&self, key: KeyCode) -> bool {
        self.presses_of(key).any(|press| press.is_new || press.end.is_none_or(|end| self.time < end.latest))
    }

    /// Returns whether a key has gone down since the last update. Without releases, a hold's first repeat counts as a
    /// press too.
    pub fn was_pressed(&self, key: KeyCode) -> bool {
        self.presses_of(key).any(|press| press.is_new)
    }

    fn presses_of(&self, key: KeyCode) -> impl Iterator<Item = &Press> {
        self.presses.iter().filter(move |press| press.code == lower_case(key) && press.pressed_at <= self.time)
    }

    pub(super) fn new(now: Instant) -> Self {
        Self { presses: Vec::new(), time: now }
    }

    /// Takes note of a key event. It may have arrived at any time from `unread_since`, if the loop was kept from reading.
    pub(super) fn note(&mut self, stroke: Keystroke, unread_since: Instant, now: Instant) {
        let unshifted = lower_case(stroke.unshifted);
        let mut same_key = self.presses.iter_mut().filter(|press| press.unshifted == unshifted);
        match stroke.event.kind {
            KeyEventKind::Release => same_key.for_each(|press| press.release(now)),
            KeyEventKind::Repeat if same_key.any(|press| press.end.is_none()) => {}
            KeyEventKind::Press if !stroke.will_be_released => self.infer(stroke, unread_since, now),
            KeyEventKind::Press | KeyEventKind::Repeat => self.add(stroke, None, now),
        }
    }

    /// Takes a key from a terminal that sends the same bytes for a press and for a repeat, and none for a release.
    fn infer(&mut self, stroke: Keystroke, unread_since: Instant, now: Instant) {
        let mut is_repeat = false;
        for press in &mut self.presses {
            let Some(end) = press.end else { continue };
            let arrived_at = if press.repeats == Repeats::Coming { unread_since } else { now };
            let is_same_key = press.code == lower_case(stroke.event.code);
            if is_same_key && press.repeats != Repeats::Stopped && arrived_at < end.likely {
                is_repeat = true;
                press.repeats = Repeats::Coming;
                press.end = Some(End::at(now + REPEAT_WAIT));
                continue;
            }
            press.repeats = Repeats::Stopped;
            if is_same_key || (press.is_movement && stroke.is_movement) {
                press.release(now);
            } else if press.is_movement && arrived_at < end.latest {
                press.end = Some(End::at(now + CARRY_TIME));
            }
        }
        if !is_repeat {
            self.add(stroke, Some(End { likely: now + REPEAT_WAIT, latest: now + FIRST_REPEAT_WAIT }), now);
        }
    }

    fn add(&mut self, stroke: Keystroke, end: Option<End>, now: Instant) {
        if self.presses.len() == MOST_PRESSES {
            self.presses.remove(0);
        }
        self.presses.push(Press {
            code: lower_case(stroke.event.code),
            unshifted: lower_case(stroke.unshifted),
            is_movement: stroke.is_movement,
            pressed_at: now,
            is_new: stroke.event.is_press(),
            end,
            repeats: Repeats::Awaited,
        });
    }

    /// Lets go of every key, for when a release could be missed.
    pub(super) fn release_all(&mut self, now: Instant) {
        self.presses.iter_mut().for_each(|press| press.release(now));
    }

    /// Shows `update` the keys as they were at `time`, and then forgets the presses that were over by then.
    pub(super) fn show_at<T>(&mut self, time: Instant, update: impl FnOnce(&Self) -> T) -> T {
        self.time = time;
        let result = update(self);
        self.presses.retain_mut(|press| {
            press.is_new &= press.pressed_at > time;
            press.is_new || press.end.is_none_or(|end| time < end.latest)
        });
        result
    }
}

fn lower_case(key: KeyCode) -> KeyCode {
    match key {
        KeyCode::Char(letter) => KeyCode::Char(letter.to_lowercase().next().unwrap_or(letter)),
        KeyCode::BackTab => KeyCode::Tab,
        other => other,
    }
}
