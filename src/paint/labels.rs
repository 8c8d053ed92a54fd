//! The names of levels and objects, as text over the map.
//!
//! Labels are laid out once for a whole map and a zoom. So a label keeps its place as the view moves, and shifts with
//! it.

use foldhash::HashMap;
use ratatui::buffer::{Buffer, CellWidth};
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::Span;

use super::glyphs::to_ascii;
use super::scene::{Scene, Viewport};
use super::shapes::ShapeSizes;
use super::{Colors, Glyphs};
use crate::geometry::{Area, AreaExt, ExactPointExt, MapCell, Point, ScreenCell, Size, Vector};
use crate::geometry::{position_in, screen_cell, transform_area};
use crate::map::{Layer, Map, Object, Parallax, Shape, find_property};
use crate::text::{columns, shortened};

const MOST_COLUMNS: usize = 24;
/// A label may be this many tiles long, however small its object is.
const MOST_TILES: i64 = 3;
/// Where a tile is narrower than this many columns, only an object that has room for its name gets it.
const LEAST_TILE_COLUMNS: i64 = 4;

struct Label {
    cells: Area<MapCell>,
    text: String,
    names_level: bool,
}

/// The labels of all the layers that move alike.
struct Group {
    parallax: Option<Parallax>,
    /// The cells that the group's labels may take.
    room: Area<MapCell>,
    /// The labels of each row, sorted by column.
    rows: HashMap<i64, Vec<Label>>,
}

pub(super) struct Labels {
    groups: Vec<Group>,
    /// All the map's cells.
    whole: Area<MapCell>,
}

impl Labels {
    /// Lays out a map's labels. Where there is no room for all, levels' names have priority, then objects' names, then
    /// classes.
    pub fn new(map: &Map, scene: &Scene) -> Self {
        let mut labels = Self { groups: Vec::new(), whole: Area::from_size(scene.scale.size_of(map)) };
        for (index, level) in map.levels().iter().enumerate().filter(|_| map.is_world()) {
            let cells = transform_area(level.bounds, &scene.scale.transform());
            if fits_in(&level.name, cells.width())
                && scene.look.level_at(map, level.bounds.exact_center()) == Some(index)
            {
                labels.group(None).add(&level.name, true, cells, cells.min.x);
            }
        }
        let tile_columns = scene.scale.columns_for(map.layout.tile.width);
        for wants_names in [true, false] {
            for (index, level) in map.levels().iter().enumerate() {
                for layer in level.layers.iter().rev().filter(|layer| scene.look.shows(layer)) {
                    for object in layer.objects().iter().filter(|object| object.visible && !object.is_part) {
                        let name = name_of(object);
                        let text = if wants_names { name } else { class_of(object, layer) };
                        if text.is_empty() || name.is_empty() == wants_names {
                            continue;
                        }
                        let (cells, top_column) = place_of(object, map, scene);
                        let may_overhang =
                            tile_columns >= LEAST_TILE_COLUMNS && (wants_names || object.shape == Shape::Point);
                        let has_room = (may_overhang && fits_in(text, MOST_TILES * tile_columns))
                            || (cells.height() > 2 && fits_in(text, cells.width()));
                        if has_room
                            && scene.look.level_at(map, object.bounds().exact_center()).is_none_or(|top| top == index)
                        {
                            let parallax = layer.parallax.filter(|_| !scene.look.still);
                            labels.group(parallax).add(text, false, cells, top_column);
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
            // Parallax can bring into view what lies off the map.
            let room = if parallax.is_some() { Area::EVERYWHERE } else { self.whole };
            self.groups.push(Group { parallax, room, rows: HashMap::default() });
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
        let shown = Area::at(corner, Size::new(target.width.into(), target.height.into())).clip(self.whole);
        if shown.is_empty() {
            return;
        }
        let (start, size) = ((shown.min + to_screen).cast::<u16>(), shown.size().cast::<u16>());
        let target = Rect::new(start.x, start.y, size.width, size.height);
        for y in shown.y_range() {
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

/// The name on an object's label. A text object that has no name goes by its first line, which is hard to read in half
/// blocks.
fn name_of(object: &Object) -> &str {
    let words = object.text.as_ref().and_then(|_| find_property(&object.properties, "text"));
    words.filter(|_| object.name.is_empty()).map_or(&object.name, |words| words.text.lines().next().unwrap_or_default())
}

/// The class on an object's label. It is left out if it only repeats the layer's name, as `collision` does in
/// `Collisions`.
fn class_of<'a>(object: &'a Object, layer: &Layer) -> &'a str {
    let is_plain = object.shape != Shape::Point && layer.name.to_lowercase().contains(&object.class.to_lowercase());
    if is_plain { "" } else { &object.class }
}

fn fits_in(text: &str, width: i64) -> bool {
    columns(text).min(MOST_COLUMNS) as i64 <= width
}

/// The cells that an object is drawn in, and the column of its highest corner. A slanted shape is far from the corners
/// of its box.
fn place_of(object: &Object, map: &Map, scene: &Scene) -> (Area<MapCell>, i64) {
    let pixels = match object.shape {
        Shape::Point => {
            let radius = ShapeSizes::new(scene.scale.cell.width, map.zoom_unit).point_radius as i64;
            object.bounds().inflate(radius, radius)
        }
        _ => object.bounds(),
    };
    let highest = object.outline.iter().min_by(|a, b| a.y.total_cmp(&b.y).then(a.x.total_cmp(&b.x)));
    let top_column = scene.scale.to_cells(*highest.unwrap_or(&object.position)).containing().x;
    (transform_area(pixels, &scene.scale.transform()), top_column)
}

impl Group {
    /// Puts a label in the first free row near the top of the named cells. Labels keep a column apart.
    fn add(&mut self, name: &str, names_level: bool, named: Area<MapCell>, middle: i64) {
        let named = named.clip(self.room);
        if named.is_empty() {
            return;
        }
        let text = shortened(name, MOST_COLUMNS.min(self.room.width() as usize));
        // Characters that join, as in Arabic, may be narrower together than they are in cells of their own.
        let width: i64 =
            Span::raw(&text).styled_graphemes(Style::new()).map(|part| i64::from(part.symbol.cell_width())).sum();
        let x = (middle - width / 2).min(named.max.x - width).max(named.min.x).min(self.room.max.x - width);
        let top = named.min.y;
        // A label would hide a low shape, and so goes above or below it if it can.
        let rows: &[i64] =
            if named.height() <= 3 { &[top - 1, named.max.y, top] } else { &[top, top - 1, top + 1, top + 2] };
        for &y in rows.iter().filter(|y| self.room.y_range().contains(y)) {
            let cells = Area::at(Point::new(x, y), Size::new(width, 1));
            let row = self.rows.entry(y).or_default();
            let index = row.partition_point(|label| label.cells.max.x < x);
            match row.get(index).filter(|next| next.cells.min.x <= cells.max.x) {
                None => return row.insert(index, Label { cells, text, names_level }),
                // One label serves neighbours of one name, such as the two halves of a door.
                Some(in_the_way) if in_the_way.text == text => return,
                Some(_) => {}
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
