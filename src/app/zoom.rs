//! The steps of the zoom, and fitting the map.

use crate::paint::Look;
use crate::view::MapView;

/// Two steps that differ by a smaller factor would look the same.
const LEAST_RATIO: f64 = 1.16;

pub(super) struct Zoom {
    /// The zoom that the viewer opened with is always one of the steps.
    first: f64,
    /// While the map is kept fitted, this is the zoom to go back to.
    before_fit: Option<f64>,
}

impl Zoom {
    pub fn new(first: f64, fits: bool) -> Self {
        Self { first, before_fit: fits.then_some(first) }
    }

    /// The powers of two from the whole map to four columns a pixel, and the zooms that mean something for this map.
    fn steps(&self, view: &MapView) -> Vec<f64> {
        let fitting = view.fitting_zoom();
        let full_size = view.map().zoom_unit;
        let closest = (4.0 * full_size).max(64.0).max(fitting).min(Look::MAX_ZOOM);
        let range = fitting.min(self.first)..=closest.max(self.first);
        let special = [self.first, fitting, full_size, closest];
        let is_distinct = |zoom: &f64| special.iter().all(|other| (zoom / other).max(other / zoom) > LEAST_RATIO);
        let powers = (-30..=16).map(|power| 2_f64.powi(power)).filter(is_distinct);
        let mut steps: Vec<f64> = powers.chain(special).filter(|zoom| range.contains(zoom)).collect();
        steps.sort_by(f64::total_cmp);
        steps
    }

    pub fn step_in(&mut self, view: &mut MapView) {
        let next = self.steps(view).into_iter().find(|&zoom| zoom > view.look().zoom);
        self.step_to(view, next);
    }

    pub fn step_out(&mut self, view: &mut MapView) {
        let next = self.steps(view).into_iter().rfind(|&zoom| zoom < view.look().zoom);
        self.step_to(view, next);
    }

    fn step_to(&mut self, view: &mut MapView, next: Option<f64>) {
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

    /// Call it after the screen or the map may have changed size.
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
