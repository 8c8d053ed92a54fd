//! Finds the things that have changed places in a drawing order, where that can be seen.

use crate::geometry::{Area, AreaExt, MapPixel};

/// Lists the indexes of each two things that overlap and are now drawn the other way round, the upper one first.
///
/// `things` are in their new order. Each has its index in the old order, and the pixels that it covers now. A thing is
/// listed at most once as the upper one.
pub(super) fn swaps(things: &[(usize, Area<MapPixel>)]) -> Vec<[usize; 2]> {
    if things.is_sorted_by_key(|(old_index, _)| old_index) {
        return Vec::new();
    }
    let mut from_left = Vec::from_iter(things.iter().copied().enumerate());
    from_left.sort_by_key(|(_, (_, area))| area.min.x);
    let mut now_under = vec![None; things.len()];
    for (place, &(index, (old_index, area))) in from_left.iter().enumerate() {
        let in_reach = from_left[place + 1..].iter().take_while(|(_, (_, other))| other.min.x < area.max.x);
        for &(other, (other_old_index, other_area)) in in_reach {
            if (index < other) != (old_index < other_old_index) && area.overlaps(other_area) {
                now_under[index.max(other)].get_or_insert(index.min(other));
            }
        }
    }
    now_under.into_iter().enumerate().filter_map(|(upper, lower)| Some([upper, lower?])).collect()
}
