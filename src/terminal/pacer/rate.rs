//! Estimates the bytes a second that the link delivers.

/// Old samples lose weight with this time constant, in seconds of the link's busy time.
const MEMORY_SECONDS: f64 = 0.25;
/// Old samples also lose this share with each new sample, since on a fast link hardly any busy time passes.
const DECAY_PER_SAMPLE: f64 = 0.05;
/// While the link idles, the estimate stays but counts for less against the next sample, with this time constant.
const IDLE_MEMORY_SECONDS: f64 = 0.5;
/// A sample is an outlier if it took this many times as long as expected, and this many seconds more.
const OUTLIER_FACTOR: f64 = 3.0;
const OUTLIER_SECONDS: f64 = 0.15;
/// The time of a smaller frame is mostly noise.
const LEAST_SAMPLE_BYTES: f64 = 300.0;
const LEAST_RATE: f64 = 100.0;
const MOST_RATE: f64 = 1e9;

/// Some bytes, and the time that the link spent on them.
#[derive(Clone, Copy, Default)]
pub(super) struct Sample {
    pub bytes: f64,
    pub seconds: f64,
}

impl Sample {
    fn rate(self) -> Option<f64> {
        (self.bytes > 0.0).then(|| (self.bytes / self.seconds).clamp(LEAST_RATE, MOST_RATE))
    }

    fn weighted(self, weight: f64) -> Self {
        Self { bytes: self.bytes * weight, seconds: self.seconds * weight }
    }

    /// How long another sample would have taken at this one's rate.
    fn seconds_for(self, other: Self) -> Option<f64> {
        self.rate().map(|rate| other.bytes / rate)
    }
}

#[derive(Default)]
pub(super) struct RateEstimate {
    /// This is the sum of the samples, in which older ones weigh less.
    recent: Sample,
    /// One very slow sample means either that the link has become slow, or that it stalled and is fine again. It is
    /// believed until the next sample shows which.
    outlier: Option<Sample>,
}

impl RateEstimate {
    pub fn bytes_per_second(&self) -> Option<f64> {
        self.outlier.unwrap_or(self.recent).rate()
    }

    /// Takes note of time in which nothing was measured, and in which the link may have changed.
    pub fn age(&mut self, seconds: f64) {
        let weight = (-seconds / IDLE_MEMORY_SECONDS).exp().max(0.01);
        // A history that counts for little already is kept, so that the sums cannot vanish.
        if self.recent.bytes > LEAST_SAMPLE_BYTES {
            self.recent = self.recent.weighted(weight);
        }
    }

    /// `was_link_busy` says that more frames waited behind this one, which makes even a small sample worth having.
    pub fn add(&mut self, sample: Sample, was_link_busy: bool) {
        if sample.bytes == 0.0 {
            return;
        }
        if let Some(outlier) = self.outlier.take() {
            // If this sample is about as slow, the link has really slowed down. Otherwise the outlier was a stall.
            let is_confirmed = outlier.seconds_for(sample).is_some_and(|expected| sample.seconds > expected / 2.0);
            if is_confirmed {
                self.include(outlier);
            }
        }
        let expected = self.recent.seconds_for(sample);
        if expected.is_some_and(|expected| sample.seconds > OUTLIER_FACTOR * expected + OUTLIER_SECONDS) {
            self.outlier = Some(sample);
        } else if sample.bytes > LEAST_SAMPLE_BYTES || was_link_busy {
            self.include(sample);
        }
    }

    fn include(&mut self, sample: Sample) {
        let weight = (-sample.seconds / MEMORY_SECONDS - DECAY_PER_SAMPLE).exp();
        let old = self.recent.weighted(weight);
        self.recent = Sample { bytes: old.bytes + sample.bytes, seconds: old.seconds + sample.seconds };
    }
}
