//! The inspector's text: what each layer has at one point of the screen.

use tilescroll::geometry::{ExactPoint, ExactPointExt, MapPixel, MapTile, Point};
use tilescroll::map::{Flips, Layer, Level, Map, Object, Property, Tile, Tileset, Value};
use tilescroll::search::Location;
use tilescroll::{Look, MapView};

use crate::app::cursor::Cursor;
use crate::app::overlay::Role;
use crate::text::wrap;

/// The most lines in a report. No one scrolls further, and a file could ask for millions.
const MOST_LINES: usize = 2000;
/// A name or a value with more bytes than this is cut.
const MOST_BYTES: usize = 2000;

pub(super) struct ReportLine {
    pub text: String,
    pub role: Role,
}

pub(super) struct Report<'a> {
    map: &'a Map,
    look: &'a Look,
    /// The index of the cursor's level.
    level: usize,
    pub lines: Vec<ReportLine>,
    columns: usize,
}

impl<'a> Report<'a> {
    /// The report for the cursor's place. The selected object comes first, then the layers from the top, as editors
    /// list them, and last the level's properties.
    pub fn of(view: &'a MapView, cursor: Cursor, columns: usize) -> Self {
        let map = view.map();
        let mut report =
            Self { map, look: view.look(), level: cursor.level(view).unwrap_or(0), lines: Vec::new(), columns };
        let selected = cursor.selected.and_then(|selected| selected.object_in(map));
        if let Some(object) = selected {
            report.add_object(object, 0, Role::Selected);
        }
        let own_level = cursor.level(view).map(|level| &map.levels()[level]);
        let is_below = |level: &&Level| {
            level.bounds.contains(cursor.pixel.containing()) && !own_level.is_some_and(|own| std::ptr::eq(own, *level))
        };
        for level in own_level.into_iter().chain(map.levels().iter().rev().filter(is_below)) {
            if map.is_world() {
                report.add(0, &format!("level {}", level.name), Role::Selected);
            }
            for layer in level.layers.iter().rev() {
                let pixel = cursor.pixel_in(layer, view);
                let objects = layer.objects_at(pixel, level.layout).into_iter().map(|(_, object)| object);
                let others = objects.filter(|object| !selected.is_some_and(|selected| std::ptr::eq(selected, *object)));
                report.add_layer(layer, pixel, others.collect(), cursor.tile(view));
            }
            if !level.properties.is_empty() {
                report.add(0, if map.names_levels() { "level properties" } else { "map properties" }, Role::Accent);
                report.add_properties(&level.properties);
            }
        }
        if report.lines.is_empty() {
            report.add(0, "nothing here", Role::Dim);
        }
        report
    }

    /// Adds what a layer has at a pixel, if it has anything. `titled` is the tile in the panel's title, and a layer whose
    /// own grid has another tile there names that tile.
    fn add_layer(&mut self, layer: &Layer, pixel: ExactPoint<MapPixel>, objects: Vec<&Object>, titled: Point<MapTile>) {
        let tiles = layer.tiles_at(pixel);
        let is_empty = tiles.is_empty() && objects.is_empty();
        // An image layer is listed for its properties alone.
        let is_image = layer.grid().is_none() && layer.objects().is_empty();
        if is_empty && (!is_image || layer.properties.is_empty()) {
            return;
        }
        let name = format!("{}{}", layer.name, if self.look.shows(layer) { "" } else { " (hidden)" });
        match layer.grid().map(|grid| grid.layout().tile_at(pixel)) {
            Some(own) if own != titled => self.add(0, &format!("{name} at {},{}", own.x, own.y), Role::Accent),
            _ => self.add(0, &name, Role::Accent),
        }
        self.add_properties(&layer.properties);
        for found in tiles {
            self.add_tile(found, layer.grid().is_some_and(|grid| grid.layout().is_hexagonal()));
        }
        objects.into_iter().for_each(|object| self.add_object(object, 1, Role::Plain));
    }

    fn add_object(&mut self, object: &Object, indent: usize, role: Role) {
        let has_both = !object.class.is_empty() && object.class != object.label();
        let class = if has_both { format!(" ({})", object.class) } else { String::new() };
        self.add(indent, &format!("object {}{class}", object.label()), role);
        self.add_properties(&object.properties);
    }

    fn add_tile(&mut self, tile: Tile, is_hexagonal: bool) {
        let Tile { number, id, .. } = tile;
        let label = tile.tileset.filter(|tileset| tileset.has_labels()).map(|tileset| tileset.label_of(id));
        let text = match tile.tileset.map(Tileset::name) {
            Some(_) if let Some(label) = label.as_ref().filter(|_| !tile.has_picture()) => {
                format!("{label}, not in the tile set")
            }
            Some(tileset) if let Some(label) = label => format!("{label} in {tileset}"),
            Some(tileset) if !tile.has_picture() => format!("{number}, not in {tileset}"),
            Some(tileset) if id as i32 != number => format!("{number} in {tileset} (id {id})"),
            Some(tileset) => format!("{number} in {tileset}"),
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
            if tile.flips.has(flip) {
                self.add(2, description, Role::Plain);
            }
        }
        self.add_properties(tile.properties());
    }

    fn add_properties(&mut self, properties: &[Property]) {
        for property in properties.iter().take(MOST_LINES) {
            let value = self.object_meant_by(property).unwrap_or_else(|| property.text.clone());
            self.add(2, &format!("{} = {value}", property.name), Role::Dim);
        }
    }

    /// Describes the object that a property refers to by its name and place, since an id says nothing to a reader.
    fn object_meant_by(&self, property: &Property) -> Option<String> {
        let Value::Object(id) = property.value() else { return None };
        let location = Location::of_id(self.map, self.level, id)?;
        let (object, level) = (location.object_in(self.map)?, &self.map.levels()[location.level]);
        let tile = object.tile_in(level.layout);
        let level = if self.map.is_world() { format!(" in {}", level.name) } else { String::new() };
        Some(format!("{}{level} at {},{}", object.label(), tile.x, tile.y))
    }

    /// Adds a text to the report. Long text is wrapped, and keeps its indent.
    fn add(&mut self, indent: usize, text: &str, role: Role) {
        let room = MOST_LINES.saturating_sub(self.lines.len());
        let paragraphs = text[..text.floor_char_boundary(MOST_BYTES)].lines().filter(|line| !line.is_empty());
        let lines = paragraphs.flat_map(|paragraph| wrap(paragraph, self.columns - indent)).take(room);
        let lines = Vec::from_iter(lines.map(|line| ReportLine { text: format!("{:indent$}{line}", ""), role }));
        self.lines.extend(lines);
    }
}
