//! Says when painting must stop, so that no frame holds up a key.

use std::sync::Arc;
use std::time::{Duration, Instant};

/// Tells whether the user's input is waiting to be read.
pub(crate) type InputCheck = Arc<dyn Fn() -> bool + Send + Sync>;

/// Work is counted in units of one tile look-up, which takes about as long as drawing this many samples.
pub(super) const SAMPLES_PER_UNIT: u64 = 16;
/// The clock is read once for this much work, which is a fraction of a millisecond.
const WORK_BETWEEN_CHECKS: u64 = 4096;
/// The work that is done whatever the deadline: a few milliseconds' worth. So an ordinary map never turns coarse
/// because the machine was busy.
const LEAST_WORK: u64 = 60_000;

/// A time limit on painting. The default deadline never stops anything.
#[derive(Clone, Default)]
pub(crate) struct Deadline {
    /// No block is begun after this time.
    start_by: Option<Instant>,
    /// A block that has been begun is given up at this time, or when `input_check` finds input.
    finish_by: Option<Instant>,
    input_check: Option<InputCheck>,
    work: u64,
    is_missed: bool,
}

impl Deadline {
    /// A deadline with fixed times, for a frame that the user is waiting for.
    pub fn firm(start_within: Duration, finish_within: Duration) -> Self {
        let now = Instant::now();
        Self { start_by: Some(now + start_within), finish_by: Some(now + finish_within), ..Self::default() }
    }

    /// A deadline for a frame that no one is waiting for. A block that has been begun may take any time, unless input
    /// comes.
    #[cfg(feature = "terminal")]
    pub fn until_input(start_within: Duration, input_check: InputCheck) -> Self {
        Self { start_by: Some(Instant::now() + start_within), input_check: Some(input_check), ..Self::default() }
    }

    pub(super) fn allows_start(&self) -> bool {
        !self.is_missed && (self.work < LEAST_WORK || self.start_by.is_none_or(|start_by| Instant::now() < start_by))
    }

    /// Whether the deadline has been missed. Whatever was being painted then is incomplete.
    #[inline]
    pub(super) fn is_missed(&self) -> bool {
        self.is_missed
    }

    #[inline]
    pub(super) fn spend(&mut self, work: u64) {
        let checks_before = self.work / WORK_BETWEEN_CHECKS;
        self.work += work;
        if self.work / WORK_BETWEEN_CHECKS != checks_before {
            self.check();
        }
    }

    #[cold]
    fn check(&mut self) {
        if self.work >= LEAST_WORK {
            self.is_missed |= self.finish_by.is_some_and(|finish_by| Instant::now() >= finish_by)
                || self.input_check.as_ref().is_some_and(|has_input| has_input());
        }
    }
}
