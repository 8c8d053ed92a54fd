//! The steps of the zoom, and fitting the map.

use crate::paint::Look;
use crate::view::MapView;

pub(super) struct Zoom {
    /// The zoom that the viewer opened with is always one of the steps.
    first: f64,
    /// While the map is kept fitted: the zoom to go back to.
    before_fit: Option<f64>,
}

impl Zoom {
    pub fn new(first: f64, fits: bool) -> Self {
        Self { first, before_fit: fits.then_some(first) }
    }

    /// Powers of two, from the whole map to four columns a pixel.
    fn steps(&self, view: &MapView) -> Vec<f64> {
        let (fitting, full_size) = (view.fitting_zoom(), view.map().zoom_unit);
        let (least, most) = (fitting.min(self.first), (4.0 * full_size).max(64.0).max(fitting).min(Look::MAX_ZOOM));
        let landmarks = [self.first, fitting, full_size, most];
        let is_apart = |zoom: &f64| landmarks.iter().all(|landmark| (zoom / landmark).ln().abs() > 0.15);
        let mut steps: Vec<f64> = (-30..=16)
            .map(|power| 2_f64.powi(power))
            .filter(is_apart)
            .chain(landmarks)
            .filter(|zoom| (least..=most.max(self.first)).contains(zoom))
            .collect();
        steps.sort_by(f64::total_cmp);
        steps
    }

    pub fn step(&mut self, view: &mut MapView, inwards: bool) {
        let (current, steps) = (view.look().zoom, self.steps(view));
        let next = if inwards {
            steps.into_iter().find(|&zoom| zoom > current)
        } else {
            steps.into_iter().rfind(|&zoom| zoom < current)
        };
        if let Some(zoom) = next {
            self.before_fit = None;
            set(view, zoom);
        }
    }

    pub fn toggle_fit(&mut self, view: &mut MapView) {
        match self.before_fit.take() {
            Some(zoom) => set(view, zoom),
            None => self.before_fit = Some(view.look().zoom),
        }
        self.keep_fitted(view);
    }

    /// After the screen or the map may have changed size.
    pub fn keep_fitted(&self, view: &mut MapView) {
        if self.before_fit.is_some() {
            set(view, view.fitting_zoom());
        }
    }
}

fn set(view: &mut MapView, zoom: f64) {
    if zoom != view.look().zoom {
        view.set_look(Look { zoom, ..view.look().clone() });
    }
}
