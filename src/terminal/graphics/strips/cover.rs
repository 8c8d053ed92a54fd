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
    let position_of = |&index: &usize| Position::new((index % width) as u16, (index / width) as u16);
    let bounds = bounding_box(wanted.iter().map(position_of));
    let mut roles = vec![None; screen.area() as usize];
    wanted.iter().for_each(|&index| roles[index] = Some(Role::Wanted));
    let mut areas = Vec::new();
    for first in wanted.iter().map(position_of) {
        let role = |position: Position| roles[index_of(position)].unwrap_or_else(|| role_of(index_of(position)));
        if role(first) != Role::Wanted {
            continue;
        }
        let room = Rect { y: first.y, height: most_rows.min(bounds.bottom() - first.y), ..bounds };
        let start = bounding_box([first].into_iter());
        // Growing across first suits a row or a whole screen, and growing down first suits a column.
        let tries = [
            grow_down(grow_across(start, room, role), room, role),
            grow_across(grow_down(start, room, role), room, role),
        ];
        let wanted_in = |area: Rect| area.positions().filter(|&position| role(position) == Role::Wanted);
        let best = tries.into_iter().max_by_key(|&area| wanted_in(area).count()).unwrap_or(start);
        let area = bounding_box(wanted_in(best));
        area.positions().for_each(|position| roles[index_of(position)] = Some(Role::Forbidden));
        areas.push(area);
    }
    areas
}

/// Returns the smallest rectangle that holds these cells, which is empty if there are none.
pub(super) fn bounding_box(cells: impl Iterator<Item = Position>) -> Rect {
    cells.map(|cell| Rect::new(cell.x, cell.y, 1, 1)).reduce(Rect::union).unwrap_or_default()
}

fn grow_down(area: Rect, room: Rect, role: impl Fn(Position) -> Role + Copy) -> Rect {
    let down = reach((area.bottom()..room.bottom()).map(|y| Rect { y, height: 1, ..area }), role);
    Rect { height: area.height + down, ..area }
}

fn grow_across(area: Rect, room: Rect, role: impl Fn(Position) -> Role + Copy) -> Rect {
    let column = |x: u16| Rect { x, width: 1, ..area };
    let left = reach((room.left()..area.left()).rev().map(column), role);
    let right = reach((area.right()..room.right()).map(column), role);
    Rect { x: area.x - left, width: left + area.width + right, ..area }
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
        if wanted > 0 || waste == 0 {
            // Waste is forgiven only as fast as wanted cells come, or a strip could drag a whole screen along.
            (taken, waste) = (count, waste.saturating_sub(wanted));
        }
    }
    taken
}
