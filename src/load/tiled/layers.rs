//! Tiled's tree of layers and groups, flattened into a list.

use std::sync::Arc;

use anyhow::Result;

use super::document::Node;
use super::{Loader, data, json};
use crate::load::limits;
use crate::load::place::excerpt;
use crate::map::{Affine, Area, Content, Grid, Image, Lattice, Layer, Orientation, Parallax, Picture, Point, Rgba};
use crate::map::{Stamp, StampArt, TilePos, Tiles, Tilesets};

/// What all the layers of one map share.
pub(super) struct Setting {
    pub lattice: Lattice,
    /// Where the map's own pixel 0,0 lies in its world.
    pub origin: Point,
    pub size: [i64; 2],
    pub infinite: bool,
    pub parallax_origin: [f64; 2],
    pub tilesets: Arc<Tilesets>,
}

impl Setting {
    /// From the coordinates that objects are stored in, to pixels.
    pub fn object_projection(&self) -> Affine {
        let in_tiles = |unit: [f64; 2]| Affine::onto([0.0; 2], unit.map(f64::recip)).then(self.lattice.to_pixels());
        match self.lattice.orientation {
            Orientation::Isometric => {
                let top = [(self.origin.x + self.size[1] * self.lattice.tile.x / 2) as f64, self.origin.y as f64];
                Affine { origin: top, ..in_tiles([self.lattice.tile.y as f64; 2]) }
            }
            Orientation::Oblique { .. } => in_tiles(self.lattice.tile.exact()),
            _ => Affine::moving(self.origin.exact()),
        }
    }
}

/// What a layer takes from the groups around it, and from itself.
#[derive(Clone)]
pub(super) struct Inherited {
    name: String,
    depth: u64,
    visible: bool,
    offset: [f64; 2],
    /// Red, green, blue and opacity.
    tint: [f64; 4],
    parallax: [f64; 2],
}

impl Inherited {
    pub const ROOT: Self =
        Self { name: String::new(), depth: 0, visible: true, offset: [0.0; 2], tint: [1.0; 4], parallax: [1.0; 2] };

    fn through(&self, node: Node) -> Result<Self> {
        // An old image layer has x and y in place of an offset. In JSON, Tiled ignores those.
        let is_old_image = node.tag() == "imagelayer" && node.text("offsetx").is_none() && !node.is_json();
        let offset = node.pair(if is_old_image { ["x", "y"] } else { ["offsetx", "offsety"] }, 0.0)?;
        let parallax = node.pair(["parallaxx", "parallaxy"], 1.0)?;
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
            offset: [0, 1].map(|axis| self.offset[axis] + offset[axis]),
            tint: [0, 1, 2, 3].map(|channel| self.tint[channel] * tint[channel]),
            parallax: [0, 1].map(|axis| (self.parallax[axis] * parallax[axis]).clamp(-1e4, 1e4)),
        })
    }
}

/// A layer's element, with all that it inherits.
pub(super) struct Leaf<'a> {
    pub node: Node<'a>,
    inherited: Inherited,
}

impl Leaf<'_> {
    pub fn offset(&self) -> [f64; 2] {
        self.inherited.offset
    }
}

impl Loader<'_, '_> {
    /// Lists the layers under `parent`, bottom first, and counts them against the limits before any is unpacked.
    pub(super) fn gather<'a>(
        &mut self,
        parent: Node<'a>,
        around: &Inherited,
        setting: &Setting,
        leaves: &mut Vec<Leaf<'a>>,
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
            let inherited = around.through(node)?;
            if let Some(mode) = node.text("mode").filter(|&mode| mode != "normal") {
                self.context
                    .not_drawn(format!("the blend mode {mode} of layer {}, which is blended normally", inherited.name));
            }
            if node.tag() == "group" {
                self.gather(node, &inherited, setting, leaves)?;
                continue;
            }
            if node.tag() == "layer" && !is_chunked(node, setting) {
                let [width, height] = data::declared_size(node, setting.size)?;
                node.check(self.context.tiles.spend(width as u64 * height as u64))?;
            }
            node.check(self.context.layers.spend(1))?;
            leaves.push(Leaf { node, inherited });
        }
        Ok(())
    }

    pub(super) fn layer(&mut self, Leaf { node, inherited }: Leaf, setting: &Setting) -> Result<Layer> {
        let layer = match node.tag() {
            "layer" => self.tile_layer(node, setting, inherited.offset)?,
            "objectgroup" => self.object_layer(node, setting, inherited.offset)?,
            _ => self.image_layer(node, setting, inherited.offset)?,
        };
        Ok(Layer {
            name: inherited.name,
            visible: inherited.visible,
            tint: Rgba::from_straight(inherited.tint.map(|channel| (channel * 255.0).round() as u8)),
            parallax: Parallax::new(inherited.parallax, setting.parallax_origin),
            properties: node.properties(),
            ..layer
        })
    }

    fn tile_layer(&mut self, node: Node, setting: &Setting, offset: [f64; 2]) -> Result<Layer> {
        let grid = match (is_chunked(node, setting), node.child("data")) {
            (true, Some(data)) => data::chunked(data, &mut self.context.tiles)?,
            (true, None) => Grid::unbounded(),
            (false, _) => data::finite(node, data::declared_size(node, setting.size)?)?,
        };
        // Only files from before layer offsets move a layer by whole tiles.
        let Point { x, y } = Point::nearest(node.pair(["x", "y"], 0.0)?);
        let [moved, home] = [TilePos::new(x, y), TilePos::default()].map(|at| setting.lattice.tile_box(at).corner());
        let lattice = setting.lattice.moved(Point::nearest(offset) + moved - home);
        Ok(Layer::new("", Some(Tiles::new(grid, lattice, setting.tilesets.clone())), Content::Tiles))
    }

    fn image_layer(&mut self, node: Node, setting: &Setting, offset: [f64; 2]) -> Result<Layer> {
        let Some(image) =
            node.child("image").filter(|image| image.text("source").is_some() || image.child("data").is_some())
        else {
            return Ok(Layer::new("", None, Content::stamps(Vec::new())));
        };
        let corner = setting.origin + Point::nearest(offset);
        let Some(found) = self.image(image)? else {
            let place =
                Affine::onto(corner.exact(), image.pair(["width", "height"], 2.0 * setting.lattice.tile.x as f64)?);
            return Ok(Layer::new(
                "",
                None,
                Content::stamps(vec![Stamp::new(StampArt::Picture(Image::placeholder().clone()), place)]),
            ));
        };
        let stamp = Stamp::at(corner, Picture::from(found));
        let repeats =
            |name: &str| anyhow::Ok(if node.flag(name)? == Some(true) { Area::EVERYWHERE } else { stamp.bounds });
        let (across, down) = (repeats("repeatx")?, repeats("repeaty")?);
        let covered = Area { left: across.left, right: across.right, ..down };
        let stamp = if covered == stamp.bounds { stamp } else { stamp.repeated_over(covered) };
        Ok(Layer::new("", None, Content::stamps(vec![stamp])))
    }
}

/// An infinite map's layer may have no chunks at all, and a few writers give it plain data.
fn is_chunked(layer: Node, setting: &Setting) -> bool {
    let data = layer.child("data");
    let is_blank = data.is_none_or(|data| data.content().trim().is_empty());
    data.is_some_and(|data| data.child("chunk").is_some()) || (setting.infinite && is_blank)
}
