//! Finds picture cells that the screen shows already, so that a rectangle copy (DECCRA) can spare sending them.
//!
//! The encoder's own search is for text, where only a long stretch repays a copy. Here a single cell does.

use foldhash::HashMap;
use ratatui::layout::{Position, Rect};
use ratatui_scroll::stream::PictureStage;

use super::cells::{Name, name_of};

/// At most this many places are tried as the source of one copy.
const MOST_SOURCES: usize = 100;

pub(super) struct Copy {
    pub from: Rect,
    pub to: Position,
}

/// The `fresh` cells are drawn first. The copies follow in order, and may read what was drawn or copied before them.
pub(super) struct Division {
    pub fresh: Vec<usize>,
    pub copies: Vec<Copy>,
}

/// A screen's picture cells, each as a number that stands for its pixels.
struct Grid {
    width: usize,
    height: usize,
    /// The frame has these numbers. A cell that is no picture has `None`.
    numbers: Vec<Option<u32>>,
    /// Whether each cell is right by the time of the next copy.
    is_settled: Vec<bool>,
}

/// Divides the `wanted` cells, which are indexes in rising order, into those to draw and those to copy. No copy reads
/// from `unusable_row`.
pub(super) fn divide(wanted: &[usize], unusable_row: Option<usize>, stage: &PictureStage) -> Division {
    let (frame, shown) = (stage.frame(), stage.shown());
    let (width, height) = (usize::from(frame.area.width), usize::from(frame.area.height));
    let mut number_by_name: HashMap<Name, u32> = HashMap::default();
    let mut number = |name: Name| {
        let next = number_by_name.len() as u32;
        *number_by_name.entry(name).or_insert(next)
    };
    let numbers = Vec::from_iter(frame.content.iter().map(|cell| name_of(cell).map(&mut number)));
    let mut is_wanted = vec![false; numbers.len()];
    wanted.iter().for_each(|&index| is_wanted[index] = true);
    let is_usable = |index: usize| numbers[index].is_some() && !is_wanted[index] && Some(index / width) != unusable_row;
    let is_settled = (0..numbers.len()).map(|index| is_usable(index) && shown.content[index] == frame.content[index]);
    let mut grid = Grid { width, height, is_settled: is_settled.collect(), numbers };

    let mut places: Vec<Vec<usize>> = vec![Vec::new(); number_by_name.len()];
    for index in (0..grid.numbers.len()).filter(|&index| grid.is_settled[index]) {
        places[grid.number(index)].push(index);
    }

    let mut division = Division { fresh: Vec::new(), copies: Vec::new() };
    for &to in wanted {
        if grid.is_settled[to] {
            continue;
        }
        let sources = &places[grid.number(to)];
        let tried = sources.iter().step_by(sources.len() / MOST_SOURCES + 1);
        let best = tried.map(|&from| grid.grow(from, to, &is_wanted)).max_by_key(|found| found.wanted_cells);
        let target = match best {
            Some(Found { from, .. }) => {
                let to = grid.position(to);
                division.copies.push(Copy { from, to });
                Rect::from((to, from.as_size()))
            }
            None => {
                division.fresh.push(to);
                Rect::from((grid.position(to), (1, 1).into()))
            }
        };
        for index in target.positions().map(|position| frame.index_of(position.x, position.y)) {
            grid.is_settled[index] = true;
            places[grid.number(index)].push(index);
        }
    }
    division
}

struct Found {
    from: Rect,
    wanted_cells: usize,
}

impl Grid {
    fn number(&self, index: usize) -> usize {
        self.numbers[index].expect("only picture cells are wanted or settled") as usize
    }

    fn position(&self, index: usize) -> Position {
        Position::new((index % self.width) as u16, (index / self.width) as u16)
    }

    /// Finds the largest rectangle at `from` that is settled, and whose like at `to` is all wanted and unsettled.
    fn grow(&self, from: usize, to: usize, is_wanted: &[bool]) -> Found {
        let mut columns = self.width - (from % self.width).max(to % self.width);
        let mut best = Found { from: Rect::ZERO, wanted_cells: 0 };
        for row in 0..self.height - (from / self.width).max(to / self.width) {
            let matches = |column: &usize| {
                let (from, to) = (from + row * self.width + column, to + row * self.width + column);
                is_wanted[to] && !self.is_settled[to] && self.is_settled[from] && self.numbers[from] == self.numbers[to]
            };
            columns = (0..columns).take_while(matches).count();
            if columns == 0 {
                break;
            }
            if columns * (row + 1) > best.wanted_cells {
                let from = Rect::from((self.position(from), (columns as u16, row as u16 + 1).into()));
                best = Found { from, wanted_cells: columns * (row + 1) };
            }
        }
        best
    }
}
