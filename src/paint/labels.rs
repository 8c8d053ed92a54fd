//! The names of levels and objects, as text over the map.
//!
//! They are laid out once for a whole map and a zoom. So a label keeps its place as the view moves, and shifts with it.

use foldhash::HashMap;
use ratatui::buffer::{Buffer, CellWidth};
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::Span;

use super::glyphs::to_ascii;
use super::scene::{Scene, Viewport};
use super::{Colors, Glyphs};
use crate::geometry::{Area, AreaExt, MapCell, MapPixel, Point, ScreenCell, Size, Vector};
use crate::geometry::{position_in, screen_cell, transform_area};
use crate::map::{Map, Object, Parallax, find_property};
use crate::text::{columns, shortened};

const MOST_COLUMNS: usize = 24;
/// Where a tile is narrower than this many columns, only an object that has room for its name gets it.
const LEAST_TILE_COLUMNS: f64 = 4.0;

struct Label {
    cells: Area<MapCell>,
    text: String,
    names_level: bool,
}

/// The labels of all the layers that move alike.
struct Group {
    parallax: Option<Parallax>,
    /// By row, and sorted by column.
    rows: HashMap<i64, Vec<Label>>,
}

pub(super) struct Labels {
    groups: Vec<Group>,
}

impl Labels {
    /// Where there is no room for all, levels go first, then names, then classes.
    pub fn new(map: &Map, scene: &Scene) -> Self {
        let mut labels = Self { groups: Vec::new() };
        let to_cells = |pixels: Area<MapPixel>| transform_area(pixels, &scene.scale.transform());
        let whole = Area::from_size(scene.scale.size_of(map));
        for (index, level) in map.levels().iter().enumerate().filter(|_| map.is_world()) {
            let cells = to_cells(level.bounds);
            let has_room = 2 * cells.width() >= columns(&level.name).min(MOST_COLUMNS) as i64;
            if has_room && map.level_at(level.bounds.exact_center()) == Some(index) {
                labels.group(None).add(&level.name, true, cells, whole);
            }
        }
        let is_close = scene.scale.columns_for(map.layout.tile.width) as f64 >= LEAST_TILE_COLUMNS;
        for wants_names in [true, false] {
            for (index, level) in map.levels().iter().enumerate() {
                for layer in level.layers.iter().rev().filter(|layer| layer.visible) {
                    for object in layer.objects().iter().filter(|object| object.visible) {
                        let name = name_of(object);
                        let text = if wants_names { name } else { &object.class };
                        if text.is_empty() || name.is_empty() == wants_names {
                            continue;
                        }
                        let cells = to_cells(object.bounds());
                        let may_overhang = is_close && (wants_names || object.outline.len() == 1);
                        let has_room = may_overhang || (cells.height() > 1 && cells.width() > text.len() as i64);
                        if has_room && map.level_at(object.bounds().exact_center()).is_none_or(|top| top == index) {
                            labels.group(layer.parallax).add(text, false, cells, whole);
                        }
                    }
                }
            }
        }
        labels
    }

    fn group(&mut self, parallax: Option<Parallax>) -> &mut Group {
        let index = self.groups.iter().position(|group| group.parallax == parallax).unwrap_or(self.groups.len());
        if index == self.groups.len() {
            self.groups.push(Group { parallax, rows: HashMap::default() });
        }
        &mut self.groups[index]
    }

    /// Draws into `target`, whose first cell shows the map's cell `corner`.
    pub fn draw(
        &self,
        map: &Map,
        scene: &Scene,
        viewport: Viewport,
        corner: Point<MapCell>,
        target: Rect,
        buffer: &mut Buffer,
    ) {
        let to_screen = screen_cell(target.as_position()).to_vector().cast_unit() - corner.to_vector();
        for y in corner.y..corner.y + i64::from(target.height) {
            // Labels of different groups slide over each other, and then the later one gives way.
            let mut drawn: Vec<Area<MapCell>> = Vec::new();
            for group in &self.groups {
                let displacement = scene.displacement(map, viewport, group.parallax);
                let row = group.rows.get(&(y - displacement.y)).map_or(&[][..], Vec::as_slice);
                let first = row.partition_point(|label| label.cells.max.x + displacement.x <= viewport.cells.min.x);
                let of_earlier_groups = drawn.len();
                for label in &row[first..] {
                    let cells = label.cells.translate(displacement);
                    if cells.min.x >= viewport.cells.max.x {
                        break;
                    }
                    if !drawn[..of_earlier_groups].iter().any(|other| other.inflate(1, 0).overlaps(cells)) {
                        label.draw(scene, (cells.min + to_screen).cast_unit(), target, buffer);
                        drawn.push(cells);
                    }
                }
            }
        }
    }
}

/// A text object that has no name goes by its words, which are hard to read in half blocks.
fn name_of(object: &Object) -> &str {
    let words = object.text.as_ref().and_then(|_| find_property(&object.properties, "text"));
    words.filter(|_| object.name.is_empty()).map_or(&object.name, |words| words.text.lines().next().unwrap_or_default())
}

impl Group {
    /// Tries the top row of the named cells, the row above them, and their next two rows. Labels keep a column apart.
    fn add(&mut self, name: &str, names_level: bool, named: Area<MapCell>, whole: Area<MapCell>) {
        let text = shortened(name, MOST_COLUMNS);
        let size = Size::new(columns(&text) as i64, 1);
        let x = named.min.x.min(whole.max.x - size.width).max(0);
        let top = named.min.y.max(0);
        for y in [top, top - 1, top + 1, top + 2].into_iter().filter(|&y| y >= 0 && y <= named.max.y) {
            let cells = Area::at(Point::new(x, y), size);
            let row = self.rows.entry(y).or_default();
            let index = row.partition_point(|label| label.cells.max.x < x);
            if row.get(index).is_none_or(|next| next.cells.min.x > cells.max.x) {
                return row.insert(index, Label { cells, text, names_level });
            }
        }
    }
}

impl Label {
    fn draw(&self, scene: &Scene, mut at: Point<ScreenCell>, target: Rect, buffer: &mut Buffer) {
        let style = match scene.look.colors {
            Colors::True | Colors::Ansi256 => {
                Style::new().fg(Color::Indexed(if self.names_level { 221 } else { 253 })).bg(Color::Indexed(235))
            }
            Colors::Ansi16 => {
                Style::new().fg(if self.names_level { Color::LightYellow } else { Color::White }).on_black()
            }
            Colors::None => Style::new().add_modifier(Modifier::REVERSED),
        };
        for grapheme in Span::raw(&self.text).styled_graphemes(style) {
            let width = i64::from(grapheme.symbol.cell_width());
            let cells = || (0..width).map(|column| position_in(at + Vector::new(column, 0), target));
            for position in cells().flatten() {
                buffer[position].reset();
                buffer[position].set_style(style);
            }
            // A wide character that the edge cuts is left blank.
            if let Some(first) = cells().next().flatten().filter(|_| cells().all(|cell| cell.is_some())) {
                match grapheme.symbol.chars().next().filter(|_| scene.look.glyphs == Glyphs::Ascii) {
                    Some(symbol) => buffer[first].set_char(to_ascii(symbol)),
                    None => buffer[first].set_symbol(grapheme.symbol),
                };
            }
            at.x += width;
        }
    }
}
