//! The inspector's text: what each layer has at one point of the screen.

use std::sync::Arc;

use ratatui::buffer::CellWidth;

use crate::app::overlay::Role;
use crate::geometry::{Area, AreaExt, ExactPoint, ExactPointExt, MapPixel, MapTile, Point, Size};
use crate::map::{Content, Flips, GridLayout, Layer, Object, Properties, TileRef, Tileset};
use crate::terminal::text::printable;
use crate::view::MapView;

/// No one scrolls further than this, and a file could ask for millions.
const MOST_LINES: usize = 2000;
/// A longer name or value is cut.
const MOST_BYTES: usize = 2000;

pub(super) struct ReportLine {
    pub text: String,
    pub role: Role,
}

pub(super) struct Report {
    pub lines: Vec<ReportLine>,
    columns: usize,
}

/// A tile of a layer.
struct FoundTile<'a> {
    tile: TileRef,
    /// The tileset that its number falls in, and its id there.
    source: Option<(&'a Arc<Tileset>, u32)>,
}

impl Report {
    /// The top layer comes first, as editors list them.
    pub fn of(view: &MapView, pixel: ExactPoint<MapPixel>, columns: usize) -> Self {
        let map = view.map();
        let mut report = Self { lines: Vec::new(), columns };
        let on_screen = view.to_screen(None).transform_point(pixel);
        for level in map.levels.items().iter().rev().filter(|level| level.bounds.contains(pixel.containing())) {
            if map.is_world() {
                report.add(0, &format!("level {}", level.name), Role::Selected);
            }
            for layer in level.layers.iter().rev() {
                let own_pixel = layer.parallax.map_or(pixel, |_| view.pixel_under(on_screen, layer.parallax));
                report.add_layer(layer, own_pixel, map.layout, map.layout.tile_at(pixel));
            }
        }
        if report.lines.is_empty() {
            report.add(0, "nothing here", Role::Dim);
        }
        report
    }

    /// `titled` is the tile in the panel's title. A layer that has another one there says which.
    fn add_layer(&mut self, layer: &Layer, pixel: ExactPoint<MapPixel>, layout: GridLayout, titled: Point<MapTile>) {
        let tiles = tiles_at(layer, pixel);
        let objects = objects_at(layer, pixel, layout);
        let is_empty = tiles.is_empty() && objects.is_empty();
        let name = format!("{}{}", layer.name, if layer.visible { "" } else { " (hidden)" });
        match layer.grid().map(|grid| grid.layout.tile_at(pixel)) {
            Some(_) if is_empty => return self.add(0, &format!("{name}: empty"), Role::Dim),
            Some(own) if own != titled => self.add(0, &format!("{name} at {},{}", own.x, own.y), Role::Accent),
            // An image layer is listed for its properties alone.
            None if is_empty && (layer.properties.is_empty() || !layer.objects().is_empty()) => return,
            _ => self.add(0, &name, Role::Accent),
        }
        self.add_properties(&layer.properties);
        for found in tiles {
            self.add_tile(&found, layer.grid().is_some_and(|grid| grid.layout.is_hexagonal()));
        }
        for object in objects {
            let has_both = !object.name.is_empty() && !object.class.is_empty();
            let class = if has_both { format!(" ({})", object.class) } else { String::new() };
            self.add(1, &format!("object {}{class}", object.label()), Role::Plain);
            self.add_properties(&object.properties);
        }
    }

    fn add_tile(&mut self, FoundTile { tile, source }: &FoundTile, is_hexagonal: bool) {
        let number = tile.number();
        let text = match *source {
            Some((tileset, id)) if tileset.picture(id).is_none() => format!("{number}, not in {}", tileset.name),
            Some((tileset, id)) if id as i32 != number => format!("{number} in {} (id {id})", tileset.name),
            Some((tileset, _)) => format!("{number} in {}", tileset.name),
            None => number.to_string(),
        };
        self.add(1, &text, Role::Plain);
        let flips = [
            (Flips::ACROSS, "flipped horizontally"),
            (Flips::DOWN, "flipped vertically"),
            (Flips::DIAGONAL, if is_hexagonal { "turned by 60 degrees" } else { "flipped diagonally" }),
            (Flips::HEX_120, "turned by 120 degrees"),
        ];
        for (flip, description) in flips {
            if tile.flips().has(flip) {
                self.add(2, description, Role::Plain);
            }
        }
        if let Some(properties) = source.and_then(|(tileset, id)| tileset.properties.get(&id)) {
            self.add_properties(properties);
        }
    }

    fn add_properties(&mut self, properties: &Properties) {
        for (name, value) in properties.iter().take(MOST_LINES) {
            self.add(2, &format!("{name} = {value}"), Role::Dim);
        }
    }

    /// Long text goes on over more lines, with the same indent.
    fn add(&mut self, indent: usize, text: &str, role: Role) {
        let room = MOST_LINES.saturating_sub(self.lines.len());
        for paragraph in text[..text.floor_char_boundary(MOST_BYTES)].lines().filter(|line| !line.is_empty()).take(room)
        {
            let mut text = " ".repeat(indent);
            let mut used = indent;
            for character in printable(paragraph).chars() {
                let width = usize::from(character.encode_utf8(&mut [0; 4]).cell_width());
                if used + width > self.columns {
                    self.lines.push(ReportLine { text, role });
                    text = " ".repeat(indent);
                    used = indent;
                }
                text.push(character);
                used += width;
            }
            self.lines.push(ReportLine { text, role });
        }
    }
}

/// The number in the layer's grid, and then any stacked tiles, from the top down.
fn tiles_at(layer: &Layer, pixel: ExactPoint<MapPixel>) -> Vec<FoundTile<'_>> {
    let Some(grid) = layer.grid() else { return Vec::new() };
    let tile = grid.numbers.get(grid.layout.tile_at(pixel));
    let mut in_grid = (!tile.is_empty()).then(|| FoundTile { tile, source: grid.tilesets.find(tile.number()) });
    let mut stack = Vec::new();
    if let Content::StackedTiles { tileset, tiles, .. } = &layer.content {
        tiles.each_near(Area::at(pixel.containing(), Size::splat(1)), |_, stacked| {
            if stacked.bounds(tileset.tile_size).contains(pixel.containing()) {
                stack.push(FoundTile { tile: stacked.tile, source: Some((tileset, stacked.tile.number() as u32)) });
            }
        });
        // Unless the grid holds IntGrid values, it only repeats the top of the stack.
        in_grid.take_if(|found| !stack.is_empty() && found.source.is_some_and(|(own, _)| Arc::ptr_eq(own, tileset)));
    }
    in_grid.into_iter().chain(stack.into_iter().rev()).collect()
}

fn objects_at(layer: &Layer, pixel: ExactPoint<MapPixel>, layout: GridLayout) -> Vec<&Object> {
    let mut found = Vec::new();
    if let Content::Objects { objects, .. } = &layer.content {
        objects.each_near(layout.tile_box(layout.tile_at(pixel)), |_, object| {
            if is_object_at(object, pixel, layout) {
                found.push(object);
            }
        });
    }
    found
}

/// Whether an object covers the pixel, or is centred in the pixel's tile, or is a line that runs through that tile.
fn is_object_at(object: &Object, pixel: ExactPoint<MapPixel>, layout: GridLayout) -> bool {
    let is_in_tile = |point: ExactPoint<MapPixel>| layout.tile_at(point) == layout.tile_at(pixel);
    if let [point] = object.outline[..] {
        return is_in_tile(point);
    }
    let mut edges = object.outline.windows(2).map(|ends| (ends[0], ends[1]));
    if object.outline.first() != object.outline.last() {
        return edges.any(|(from, to)| {
            let nearest = (pixel - from).dot(to - from) / (to - from).square_length().max(1e-9);
            is_in_tile(from.lerp(to, nearest.clamp(0.0, 1.0)))
        });
    }
    // A ray from the pixel to the right crosses the outline an odd number of times if it starts inside.
    let crossings = edges.filter(|(from, to)| {
        (from.y > pixel.y) != (to.y > pixel.y) && pixel.x < from.lerp(*to, (pixel.y - from.y) / (to.y - from.y)).x
    });
    crossings.count() % 2 == 1 || is_in_tile(object.bounds().exact_center())
}
