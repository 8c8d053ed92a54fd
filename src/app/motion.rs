//! From arrow keys to movement: a tap is one cell, a burst is one cell each, and a hold glides.
//!
//! Most terminals report no releases, only repeats, so there a hold is inferred from their rhythm.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use crossterm::event::KeyEventKind;

const fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// Keyboards repeat at these intervals. Anything faster is a burst, and fingers are slower.
const REPEAT_INTERVALS: RangeInclusive<Duration> = millis(20)..=millis(95);
/// Keyboards wait this long before the first repeat. Without that pause it takes more beats to be sure of a hold.
const REPEAT_DELAYS: RangeInclusive<Duration> = HOLD_MEMORY..=millis(1100);
const BEATS_AFTER_DELAY: u32 = 2;
const BEATS_WITHOUT_DELAY: u32 = 10;
/// A repeat that the network holds up for less than this continues the hold.
const HOLD_MEMORY: Duration = millis(140);
/// Where releases are reported, a key that is down this long glides.
const HOLD_DELAY: Duration = millis(250);
/// At high speeds, cells are joined into frames no closer than this.
const SHORTEST_FRAME: Duration = millis(8);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Direction {
    Up,
    Down,
    Right,
    Left,
}

/// How many steps of one cell a frame of a glide may make.
#[derive(Clone, Copy)]
pub(super) struct Steps {
    /// Always a multiple of this.
    pub multiple: u32,
    /// No more than this, however many are due.
    pub most: u32,
}

impl Steps {
    pub const SINGLE: Self = Self { multiple: 1, most: 1 };
}

/// The rhythm of the last key, where releases are not reported.
#[derive(Clone, Copy)]
struct Rhythm {
    direction: Direction,
    last: Instant,
    /// How many more intervals of a repeat make it a hold.
    doubt: u32,
    /// The longest of the recent ones.
    interval: Duration,
    /// False for keys that move by tiles or pages.
    glides: bool,
    /// The last key was the first after a stall that cut a hold off.
    follows_stall: bool,
}

impl Rhythm {
    fn is_hold(self) -> bool {
        self.doubt == 0
    }
}

pub(super) struct Motion {
    /// The time for one column, and twice that for a row. `None` turns gliding off.
    tick: Option<Duration>,
    rhythm: Option<Rhythm>,
    /// For each direction whose key is known to be down, when it starts to glide.
    down: [Option<Instant>; 4],
    next_at: Instant,
    /// On a diagonal, a row goes with every other column.
    odd_column: bool,
    /// The keys that come now may have been held up by the link.
    pub has_link_stalled: bool,
}

pub(super) fn offset(direction: Direction) -> (i64, i64) {
    match direction {
        Direction::Up => (0, -1),
        Direction::Down => (0, 1),
        Direction::Right => (1, 0),
        Direction::Left => (-1, 0),
    }
}

impl Motion {
    pub fn new(speed: f64, now: Instant) -> Self {
        let tick = (speed > 0.0).then(|| Duration::from_secs_f64(1.0 / speed.clamp(0.01, 1e5)));
        Self { tick, rhythm: None, down: [None; 4], next_at: now, odd_column: false, has_link_stalled: false }
    }

    /// Whether the key moves one cell now. Otherwise it only starts, keeps up or ends a glide.
    pub fn key(&mut self, direction: Direction, kind: KeyEventKind, will_be_released: bool, now: Instant) -> bool {
        let Some(tick) = self.tick else { return kind != KeyEventKind::Release };
        let was_gliding = self.heading(now) != (0, 0);
        let slot = &mut self.down[direction as usize];
        let steps = match kind {
            KeyEventKind::Release => {
                (*slot, self.rhythm) = (None, self.rhythm.filter(|rhythm| rhythm.direction != direction));
                false
            }
            KeyEventKind::Repeat => {
                *slot = Some(now);
                false
            }
            KeyEventKind::Press if will_be_released => {
                *slot = Some(if was_gliding { now } else { now + HOLD_DELAY });
                true
            }
            KeyEventKind::Press => !self.beat(direction, true, now),
        };
        if !was_gliding {
            self.next_at = self.next_at.clamp(now, now + 2 * tick);
        }
        steps
    }

    /// For a key that moves far: whether this is a repeat, which may be dropped if the screen is behind.
    pub fn is_repeated_leap(&mut self, direction: Direction, kind: KeyEventKind, now: Instant) -> bool {
        self.down[direction as usize] = None;
        self.tick.is_some() && (self.beat(direction, false, now) || kind == KeyEventKind::Repeat)
    }

    /// Returns whether the key is being held.
    fn beat(&mut self, direction: Direction, glides: bool, now: Instant) -> bool {
        let fresh = Rhythm {
            direction,
            last: now,
            doubt: BEATS_WITHOUT_DELAY,
            interval: Duration::ZERO,
            glides,
            follows_stall: false,
        };
        let Some(previous) = self.rhythm.filter(|rhythm| rhythm.direction == direction && rhythm.glides == glides)
        else {
            return self.rhythm.insert(fresh).is_hold();
        };
        let rhythm = match now - previous.last {
            // These are the repeats that piled up. To make them all now would keep the picture behind the keys.
            gap if previous.follows_stall && gap < *REPEAT_INTERVALS.start() => Rhythm { doubt: 0, ..fresh },
            gap if gap <= *REPEAT_INTERVALS.end() || (previous.is_hold() && gap < HOLD_MEMORY) => Rhythm {
                // A network bunches repeats up, so a shorter gap says nothing either way.
                doubt: previous.doubt.saturating_sub(REPEAT_INTERVALS.contains(&gap).into()),
                interval: gap.max(previous.interval * 15 / 16).min(*REPEAT_INTERVALS.end()),
                ..fresh
            },
            _ if previous.is_hold() && self.has_link_stalled => Rhythm { follows_stall: true, ..fresh },
            gap if REPEAT_DELAYS.contains(&gap) => Rhythm { doubt: BEATS_AFTER_DELAY, ..fresh },
            _ => fresh,
        };
        self.rhythm.insert(rhythm).is_hold()
    }

    /// For when a release could be missed.
    pub fn let_go(&mut self) {
        (self.rhythm, self.down) = (None, [None; 4]);
    }

    fn heading(&self, now: Instant) -> (i64, i64) {
        // A repeat may be a little late before the key counts as let go.
        let inferred = self.rhythm.filter(|rhythm| {
            rhythm.glides && rhythm.is_hold() && now <= rhythm.last + rhythm.interval * 5 / 4 + millis(14)
        });
        let is_held = |direction: Direction| {
            i64::from(
                self.down[direction as usize].is_some_and(|from| from <= now)
                    || inferred.is_some_and(|rhythm| rhythm.direction == direction),
            )
        };
        (is_held(Direction::Right) - is_held(Direction::Left), is_held(Direction::Down) - is_held(Direction::Up))
    }

    /// When the glide next moves, if there is one or one is coming.
    pub fn due_at(&self, now: Instant) -> Option<Instant> {
        let starts_at = self.down.iter().flatten().copied().filter(|&from| from > now).min();
        if self.heading(now) == (0, 0) { starts_at } else { Some(self.next_at) }
    }

    /// The columns and rows that are due, within the limits for a glide across and for one up or down. Steps that
    /// the link has kept waiting beyond those are dropped, so that the glide slows down and never lags.
    pub fn advance(&mut self, now: Instant, [across_limits, down_limits]: [Steps; 2]) -> (i64, i64) {
        let (across, down) = self.heading(now);
        let Some(tick) = self.tick.filter(|_| (across, down) != (0, 0) && now >= self.next_at) else { return (0, 0) };
        let tick = if across == 0 { 2 * tick } else { tick };
        let Steps { multiple, most } = if across == 0 { down_limits } else { across_limits };
        let start = self
            .down
            .iter()
            .flatten()
            .copied()
            .filter(|&from| from <= now)
            .min()
            .map_or(self.next_at, |from| self.next_at.max(from.min(now)));
        let least = SHORTEST_FRAME.div_duration_f64(tick).ceil() as u32;
        let steps = ((now - start).div_duration_f64(tick) as u32).saturating_add(1).clamp(least, most.max(least));
        let steps = (steps / multiple).max(1) * multiple;
        self.next_at = (start + steps * tick).max(now);
        let rows = if across == 0 { steps } else { (steps + u32::from(self.odd_column)) / 2 };
        self.odd_column ^= steps % 2 == 1;
        (across * i64::from(steps), down * i64::from(rows))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Direction::{Down, Right};

    /// Plays keys at times in milliseconds, and returns how far they moved and when they last did.
    fn play(speed: f64, releases: bool, keys: &[(u64, Direction, KeyEventKind)]) -> ((i64, i64), u64) {
        let start = Instant::now();
        let (mut motion, mut total, mut last) = (Motion::new(speed, start), (0, 0), 0);
        for time in 0..4000 {
            let now = start + millis(time);
            let pressed = keys.iter().filter(|key| key.0 == time && motion.key(key.1, key.2, releases, now));
            let mut moves: Vec<(i64, i64)> = pressed.map(|key| offset(key.1)).collect();
            moves.push(motion.advance(now, [Steps::SINGLE; 2]));
            for step in moves.into_iter().filter(|&step| step != (0, 0)) {
                (total, last) = ((total.0 + step.0, total.1 + step.1), time);
            }
        }
        (total, last)
    }

    fn presses(direction: Direction, times: impl Iterator<Item = u64>) -> Vec<(u64, Direction, KeyEventKind)> {
        times.map(|time| (time, direction, KeyEventKind::Press)).collect()
    }

    fn hold(direction: Direction) -> Vec<(u64, Direction, KeyEventKind)> {
        presses(direction, std::iter::once(0).chain((0..=60).map(|repeat| 400 + repeat * 100 / 3)))
    }

    #[test]
    fn taps_and_bursts_move_one_cell_each() {
        for gap in [0, 1, 12, 50, 110, 300] {
            assert_eq!(
                play(60.0, false, &presses(Right, (0..10).map(|index| index * gap))).0,
                (10, 0),
                "{gap} ms apart"
            );
        }
    }

    #[test]
    fn a_hold_glides_at_the_speed_and_stops_with_the_repeats() {
        for (speed, direction, expected) in
            [(60.0, Right, 120), (60.0, Down, 60), (10.0, Right, 20), (600.0, Right, 1200)]
        {
            let ((across, down), last) = play(speed, false, &hold(direction));
            assert!((across + down - expected).abs() <= 4 + expected / 100, "{across},{down} at {speed}");
            assert!(last <= 2400 + 60, "it stopped at {last}");
        }
    }

    #[test]
    fn a_hold_glides_through_a_networks_jitter() {
        for seed in 0..20 {
            let mut random = fastrand::Rng::with_seed(seed);
            let keys = Vec::from_iter(hold(Right).into_iter().map(|key| (key.0 + random.u64(..40), key.1, key.2)));
            let ((across, _), last) = play(60.0, false, &keys);
            assert!(across >= 112 && last <= 2440 + 110, "{across} cells until {last}, with seed {seed}");
        }
    }

    #[test]
    fn repeats_that_a_stall_held_up_are_dropped_but_a_tap_is_not() {
        for (has_link_stalled, keys, expected) in [(true, 40, 1), (true, 1, 1), (false, 40, 40)] {
            let start = Instant::now();
            let mut motion = Motion::new(60.0, start);
            for (time, direction, kind) in hold(Down) {
                motion.key(direction, kind, false, start + millis(time));
            }
            motion.has_link_stalled = has_link_stalled;
            let steps = (0..keys).filter(|_| motion.key(Down, KeyEventKind::Press, false, start + millis(6000)));
            assert_eq!(steps.count(), expected);
        }
    }

    #[test]
    fn speed_zero_moves_one_cell_for_each_event() {
        assert_eq!(play(0.0, false, &hold(Right)).0, (62, 0));
    }

    #[test]
    fn with_releases_a_tap_is_one_cell_and_two_keys_go_diagonally() {
        assert_eq!(play(60.0, true, &[(0, Right, KeyEventKind::Press), (150, Right, KeyEventKind::Release)]).0, (1, 0));
        let keys = [
            (0, Right, KeyEventKind::Press),
            (0, Down, KeyEventKind::Press),
            (1245, Right, KeyEventKind::Release),
            (1245, Down, KeyEventKind::Release),
        ];
        assert_eq!(play(60.0, true, &keys).0, (61, 31));
    }
}
