//! Which levels of a world hide which.

use tilescroll::MapView;
use tilescroll::geometry::AreaExt;

/// Whether a view draws another level over part of this one, as with the floors of a house.
pub(super) fn is_covered(view: &MapView, level: usize) -> bool {
    let (levels, front) = (view.map().levels(), view.look().front_level);
    let Some(own) = levels.get(level).filter(|_| front != Some(level)) else { return false };
    let mut above = levels[level + 1..].iter().chain(front.and_then(|front| levels.get(front)));
    above.any(|other| other.bounds.overlaps(own.bounds))
}
