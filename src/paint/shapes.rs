//! Lists the shapes in a window: objects, tiles' collision shapes, IntGrid values and marks.

use std::hash::{Hash, Hasher};

use super::display_list::{Command, DisplayList, DrawImage, Mapping};
use super::font;
use crate::geometry::{Area, AreaExt, ExactPoint, ExactSize, MapPixel, MapTile, Placement, PlacementExt, Point};
use crate::geometry::{Transform, upright};
use crate::map::{Content, ImageSource, Layer, Modulation, Object, Rgba, Shape, Text, TileGrid, Tileset};

/// How much of a shape's colour its inside has, out of 255. Tiled uses 50, which is lost in the blur of half blocks.
const FILL_ALPHA: u8 = 80;
/// The lowest alpha that an outline gets, when seen from afar.
const FAR_OUTLINE_ALPHA: u8 = 120;
/// The alpha of an IntGrid's values. It is higher than a shape's, since they have no outlines to help them stand out.
const VALUE_ALPHA: u8 = 130;
/// The outline that a point object is drawn with, before it is scaled up.
const DIAMOND: [ExactPoint<MapPixel>; 4] =
    [ExactPoint::new(0.0, -1.0), ExactPoint::new(1.0, 0.0), ExactPoint::new(0.0, 1.0), ExactPoint::new(-1.0, 0.0)];

/// A line, or an outline and its inside.
#[derive(Clone, Copy)]
pub(super) struct DrawShape<'a> {
    pub shape: Shape,
    pub outline: &'a [ExactPoint<MapPixel>],
    /// Where the outline goes on the map.
    pub transform: Transform<MapPixel, MapPixel>,
    pub fill: Rgba,
    pub line: Rgba,
    /// How far the line reaches from the outline. A closed shape's line reaches only inwards.
    pub line_width: f64,
    /// The map pixels that the shape may touch.
    pub area: Area<MapPixel>,
}

impl DrawShape<'_> {
    pub fn edges(&self) -> impl Iterator<Item = [ExactPoint<MapPixel>; 2]> {
        self.shape.edges(self.outline).map(|ends| ends.map(|end| self.transform.transform_point(end)))
    }

    /// Hashes all that decides the drawn pixels, measured from `origin`, so that like blocks hash alike.
    pub fn hash_relative_to(&self, origin: Point<MapPixel>, hasher: &mut impl Hasher) {
        let to_local = -origin.to_vector();
        (self.shape, self.fill, self.line, self.line_width.to_bits(), self.area.translate(to_local)).hash(hasher);
        for &corner in self.outline {
            (self.transform.transform_point(corner) + to_local.to_f64()).to_array().map(f64::to_bits).hash(hasher);
        }
    }
}

/// The sizes that keep shapes visible at any zoom, in map pixels.
#[derive(Clone, Copy)]
pub(super) struct ShapeSizes {
    line_width: f64,
    pub point_radius: f64,
    /// The alpha of a closed shape's line.
    outline_alpha: u8,
}

impl ShapeSizes {
    pub fn new(output_pixel: f64, tile_width: f64) -> Self {
        let line_width = output_pixel.max(1.0);
        // From afar a shape is nearly all outline, which must then let the map show through as the inside does.
        let outline_alpha = (255.0 * tile_width / (4.0 * output_pixel)).clamp(FAR_OUTLINE_ALPHA.into(), 255.0) as u8;
        Self { line_width, point_radius: (tile_width / 3.0).clamp(line_width, 6.0 * line_width), outline_alpha }
    }

    /// An area, with as much around it as a line or a point can stick out.
    pub fn around(self, area: Area<MapPixel>) -> Area<MapPixel> {
        let reach = self.point_radius.min(1e12) as i64 + 2;
        area.inflate(reach, reach)
    }
}

impl<F: FnMut(Command<'_>)> DisplayList<'_, F> {
    pub fn add_shapes(&mut self, layer: &Layer, window: Area<MapPixel>) {
        let opacity = layer.tint.alpha();
        match &layer.content {
            Content::Objects { objects, images } => {
                images.each_near(window, |_, image| {
                    if let ImageSource::Tile { tileset, id } = &image.source {
                        self.add_tile_shapes(tileset, *id, image.placement, window.clip(image.bounds));
                    }
                });
                objects.each_near(self.shape_sizes.around(window), |_, object| {
                    if !is_scenery(object) {
                        self.add_object(object, Transform::identity(), opacity, window);
                    }
                });
            }
            Content::Tiles(grid) | Content::StackedTiles { grid, .. } if grid.holds_values => {
                self.add_values(grid, false, window);
            }
            Content::Tiles(grid) => self.add_collision_shapes(grid, window),
            _ => {}
        }
    }

    pub fn add_marks(&mut self, marks: &Layer, window: Area<MapPixel>) {
        // Marks come last, and are there to stand out from any distance.
        self.shape_sizes.outline_alpha = u8::MAX;
        match marks.grid() {
            Some(grid) => self.add_values(grid, true, window),
            None => self.add_shapes(marks, window),
        }
    }

    /// Fills each tile's own shape with the flat colour that its number has, or outlines each region of tiles in it.
    fn add_values(&mut self, grid: &TileGrid, is_outlined: bool, window: Area<MapPixel>) {
        if self.is_mosaic(grid) {
            return self.add_mosaic(grid, Rgba::WHITE.faded(if is_outlined { u8::MAX } else { VALUE_ALPHA }), window);
        }
        let outline = grid.layout.tile_outline();
        let sides = Vec::from_iter(Shape::Polygon.edges(&outline).filter(|[from, to]| from != to));
        grid.layout.each_tile(window, grid.numbers.area(), |at| {
            let Some(picture) = self.tile_at(grid, at).and_then(|(tileset, id)| tileset.picture(id)) else { return };
            let color = picture.row(0)[0];
            let tile_box = grid.layout.tile_box(at);
            let filled = DrawShape {
                shape: Shape::Polygon,
                outline: &outline,
                transform: upright(tile_box.min.to_f64(), ExactSize::splat(1.0)),
                fill: color.faded(VALUE_ALPHA),
                line: color,
                line_width: 0.0,
                area: tile_box.clip(window),
            };
            if !is_outlined {
                return self.push_shape(filled);
            }
            for side in &sides {
                let middle = filled.transform.transform_point(side[0].lerp(side[1], 0.5));
                let across = (side[1] - side[0]).normalize().yx().component_mul((1.0, -1.0).into());
                let outwards = across * across.dot(middle - tile_box.exact_center()).signum();
                let step = tile_box.width().min(tile_box.height()) as f64 / 4.0;
                let neighbor = grid.layout.tile_at(middle + outwards * step);
                if grid.numbers.get(neighbor).is_empty() {
                    let line_width = self.shape_sizes.line_width;
                    self.push_shape(DrawShape { shape: Shape::Polyline, outline: side, line_width, ..filled });
                }
            }
        });
    }

    fn tile_at<'a>(&mut self, grid: &'a TileGrid, at: Point<MapTile>) -> Option<(&'a Tileset, u32)> {
        let tile = self.has_time().then(|| grid.numbers.get(at)).filter(|tile| !tile.is_empty())?;
        grid.tilesets.find(tile.number()).map(|(tileset, id)| (tileset.as_ref(), id))
    }

    fn add_collision_shapes(&mut self, grid: &TileGrid, window: Area<MapPixel>) {
        if self.is_mosaic(grid) || grid.tilesets.sets.iter().all(|(_, tileset)| tileset.shapes.is_empty()) {
            return;
        }
        // A shape may stick out of its picture. It is drawn as far as a tile beyond it.
        let beyond = grid.layout.tile;
        let boxes = grid.boxes_reaching(window.inflate(beyond.width, beyond.height));
        grid.layout.each_tile(boxes, grid.numbers.area(), |at| {
            let Some((tileset, id)) = self.tile_at(grid, at).filter(|(tileset, id)| tileset.shapes.contains_key(id))
            else {
                return;
            };
            let Some(picture) = tileset.picture(id) else { return };
            let placement = grid.placement(at, tileset, picture.size());
            let reach = placement.covered().inflate(beyond.width, beyond.height);
            self.add_tile_shapes(tileset, id, placement, window.clip(reach));
        });
    }

    /// Lists a tile's collision shapes. `placement` is where the tile's picture lies, with its flips.
    fn add_tile_shapes(&mut self, tileset: &Tileset, id: u32, placement: Placement, window: Area<MapPixel>) {
        let Some((shapes, transform)) = tileset.placed_shapes(id, placement) else { return };
        shapes.iter().for_each(|shape| self.add_object(shape, transform, u8::MAX, window));
    }

    fn add_object(
        &mut self,
        object: &Object,
        transform: Transform<MapPixel, MapPixel>,
        opacity: u8,
        window: Area<MapPixel>,
    ) {
        if !self.has_time() || !object.visible || window.is_empty() {
            return;
        }
        let ShapeSizes { line_width, point_radius, outline_alpha } = self.shape_sizes;
        let bounds = Area::around(object.outline.iter().map(|&corner| transform.transform_point(corner)));
        if let Some(text) = object.text.as_ref().filter(|_| object.shape != Shape::Point) {
            return self.add_text(text, opacity, window.clip(bounds));
        }
        let line = Rgba::from(object.color).faded(opacity);
        let mut draw = DrawShape {
            shape: object.shape,
            outline: &object.outline,
            transform,
            fill: if object.is_hollow { Rgba::CLEAR } else { line.faded(FILL_ALPHA) },
            line,
            line_width,
            area: window.clip(self.shape_sizes.around(bounds)),
        };
        match object.shape {
            Shape::Point => {
                let center = transform.transform_point(object.position);
                let transform = upright(center, ExactSize::splat(point_radius));
                draw = DrawShape { shape: Shape::Polygon, outline: &DIAMOND, transform, fill: line, ..draw };
            }
            // A rectangle with no width or no height has no inside, and is drawn as the line that it is.
            _ if bounds.width() == 1 || bounds.height() == 1 || is_straight(&object.outline) => {
                draw.shape = Shape::Polyline
            }
            Shape::Polyline => {}
            _ => draw = DrawShape { line: line.faded(outline_alpha), area: window.clip(bounds), ..draw },
        }
        self.push_shape(draw);
    }

    fn push_shape(&mut self, draw: DrawShape) {
        if !draw.area.is_empty() {
            self.spend_on(draw.area);
            self.deadline.spend(draw.outline.len() as u64);
            (self.take)(Command::Shape(draw));
        }
    }

    fn add_text(&mut self, text: &Text, opacity: u8, window: Area<MapPixel>) {
        let Some(to_text) = text.to_map.inverse().filter(|_| !window.is_empty()) else { return };
        let tint = Rgba::from(text.color).faded(opacity);
        // Only the characters in the window are listed, so that a long text costs no more than a short one.
        let seen = to_text.outer_transformed_box(&window.to_f64());
        for (row, (start, line)) in
            text.lines.iter().enumerate().take(seen.max.y.ceil() as usize).skip(seen.min.y as usize)
        {
            let (first, end) = ((seen.min.x - start) as usize, (seen.max.x - start).ceil() as usize);
            self.deadline.spend(end.min(line.len()) as u64);
            let characters = line.chars().enumerate().take(end).skip(first);
            for (column, character) in characters.filter(|(_, character)| *character != ' ') {
                let corner = ExactPoint::new(start + column as f64, row as f64);
                let placement = upright(corner, ExactSize::splat(1.0)).then(&text.to_map);
                let mapping = Mapping::Transformed(placement);
                self.push(
                    DrawImage {
                        picture: font::picture(character),
                        mapping,
                        area: placement.covered(),
                        tint,
                        modulation: Modulation::NONE,
                    },
                    window,
                    None,
                );
            }
        }
    }
}

/// Whether an object is a tile with no name, class or properties. Frames around all such objects would bury the shapes
/// that matter.
fn is_scenery(object: &Object) -> bool {
    object.tile.is_some() && object.name.is_empty() && object.class.is_empty() && object.properties.is_empty()
}

/// Whether all the corners lie on one line.
fn is_straight(outline: &[ExactPoint<MapPixel>]) -> bool {
    let mut from_first = outline.iter().map(|&corner| corner - outline[0]);
    let direction = from_first.find_map(|offset| offset.try_normalize());
    direction.is_none_or(|direction| from_first.all(|offset| offset.cross(direction).abs() < 1e-3))
}
