//! The panel that tells all about one tile.

use std::sync::Arc;

use ratatui::buffer::CellWidth;
use ratatui::layout::Rect;

use super::ink::{Ink, Tone};
use crate::map::{
    Affine, Area, Content, Flips, Lattice, Layer, Map, Object, Point, Properties, TilePos, TileRef, Tileset,
};
use crate::terminal::text::printable;
use crate::view::MapView;

/// Leaves the middle of an 80-column screen in view.
const WIDTH: u16 = 35;
/// No one scrolls further than this, and a file could ask for millions.
const MOST_LINES: usize = 2000;
/// A longer name or value is cut.
const MOST_BYTES: usize = 2000;

#[derive(Default)]
pub(super) struct Inspector {
    first_shown: usize,
}

struct Report {
    lines: Vec<(String, Tone)>,
    width: usize,
}

impl Inspector {
    pub fn scroll_by(&mut self, lines: isize) {
        self.first_shown = self.first_shown.saturating_add_signed(lines);
    }

    /// Describes the tile at a map pixel, and frames it on the map.
    pub fn draw(&mut self, ink: &mut Ink, view: &MapView, pixel: [f64; 2]) -> Rect {
        let (screen, map) = (view.area(), view.map());
        let tile = map.lattice.tile_at(pixel);
        let marked = Affine::onto_area(map.lattice.tile_box(tile)).then(view.to_screen()).bounds();
        let around = Area { left: -1, top: -1, right: 1, bottom: 1 };
        ink.frame(marked.stretched(around), screen, Tone::Accent);

        let width = WIDTH.max((screen.width / 4).min(60)).min(screen.width);
        let mut report = Report { lines: Vec::new(), width: usize::from(width.saturating_sub(4)).max(8) };
        report.describe(map, pixel, tile);
        let height = (report.lines.len() + 2).min(screen.height.into()) as u16;
        let mut area = Rect::new(screen.x, screen.bottom() - height, width, height);
        if marked.left <= area.right().into() && marked.bottom >= area.y.into() {
            area.x = screen.right() - width;
        }
        let hidden = report.lines.len().saturating_sub(height.saturating_sub(2).into());
        self.first_shown = self.first_shown.min(hidden);
        let inside =
            ink.panel(area, &format!("tile {},{}{}", tile.x, tile.y, if hidden > 0 { "  [ ] scroll" } else { "" }));
        for (row, (line, tone)) in inside.rows().zip(&report.lines[self.first_shown..]) {
            ink.text(row, line, *tone);
        }
        area
    }
}

impl Report {
    /// Long text goes on over more lines.
    fn add(&mut self, indent: usize, text: &str, tone: Tone) {
        for line in
            text[..text.floor_char_boundary(MOST_BYTES)].lines().take(MOST_LINES - self.lines.len().min(MOST_LINES))
        {
            let mut used = self.width;
            for symbol in printable(line).chars() {
                let width = usize::from(symbol.encode_utf8(&mut [0; 4]).cell_width());
                if used + width > self.width {
                    self.lines.push((" ".repeat(indent), tone));
                    used = indent;
                }
                self.lines.last_mut().into_iter().for_each(|(line, _)| line.push(symbol));
                used += width;
            }
        }
    }

    fn properties(&mut self, properties: &Properties) {
        properties
            .iter()
            .take(MOST_LINES)
            .for_each(|(name, value)| self.add(2, &format!("{name} = {value}"), Tone::Dim));
    }

    /// Top layer first, as editors list them.
    fn describe(&mut self, map: &Map, pixel: [f64; 2], tile: TilePos) {
        for level in map.levels.items().iter().rev().filter(|level| level.bounds.contains(Point::containing(pixel))) {
            if map.is_world() {
                self.add(0, &format!("level {}", level.name), Tone::Selected);
            }
            level.layers.iter().rev().for_each(|layer| self.layer(layer, map.lattice, pixel, tile));
        }
        if self.lines.is_empty() {
            self.add(0, "nothing here", Tone::Dim);
        }
    }

    fn layer(&mut self, layer: &Layer, lattice: Lattice, pixel: [f64; 2], tile: TilePos) {
        let mut objects: Vec<&Object> = Vec::new();
        layer.objects.each_near(lattice.tile_box(tile), |_, object| {
            objects.extend(touches(object, lattice, pixel, tile).then_some(object))
        });
        let name = format!("{}{}", layer.name, if layer.visible { "" } else { " (hidden)" });
        let local = layer.tiles.as_ref().map(|tiles| (tiles, tiles.lattice.tile_at(pixel)));
        let own = local.map(|(tiles, at)| (tiles, at, tiles.grid.get(at)));
        let mut stacked: Vec<(TileRef, &Arc<Tileset>)> = Vec::new();
        if let Content::Loose(tileset, tiles) = &layer.content {
            let point = Point::containing(pixel);
            tiles.each_near(Area::at(point, 1, 1), |_, loose| {
                stacked.extend(loose.bounds(tileset.tile_size).contains(point).then_some((loose.tile, tileset)))
            });
        }
        let is_empty = own.is_none_or(|(.., found)| found.is_empty()) && stacked.is_empty() && objects.is_empty();
        match own {
            Some(_) if is_empty => return self.add(0, &format!("{name}: empty"), Tone::Dim),
            None if is_empty && (layer.properties.is_empty() || !layer.objects.items().is_empty()) => return,
            Some((_, at, _)) if at != tile => self.add(0, &format!("{name} at {},{}", at.x, at.y), Tone::Accent),
            _ => self.add(0, &name, Tone::Accent),
        }
        self.properties(&layer.properties);
        if let Some((tiles, _, found)) = own.filter(|(.., found)| !found.is_empty()) {
            let source = tiles.tilesets.find(found.number());
            // An LDtk tile layer's grid only repeats the top of its stack.
            if !stacked.iter().any(|(_, stacked)| source.is_some_and(|(set, _)| Arc::ptr_eq(set, stacked))) {
                self.tile(found, source.map(|(set, id)| (&**set, id)), tiles.lattice);
            }
        }
        stacked
            .iter()
            .rev()
            .for_each(|(found, tileset)| self.tile(*found, Some((tileset, found.number() as u32)), lattice));
        for object in objects {
            let class = if object.class.is_empty() || object.name.is_empty() {
                String::new()
            } else {
                format!(" ({})", object.class)
            };
            self.add(1, &format!("object {}{class}", object.label()), Tone::Plain);
            self.properties(&object.properties);
        }
    }

    fn tile(&mut self, tile: TileRef, source: Option<(&Tileset, u32)>, lattice: Lattice) {
        let number = tile.number();
        let text = match source {
            Some((set, id)) if set.sprite(id).is_none() => format!("{number}, not in {}", set.name),
            Some((set, id)) if id as i32 != number => format!("{number} in {} (id {id})", set.name),
            Some((set, _)) => format!("{number} in {}", set.name),
            None => number.to_string(),
        };
        self.add(1, &text, Tone::Plain);
        let diagonal = if lattice.is_hexagonal() { "by 60 degrees" } else { "diagonally" };
        let names = [
            (Flips::ACROSS, "horizontally"),
            (Flips::DOWN, "vertically"),
            (Flips::DIAGONAL, diagonal),
            (Flips::HEX_120, "by 120 degrees"),
        ];
        for (_, name) in names.into_iter().filter(|(flip, _)| tile.flips().has(*flip)) {
            self.add(2, &format!("{} {name}", if name.starts_with("by") { "turned" } else { "flipped" }), Tone::Plain);
        }
        if let Some(properties) = source.and_then(|(set, id)| set.properties.get(&id)) {
            self.properties(properties);
        }
    }
}

/// Whether an object covers the pixel, or is centred in the tile, or is a line that runs through it.
fn touches(object: &Object, lattice: Lattice, [x, y]: [f64; 2], tile: TilePos) -> bool {
    let mut edges = object.outline.windows(2).map(|ends| (ends[0], ends[1]));
    if let [point] = object.outline[..] {
        return lattice.tile_at(point) == tile;
    }
    if object.outline.first() != object.outline.last() {
        return edges.any(|(a, b)| {
            let along = ((x - a[0]) * (b[0] - a[0]) + (y - a[1]) * (b[1] - a[1]))
                / ((b[0] - a[0]).powi(2) + (b[1] - a[1]).powi(2)).max(1e-9);
            lattice.tile_at([0, 1].map(|axis| a[axis] + along.clamp(0.0, 1.0) * (b[axis] - a[axis]))) == tile
        });
    }
    let crossings =
        edges.filter(|(a, b)| (a[1] > y) != (b[1] > y) && x < a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0]));
    crossings.count() % 2 == 1 || lattice.tile_at(object.bounds().centre()) == tile
}
