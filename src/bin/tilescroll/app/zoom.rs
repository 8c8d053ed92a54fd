//! The steps of the zoom, and fitting a level or the whole map.

use tilescroll::geometry::{Area, AreaExt, ExactPoint, MapPixel};
use tilescroll::{Look, MapView, Scale};

use super::screen;

/// Two steps that differ by a smaller factor would look the same.
const LEAST_RATIO: f64 = 1.16;

#[derive(Clone, Copy)]
pub(super) struct Zoom {
    /// The zoom that the viewer opened with is always one of the steps.
    first: f64,
    /// The zoom while nothing is fitted.
    chosen: f64,
    fit: Option<Fit>,
}

/// What is kept fitted to the screen.
#[derive(Clone, Copy)]
enum Fit {
    Level {
        bounds: Area<MapPixel>,
        /// Where the view was before it centred on the level.
        earlier_center: ExactPoint<MapPixel>,
    },
    Map,
}

impl Zoom {
    pub fn new(first: f64, fits: bool) -> Self {
        Self { first, chosen: first, fit: fits.then_some(Fit::Map) }
    }

    /// The powers of two from the whole map to four columns a pixel, and the zooms that mean something for this map.
    fn steps(&self, view: &MapView) -> Vec<f64> {
        let fitting = view.fitting_zoom();
        let full_size = view.map().full_size_zoom();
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
            self.fit = None;
            self.chosen = zoom;
            self.apply(view);
        }
    }

    /// Steps through the fits. In a world it fits `level`, then the whole map, and then returns to the chosen zoom. A
    /// plain map has only the last two steps.
    pub fn next_fit(&mut self, view: &mut MapView, level: Option<usize>) {
        match (self.fit, level.filter(|_| view.map().is_world())) {
            (None, Some(level)) => return self.fit_level(view, level),
            (None, None) => self.fit = Some(Fit::Map),
            (Some(Fit::Level { bounds, earlier_center }), _) => {
                if view.center() == bounds.exact_center() {
                    view.center_on_pixel(earlier_center);
                }
                self.fit = Some(Fit::Map);
            }
            (Some(Fit::Map), _) => self.fit = None,
        }
        self.apply(view);
    }

    /// Fits the level that a jump has led to, if a level was fitted before the jump.
    pub fn follow_to_level(&mut self, view: &mut MapView, level: usize) {
        if matches!(self.fit, Some(Fit::Level { .. })) {
            self.fit_level(view, level);
        }
    }

    /// Fits the whole map in place of a fitted level, since another map has been opened.
    pub fn forget_level(&mut self) {
        self.fit = self.fit.map(|_| Fit::Map);
    }

    fn fit_level(&mut self, view: &mut MapView, level: usize) {
        let Some(bounds) = view.map().levels().get(level).map(|level| level.bounds) else { return };
        self.fit = Some(Fit::Level { bounds, earlier_center: view.center() });
        view.center_on_pixel(bounds.exact_center());
        self.apply(view);
    }

    /// Sets the view's zoom. Call this after the screen or the map may have changed size.
    pub fn apply(&self, view: &mut MapView) {
        let zoom = match self.fit {
            None => self.chosen,
            Some(Fit::Level { bounds, .. }) => Scale::zoom_to_fit(view.map(), bounds.size(), screen::cells_of(view)),
            Some(Fit::Map) => view.fitting_zoom(),
        };
        if zoom != view.look().zoom {
            view.set_look(Look { zoom, ..view.look().clone() });
        }
    }
}
