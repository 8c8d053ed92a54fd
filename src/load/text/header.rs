//! This module reads a header of numbers that gives the grid's size.

use super::fields::{fields_of, whole_number};
use super::lines::Line;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct GridSize {
    pub width: usize,
    pub height: usize,
}

/// The sizes that these lines, which stand above the rows, may declare: the first two numbers in either order, or a
/// lone number as the side of a square.
pub(super) fn declared_sizes<'a>(lines: impl Iterator<Item = &'a Line<'a>>) -> Vec<GridSize> {
    let fields = lines.flat_map(|line| fields_of(line.text)).filter(|field| !field.is_empty());
    let numbers: Vec<usize> = fields.map_while(|field| whole_number(field)?.try_into().ok()).take(2).collect();
    match numbers[..] {
        [side] => vec![GridSize { width: side, height: side }],
        [first, second] => vec![GridSize { width: first, height: second }, GridSize { width: second, height: first }],
        _ => Vec::new(),
    }
}
