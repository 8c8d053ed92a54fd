//! Tiled's tree of layers and groups, flattened into a list.

use std::sync::Arc;

use anyhow::Result;

use super::document::Node;
use super::{TiledLoader, data, json, objects};
use crate::geometry::{
    Area, AreaExt, ExactPoint, ExactPointExt, ExactVector, MapPixel, MapTile, Point, Size, Transform, upright,
};
use crate::load::limits;
use crate::load::place::excerpt;
use crate::map::{
    Content, Depth, Grid, GridLayout, Group, Image, Layer, Orientation, Parallax, PlacedImage, Rgba, TileGrid, Tilesets,
};

/// The settings that all the layers of one map share.
pub(super) struct MapSettings {
    pub layout: GridLayout,
    /// Where the map's own pixel 0,0 lies in its world.
    pub origin: Point<MapPixel>,
    pub size: Size<MapTile>,
    pub is_infinite: bool,
    pub parallax_origin: ExactPoint<MapPixel>,
    pub tilesets: Arc<Tilesets>,
}

/// The coordinates that Tiled stores objects in. On isometric and oblique maps they run along the grid's own axes.
pub(super) enum ObjectSpace {}

impl MapSettings {
    pub fn object_projection(&self) -> Transform<ObjectSpace, MapPixel> {
        let tile = self.layout.tile.to_f64();
        let along_grid = |tile_width: f64, tile_height: f64| {
            Transform::scale(tile_width.recip(), tile_height.recip()).then(&self.layout.to_pixels())
        };
        match self.layout.orientation {
            // Both axes count in the tile's height, from the top corner of the map.
            Orientation::Isometric => {
                let top_x = self.origin.x + self.size.height * self.layout.tile.width / 2;
                Transform { m31: top_x as f64, m32: self.origin.y as f64, ..along_grid(tile.height, tile.height) }
            }
            Orientation::Oblique { .. } => along_grid(tile.width, tile.height),
            _ => Transform::translation(self.origin.x as f64, self.origin.y as f64),
        }
    }
}

/// A layer's settings, combined with those of the groups around it.
#[derive(Clone)]
pub(super) struct Inherited {
    name: String,
    depth: u64,
    visible: bool,
    offset: ExactVector<MapPixel>,
    /// The tint's channels are red, green, blue and opacity.
    tint: [f64; 4],
    parallax: ExactVector<MapPixel>,
    blend_mode: Option<String>,
}

impl Inherited {
    pub const ROOT: Self = Self {
        name: String::new(),
        depth: 0,
        visible: true,
        offset: ExactVector::new(0.0, 0.0),
        tint: [1.0; 4],
        parallax: ExactVector::new(1.0, 1.0),
        blend_mode: None,
    };

    /// Adds the settings of a group or a layer to those of the groups around it.
    fn combined_with(&self, node: Node) -> Result<Self> {
        // An old image layer has x and y in place of an offset. In JSON, Tiled ignores those.
        let is_old_image = node.tag() == "imagelayer" && node.text("offsetx").is_none() && !node.is_json();
        let offset = node.vector(if is_old_image { ["x", "y"] } else { ["offsetx", "offsety"] }, 0.0)?;
        let parallax = node.vector(["parallaxx", "parallaxy"], 1.0)?;
        // Tiled ignores a tint that has no #.
        let tint = if node.text("tintcolor").is_some_and(|text| text.starts_with('#')) {
            node.color("tintcolor")?
        } else {
            None
        };
        let mut tint = tint.unwrap_or(Rgba::WHITE).0.map(|channel| f64::from(channel) / 255.0);
        tint[3] *= node.number("opacity")?.unwrap_or(1.0).clamp(0.0, 1.0);
        let name = node.text("name").unwrap_or("unnamed");
        // Each layer repeats the names of its groups, so only the end of those is kept.
        let groups = &self.name[self.name.ceil_char_boundary(self.name.len().saturating_sub(256))..];
        Ok(Self {
            name: if self.depth == 0 { name.to_owned() } else { format!("{groups}/{name}") },
            depth: self.depth + 1,
            visible: self.visible && node.flag("visible")? != Some(false),
            offset: self.offset + offset,
            tint: [0, 1, 2, 3].map(|channel| self.tint[channel] * tint[channel]),
            parallax: self.parallax.component_mul(parallax).clamp(ExactVector::splat(-1e4), ExactVector::splat(1e4)),
            blend_mode: blend_mode(node)
                .map(|mode| mode.chars().take(32).collect())
                .or_else(|| self.blend_mode.clone()),
        })
    }
}

/// A layer's element, with all that it inherits.
pub(super) struct FlatLayer<'a> {
    pub node: Node<'a>,
    inherited: Inherited,
}

impl FlatLayer<'_> {
    pub fn offset(&self) -> ExactVector<MapPixel> {
        self.inherited.offset
    }
}

impl TiledLoader<'_, '_> {
    /// Lists the layers under `parent`, bottom first, and counts them against the limits before any is unpacked.
    pub(super) fn flatten_layers<'a>(
        &mut self,
        parent: Node<'a>,
        around: &Inherited,
        settings: &MapSettings,
        flat_layers: &mut Vec<FlatLayer<'a>>,
        groups: &mut Vec<Group>,
    ) -> Result<()> {
        parent.check(limits::GROUP_DEPTH.check(around.depth))?;
        if let Some(layer) = parent.child(json::UNKNOWN_LAYER) {
            return Err(
                layer.error(format!("{} is not a type of layer", excerpt(layer.text("type").unwrap_or_default())))
            );
        }
        for node in
            parent.children().filter(|node| matches!(node.tag(), "layer" | "objectgroup" | "imagelayer" | "group"))
        {
            let inherited = around.combined_with(node)?;
            if let Some(mode) = blend_mode(node) {
                self.context
                    .not_drawn(format!("the blend mode {mode} of layer {}, which is blended normally", inherited.name));
            }
            if node.tag() == "group" {
                let properties = node.class_and_properties();
                groups.extend((!properties.is_empty()).then(|| Group { name: inherited.name.clone(), properties }));
                self.flatten_layers(node, &inherited, settings, flat_layers, groups)?;
                continue;
            }
            if node.tag() == "layer" && !is_chunked(node, settings) {
                let size = data::declared_size(node, settings.size)?;
                node.check(self.context.tiles.spend(size.area() as u64))?;
            }
            node.check(self.context.layers.spend(1))?;
            flat_layers.push(FlatLayer { node, inherited });
        }
        Ok(())
    }

    pub(super) fn layer(&mut self, FlatLayer { node, inherited }: FlatLayer, settings: &MapSettings) -> Result<Layer> {
        let line = Some(node.line());
        let content = match node.tag() {
            "layer" => self.tile_layer(node, settings, inherited.offset)?,
            "objectgroup" => self.object_layer(node, settings, inherited.offset)?,
            _ => self.image_layer(node, settings, inherited.offset)?,
        };
        let has_objects = node.tag() == "objectgroup";
        Ok(Layer {
            node: None,
            name: inherited.name,
            visible: inherited.visible,
            tint: Rgba::from_straight(inherited.tint.map(|channel| (channel * 255.0).round() as u8)),
            parallax: Parallax::new(inherited.parallax, settings.parallax_origin),
            properties: node.class_and_properties(),
            line,
            id: node.text("id").and_then(|id| id.parse().ok()),
            source: None,
            offset: inherited.offset,
            color: has_objects.then(|| objects::color_of(node)),
            is_top_down: has_objects && objects::is_top_down(node)?,
            blend_mode: inherited.blend_mode,
            depth: Depth::default(),
            content,
        })
    }

    fn tile_layer(&mut self, node: Node, settings: &MapSettings, offset: ExactVector<MapPixel>) -> Result<Content> {
        let numbers = match (is_chunked(node, settings), node.child("data")) {
            (true, Some(data)) => data::chunked(data, &mut self.context.tiles)?,
            (true, None) => Grid::unbounded(),
            (false, _) => data::finite(node, data::declared_size(node, settings.size)?)?,
        };
        // Only files from before layer offsets move a layer by whole tiles.
        let by_tiles = settings.layout.tile_box(node.position()?).min - settings.layout.tile_box(Point::zero()).min;
        let layout = settings.layout.moved(offset.to_point().nearest().to_vector() + by_tiles);
        Ok(Content::Tiles(TileGrid::new(numbers, layout, settings.tilesets.clone())))
    }

    fn image_layer(&mut self, node: Node, settings: &MapSettings, offset: ExactVector<MapPixel>) -> Result<Content> {
        let has_image = |element: &Node| element.text("source").is_some() || element.child("data").is_some();
        let Some(element) = node.child("image").filter(has_image) else { return Ok(Content::images(Vec::new())) };
        let corner = (settings.origin.to_f64() + offset).nearest();
        let Some(found) = self.image(element)? else {
            let size = element.vector(["width", "height"], 2.0 * settings.layout.tile.width as f64)?.to_size();
            let placeholder = PlacedImage::new(Image::placeholder().clone(), upright(corner.to_f64(), size));
            return Ok(Content::images(vec![placeholder]));
        };
        let image = PlacedImage::at(corner, found.into());
        let reach =
            |flag: &str| anyhow::Ok(if node.flag(flag)? == Some(true) { Area::EVERYWHERE } else { image.bounds });
        let across = reach("repeatx")?;
        let down = reach("repeaty")?;
        let covered = Area::new(Point::new(across.min.x, down.min.y), Point::new(across.max.x, down.max.y));
        Ok(Content::images(vec![if covered == image.bounds { image } else { image.repeated_over(covered) }]))
    }
}

fn blend_mode(layer: Node<'_>) -> Option<&str> {
    layer.text("mode").filter(|&mode| mode != "normal")
}

/// An infinite map's layer may have no chunks at all, and a few writers give it plain data.
fn is_chunked(layer: Node, settings: &MapSettings) -> bool {
    let data = layer.child("data");
    let is_blank = data.is_none_or(|data| data.content().trim().is_empty());
    data.is_some_and(|data| data.child("chunk").is_some()) || (settings.is_infinite && is_blank)
}
