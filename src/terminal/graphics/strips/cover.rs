//! Finds few rectangles that cover the cells which need a picture.

use ratatui::layout::{Position, Rect, Size};

/// A picture's header and palette take about as many bytes as the pixels of this many cells.
const CELLS_WORTH_A_PICTURE: usize = 24;

/// What it means for a cell to lie within a picture.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// The cell needs a picture.
    Wanted,
    /// The cell needs none, and adds next to nothing to one.
    Free,
    /// The cell needs none, and its pixels would be sent again.
    Wasted,
    /// A picture would hide the cell's text.
    Forbidden,
}

/// Covers the `wanted` cells, which are indexes in rising order. `role_of` tells the role of any other cell. No
/// rectangle is higher than `most_rows`.
pub(super) fn cover(wanted: &[usize], screen: Size, most_rows: u16, role_of: impl Fn(usize) -> Role) -> Vec<Rect> {
    let width = usize::from(screen.width);
    let index_of = |position: Position| usize::from(position.y) * width + usize::from(position.x);
    let mut roles = vec![None; screen.area() as usize];
    wanted.iter().for_each(|&index| roles[index] = Some(Role::Wanted));
    let last_row = wanted.last().map_or(0, |last| last / width) as u16;
    let mut areas = Vec::new();
    for &first in wanted {
        if roles[first] != Some(Role::Wanted) {
            continue;
        }
        let role = |position: Position| roles[index_of(position)].unwrap_or_else(|| role_of(index_of(position)));
        let (x, y) = ((first % width) as u16, (first / width) as u16);
        let rows_left = most_rows.min(last_row + 1 - y);
        // The first wanted cell of a row may lie right of those in the rows below, so the rectangle grows to both sides.
        let right = reach((x + 1..screen.width).map(|x| Rect::new(x, y, 1, 1)), role);
        let down = reach((y + 1..y + rows_left).map(|y| Rect::new(x, y, 1 + right, 1)), role);
        let left = reach((0..x).rev().map(|x| Rect::new(x, y, 1, 1 + down)), role);
        let further = reach((x + 1 + right..screen.width).map(|x| Rect::new(x, y, 1, 1 + down)), role);
        let area = Rect::new(x - left, y, left + 1 + right + further, 1 + down);
        area.positions().for_each(|position| roles[index_of(position)] = Some(Role::Forbidden));
        areas.push(area);
    }
    areas
}

/// Counts how many of these lines a rectangle should grow by. It stops at text, and where a new picture costs less than
/// the pixels that would be wasted.
fn reach(lines: impl Iterator<Item = Rect>, role: impl Fn(Position) -> Role) -> u16 {
    let (mut taken, mut waste) = (0, 0);
    for (count, line) in (1..).zip(lines) {
        let mut wanted = 0;
        for position in line.positions() {
            match role(position) {
                Role::Wanted => wanted += 1,
                Role::Free => {}
                Role::Wasted => waste += 1,
                Role::Forbidden => return taken,
            }
        }
        if waste > CELLS_WORTH_A_PICTURE {
            break;
        }
        if wanted > 0 {
            // Waste is forgiven only as fast as wanted cells come, or a strip could drag a whole screen along.
            (taken, waste) = (count, waste.saturating_sub(wanted));
        }
    }
    taken
}
