//! Turns arrow keys into movement: a tap is one cell, a burst is one cell each, and a hold glides.
//!
//! Most terminals report no releases, only repeats, so there a hold is inferred from their rhythm.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use crossterm::event::KeyEventKind;

use crate::geometry::{MapCell, Vector};

const fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// Keyboards repeat at these intervals. Anything faster is a burst, and fingers are slower.
const REPEAT_INTERVALS: RangeInclusive<Duration> = millis(20)..=millis(95);
/// Keyboards wait this long before the first repeat. Without that pause it takes more repeats to be sure of a hold.
const REPEAT_DELAYS: RangeInclusive<Duration> = HOLD_MEMORY..=millis(1100);
const REPEATS_AFTER_DELAY: u32 = 2;
const REPEATS_WITHOUT_DELAY: u32 = 10;
/// A repeat that the network holds up for less than this continues the hold.
const HOLD_MEMORY: Duration = millis(140);
/// Where releases are reported, a key that is down this long glides.
const HOLD_DELAY: Duration = millis(250);
/// A step that takes the link no longer than this may begin whenever its key seems to be down.
const QUICK_STEP: Duration = millis(25);
/// Even a slow step may begin within this time of a repeat.
const LEAST_PATIENCE: Duration = millis(8);
/// At high speeds, cells are joined into frames no closer than this.
const SHORTEST_FRAME: Duration = millis(8);

/// A movement key goes in one of these directions on the screen.
///
/// ```
/// assert_eq!(tilescroll::runtime::Direction::Up.step().to_tuple(), (0, -1));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Direction {
    Up,
    Down,
    Right,
    Left,
}

impl Direction {
    /// Returns a step of one cell in this direction.
    pub fn step(self) -> Vector<MapCell> {
        match self {
            Self::Up => Vector::new(0, -1),
            Self::Down => Vector::new(0, 1),
            Self::Right => Vector::new(1, 0),
            Self::Left => Vector::new(-1, 0),
        }
    }
}

/// This limits how many steps of one cell a frame of a glide may make.
#[derive(Clone, Copy)]
pub(super) struct StepLimit {
    /// The number of steps is always a multiple of this.
    pub multiple: u32,
    /// A frame makes no more steps than this, however many are due.
    pub most: u32,
}

#[derive(Clone, Copy)]
pub(super) struct StepLimits {
    /// This limit holds for a glide across, or on a diagonal.
    pub across: StepLimit,
    /// This limit holds for a glide straight up or down.
    pub down: StepLimit,
}

impl StepLimits {
    pub fn up_to(most: u32) -> Self {
        let limit = StepLimit { multiple: 1, most };
        Self { across: limit, down: limit }
    }
}

/// Only a key that moves one cell glides when it is held.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    OneCell,
    Far,
}

/// Where releases are not reported, the timing of the last key's repeats shows whether it is held.
#[derive(Clone, Copy)]
struct Rhythm {
    direction: Direction,
    last: Instant,
    /// How many more keys must come at the pace of a repeat before this counts as a hold.
    repeats_needed: u32,
    /// This is the longest of the recent gaps between repeats.
    interval: Duration,
    reach: Reach,
    /// The last key was the first after a stall that cut a hold off.
    follows_stall: bool,
}

impl Rhythm {
    fn is_hold(self) -> bool {
        self.repeats_needed == 0
    }
}

pub(super) struct Motion {
    /// A column takes this long, and a row twice as long. `None` turns gliding off.
    tick: Option<Duration>,
    rhythm: Option<Rhythm>,
    /// For each direction whose key is known to be down, when it starts to glide.
    glides_from: [Option<Instant>; 4],
    /// When the next step of a glide is due.
    next_at: Instant,
    /// On a diagonal, a row goes with every other column.
    odd_column: bool,
    /// The keys that come now may have been held up by the link.
    pub has_link_stalled: bool,
    /// How long the last step kept the link busy.
    pub step_time: Duration,
}

impl Motion {
    pub fn new(speed: f64, now: Instant) -> Self {
        let tick = (speed > 0.0).then(|| Duration::from_secs_f64(1.0 / speed.clamp(0.01, 1e5)));
        Self {
            tick,
            rhythm: None,
            glides_from: [None; 4],
            next_at: now,
            odd_column: false,
            has_link_stalled: false,
            step_time: Duration::ZERO,
        }
    }

    /// Takes a press or a repeat. Returns whether it moves one cell now. Otherwise it only starts or keeps up a glide.
    pub fn press(&mut self, direction: Direction, kind: KeyEventKind, will_be_released: bool, now: Instant) -> bool {
        let Some(tick) = self.tick else { return true };
        let was_gliding = self.heading(now) != Vector::zero();
        // Between two repeats a slow glide only waits, so it keeps its schedule.
        let continues_hold = self.rhythm.is_some_and(|rhythm| {
            let is_same_key = rhythm.direction == direction && rhythm.reach == Reach::OneCell;
            is_same_key && rhythm.is_hold() && now - rhythm.last < HOLD_MEMORY
        });
        if !was_gliding && !continues_hold {
            self.next_at = self.next_at.clamp(now, now + 2 * tick);
        }
        if kind == KeyEventKind::Repeat {
            self.glides_from[direction as usize] = Some(now);
            false
        } else if will_be_released {
            self.glides_from[direction as usize] = Some(if was_gliding { now } else { now + HOLD_DELAY });
            true
        } else {
            !self.note_rhythm(direction, Reach::OneCell, now)
        }
    }

    pub fn release(&mut self, direction: Direction) {
        self.glides_from[direction as usize] = None;
        self.rhythm.take_if(|rhythm| rhythm.direction == direction);
    }

    /// Takes a key that moves by a tile or a page. Returns whether it is a repeat, which may be dropped if the screen is behind.
    pub fn press_far(&mut self, direction: Direction, kind: KeyEventKind, now: Instant) -> bool {
        self.glides_from[direction as usize] = None;
        self.tick.is_some() && (self.note_rhythm(direction, Reach::Far, now) || kind == KeyEventKind::Repeat)
    }

    /// Returns whether the key is being held.
    fn note_rhythm(&mut self, direction: Direction, reach: Reach, now: Instant) -> bool {
        let fresh = Rhythm {
            direction,
            last: now,
            repeats_needed: REPEATS_WITHOUT_DELAY,
            interval: Duration::ZERO,
            reach,
            follows_stall: false,
        };
        let Some(previous) = self.rhythm.filter(|rhythm| rhythm.direction == direction && rhythm.reach == reach) else {
            return self.rhythm.insert(fresh).is_hold();
        };
        let rhythm = match now - previous.last {
            // These are the repeats that piled up. To make them all now would keep the picture behind the keys.
            gap if previous.follows_stall && gap < *REPEAT_INTERVALS.start() => Rhythm { repeats_needed: 0, ..fresh },
            gap if gap <= *REPEAT_INTERVALS.end() || (previous.is_hold() && gap < HOLD_MEMORY) => Rhythm {
                // A network bunches repeats up, so a shorter gap says nothing either way.
                repeats_needed: previous.repeats_needed.saturating_sub(REPEAT_INTERVALS.contains(&gap).into()),
                interval: gap.max(previous.interval * 15 / 16).min(*REPEAT_INTERVALS.end()),
                ..fresh
            },
            _ if previous.is_hold() && self.has_link_stalled => Rhythm { follows_stall: true, ..fresh },
            gap if REPEAT_DELAYS.contains(&gap) => Rhythm { repeats_needed: REPEATS_AFTER_DELAY, ..fresh },
            _ => fresh,
        };
        self.rhythm.insert(rhythm).is_hold()
    }

    /// Lets go of every key, for when a release could be missed, as after a loss of focus.
    pub fn release_all(&mut self) {
        self.rhythm = None;
        self.glides_from = [None; 4];
    }

    /// Returns the sum of the directions whose keys are held.
    fn heading(&self, now: Instant) -> Vector<MapCell> {
        let is_still_down = |rhythm: &Rhythm| {
            // A repeat may be a little late before the key counts as let go. But a slow step that began so late would end
            // long after the key, so that waits for a repeat.
            let patience =
                (rhythm.interval * 5 / 4 + millis(14)).saturating_sub(self.step_time.saturating_sub(QUICK_STEP));
            now <= rhythm.last + patience.max(LEAST_PATIENCE)
        };
        let inferred =
            self.rhythm.filter(|rhythm| rhythm.reach == Reach::OneCell && rhythm.is_hold()).filter(is_still_down);
        let is_held = |direction: &Direction| {
            self.glides_from[*direction as usize].is_some_and(|from| from <= now)
                || inferred.is_some_and(|rhythm| rhythm.direction == *direction)
        };
        let directions = [Direction::Up, Direction::Down, Direction::Right, Direction::Left];
        directions.into_iter().filter(is_held).map(Direction::step).sum()
    }

    /// Returns when the glide next moves, if there is one or one is coming.
    pub fn due_at(&self, now: Instant) -> Option<Instant> {
        let starts_at = self.glides_from.iter().flatten().copied().filter(|&from| from > now).min();
        if self.heading(now) == Vector::zero() { starts_at } else { Some(self.next_at) }
    }

    /// Returns the move that is due, within the limits. Steps that the link has kept waiting beyond those are dropped,
    /// so that the glide slows down and never lags.
    pub fn advance(&mut self, now: Instant, limits: StepLimits) -> Vector<MapCell> {
        let heading = self.heading(now);
        let Some(tick) = self.tick.filter(|_| heading != Vector::zero() && now >= self.next_at) else {
            return Vector::zero();
        };
        let is_vertical = heading.x == 0;
        let tick = if is_vertical { 2 * tick } else { tick };
        let limit = if is_vertical { limits.down } else { limits.across };
        // The time before a key began to glide earns no steps.
        let gliding_since = self.glides_from.iter().flatten().copied().filter(|&from| from <= now).min();
        let start = gliding_since.map_or(self.next_at, |since| since.max(self.next_at));

        let due = ((now - start).div_duration_f64(tick) as u32).saturating_add(1);
        let least = SHORTEST_FRAME.div_duration_f64(tick).ceil() as u32;
        let steps = (due.clamp(least, limit.most.max(least)) / limit.multiple).max(1) * limit.multiple;
        self.next_at = (start + steps * tick).max(now);
        let rows = if is_vertical { steps } else { (steps + u32::from(self.odd_column)) / 2 };
        self.odd_column ^= steps % 2 == 1;
        heading.component_mul(Vector::new(steps.into(), rows.into()))
    }
}

#[cfg(test)]
mod tests {
    use Direction::{Down, Right};
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    /// Plays keys at times in milliseconds, and returns how far they moved and when they last did.
    fn play(speed: f64, releases: bool, keys: &[(u64, Direction, KeyEventKind)]) -> ((i64, i64), u64) {
        let start = Instant::now();
        let mut motion = Motion::new(speed, start);
        let mut total = Vector::zero();
        let mut last = 0;
        for time in 0..4000 {
            let now = start + millis(time);
            let before = total;
            for &(_, direction, kind) in keys.iter().filter(|key| key.0 == time) {
                if kind == KeyEventKind::Release {
                    motion.release(direction);
                } else if motion.press(direction, kind, releases, now) {
                    total += direction.step();
                }
            }
            total += motion.advance(now, StepLimits::up_to(1));
            if total != before {
                last = time;
            }
        }
        (total.to_tuple(), last)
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

    proptest! {
        #![proptest_config(seeded(20))]

        #[test]
        fn a_hold_glides_through_a_networks_jitter(delays in prop::collection::vec(0..40_u64, hold(Right).len())) {
            let keys = Vec::from_iter(hold(Right).into_iter().zip(delays).map(|(key, delay)| (key.0 + delay, key.1, key.2)));
            let ((across, _), last) = play(60.0, false, &keys);
            prop_assert!(across >= 112 && last <= 2440 + 110, "{across} cells until {last}");
        }
    }

    #[test]
    fn repeats_that_a_stall_held_up_are_dropped_but_a_tap_is_not() {
        for (has_link_stalled, keys, expected) in [(true, 40, 1), (true, 1, 1), (false, 40, 40)] {
            let start = Instant::now();
            let mut motion = Motion::new(60.0, start);
            for (time, direction, kind) in hold(Down) {
                motion.press(direction, kind, false, start + millis(time));
            }
            motion.has_link_stalled = has_link_stalled;
            let steps = (0..keys).filter(|_| motion.press(Down, KeyEventKind::Press, false, start + millis(6000)));
            assert_eq!(steps.count(), expected);
        }
    }

    #[test]
    fn a_slow_step_begins_only_on_a_repeat() {
        for (step_time, is_gliding) in [(20, [true, true, false]), (80, [true, false, false])] {
            let start = Instant::now();
            let mut motion = Motion { step_time: millis(step_time), ..Motion::new(60.0, start) };
            for (time, direction, kind) in hold(Right) {
                motion.press(direction, kind, false, start + millis(time));
            }
            assert_eq!([2405, 2440, 2470].map(|time| motion.due_at(start + millis(time)).is_some()), is_gliding);
        }
    }

    #[test]
    fn slow_steps_of_whole_tiles_keep_to_the_speed() {
        let whole_tiles = StepLimit { multiple: 8, most: 32 };
        // The link is free at all times, or only now and then.
        for frame_interval in [1, 300] {
            let start = Instant::now();
            let mut motion = Motion { step_time: millis(80), ..Motion::new(60.0, start) };
            let keys = hold(Right);
            let mut columns = 0;
            for time in 0..3000 {
                let now = start + millis(time);
                for &(_, direction, kind) in keys.iter().filter(|key| key.0 == time) {
                    motion.press(direction, kind, false, now);
                }
                if time % frame_interval == 0 {
                    columns += motion.advance(now, StepLimits { across: whole_tiles, down: whole_tiles }).x;
                }
            }
            assert!((104..=128).contains(&columns), "{columns} columns, with a frame each {frame_interval} ms");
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
