//! Tiled's tilesets: embedded or external, a sheet or a collection of images.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use base64::Engine;

use super::Loader;
use super::document::{Document, Node};
use crate::geometry::{Area, AreaExt, ExactPoint, MapPixel, Size, UnitSquare};
use crate::load::images::ImageOptions;
use crate::load::paths::{extension, stem};
use crate::load::place::within;
use crate::load::{images, limits};
use crate::map::{AnimationFrame, Fit, Image, Picture, TileImages, Tileset, Tilesets};
use crate::paint;

const ANCHORS: [(&str, Option<ExactPoint<UnitSquare>>); 10] = [
    ("unspecified", None),
    ("topleft", Some(ExactPoint::new(0.0, 0.0))),
    ("top", Some(ExactPoint::new(0.5, 0.0))),
    ("topright", Some(ExactPoint::new(1.0, 0.0))),
    ("left", Some(ExactPoint::new(0.0, 0.5))),
    ("center", Some(ExactPoint::new(0.5, 0.5))),
    ("right", Some(ExactPoint::new(1.0, 0.5))),
    ("bottomleft", Some(ExactPoint::new(0.0, 1.0))),
    ("bottom", Some(ExactPoint::new(0.5, 1.0))),
    ("bottomright", Some(ExactPoint::new(1.0, 1.0))),
];

impl Loader<'_, '_> {
    /// The tilesets that a map or a template lists.
    pub(super) fn tilesets(&mut self, owner: Node) -> Result<Arc<Tilesets>> {
        owner.check(limits::TILESETS.check(owner.all("tileset").count() as u64))?;
        let mut sets = Vec::new();
        for node in owner.all("tileset") {
            let first = node.integer("firstgid")?.unwrap_or(1);
            if first < 1 {
                return Err(node.error(format!("firstgid is {first}, but gids start at 1")));
            }
            let tileset = match node.text("source") {
                Some(source) => node.check(self.external_tileset(node, source))?,
                None => self.tileset(node)?,
            };
            sets.push((first as i32 - 1, tileset));
        }
        sets.sort_by_key(|(first, _)| *first);
        Ok(Arc::new(Tilesets { sets, zero_is_empty: false }))
    }

    fn external_tileset(&mut self, node: Node, source: &str) -> Result<Arc<Tileset>> {
        // Names in Qt's resources, such as the automapping tiles, exist only inside the editor.
        let found = if source.starts_with(":/") || source.starts_with("qrc:") {
            self.context.not_drawn(format!("the tileset {source}, which is built into Tiled"));
            None
        } else {
            self.context.require(node.path(), source)
        };
        let Some(path) = found else {
            return Ok(self.register(Tileset::of(&stem(source.as_ref()), Size::splat(1), TileImages::Missing)));
        };
        if let Some(tileset) = self.external_tilesets.get(&path) {
            return Ok(tileset.clone());
        }
        let document = Document::parse(&path, self.context.read_text(&path)?)?;
        let root = document.root("tileset")?;
        if root.text("source").is_some() {
            return Err(root.error("a tileset file cannot refer to a tileset file"));
        }
        let tileset = self.tileset(root)?;
        self.external_tilesets.insert(path, tileset.clone());
        Ok(tileset)
    }

    /// Adds a tileset to the list of all that the map has.
    fn register(&mut self, tileset: Tileset) -> Arc<Tileset> {
        let tileset = Arc::new(tileset);
        self.all_tilesets.push(tileset.clone());
        tileset
    }

    fn tileset(&mut self, node: Node) -> Result<Arc<Tileset>> {
        let name = node.text("name").unwrap_or_default();
        let mut tileset = match node.child("image") {
            Some(image) => {
                let tile = tile_size(node)?;
                let gap = |name: &str| anyhow::Ok(node.unsigned(name)?.map_or(0, i64::from));
                match self.image(image)? {
                    Some(image) => Tileset::of_sheet(name, image, tile, gap("margin")?, gap("spacing")?),
                    None => Tileset::of(name, tile, TileImages::Missing),
                }
            }
            None => self.collection(name, node)?,
        };
        if let Some(offset) = node.child("tileoffset") {
            tileset.offset = offset.position()?.to_vector();
            offset.check(limits::TILE_SIDE.check(tileset.offset.x.abs().max(tileset.offset.y.abs()) as u64))?;
        }
        tileset.anchor = node.choice("objectalignment", &ANCHORS)?;
        tileset.fit = Fit {
            scaled: node.choice("tilerendersize", &[("tile", false), ("grid", true)])?,
            keeps_aspect: node.choice("fillmode", &[("stretch", false), ("preserve-aspect-fit", true)])?,
        };
        for tile in node.all("tile") {
            let id = tile.unsigned("id")?.unwrap_or_default();
            let frame = |frame: Node| {
                Ok(AnimationFrame {
                    id: frame.unsigned("tileid")?.unwrap_or_default(),
                    millis: frame.unsigned("duration")?.unwrap_or_default(),
                })
            };
            let frames = tile
                .all("animation")
                .flat_map(|list| list.all("frame"))
                .map(frame)
                .collect::<Result<Vec<AnimationFrame>>>()?;
            if !frames.is_empty() {
                tileset.animations.insert(id, frames);
            }
            let class = tile.text("class").or(tile.text("type")).map(|class| ("class".to_owned(), class.to_owned()));
            tileset.properties.entry(id).or_default().extend(class.into_iter().chain(tile.properties()));
        }
        Ok(self.register(tileset))
    }

    fn collection(&mut self, name: &str, node: Node) -> Result<Tileset> {
        let mut pictures = foldhash::HashMap::default();
        let mut largest = Size::splat(1);
        for (tile, image) in node.all("tile").filter_map(|tile| Some((tile, tile.child("image")?))) {
            let picture = match self.image(image)? {
                Some(image) => {
                    let corner = tile.position()?;
                    let side = |name: &str, whole: usize| anyhow::Ok(tile.integer(name)?.unwrap_or(whole as i64));
                    let area = Area::at(corner, Size::new(side("width", image.width)?, side("height", image.height)?));
                    Some(Picture::cropped(image, area)).filter(|picture| !picture.area.is_empty())
                }
                None => Some(Image::placeholder().clone()),
            };
            let picture = picture.ok_or_else(|| tile.error("its rectangle lies outside its image"));
            let Some(picture) = self.context.tolerate("the tile at", picture)? else { continue };
            largest = largest.max(picture.as_ref().size());
            pictures.insert(tile.unsigned("id")?.unwrap_or_default(), picture);
        }
        Ok(Tileset::of(name, largest, TileImages::Pictures(pictures)))
    }

    /// `None` if it is missing or cannot be decoded.
    pub(super) fn image(&mut self, node: Node) -> Result<Option<Arc<Image>>> {
        let options = ImageOptions { color_key: node.color("trans")?.map(|color| color.rgb()), frame_grid_width: None };
        let image = match (node.text("source"), node.child("data")) {
            (Some(source), _) if matches!(extension(source.as_ref()).as_str(), "tmx" | "tmj" | "json" | "xml") => {
                let Some(path) = self.context.require(node.path(), source) else { return Ok(None) };
                self.map_as_image(&path, options)
            }
            (Some(source), _) => return node.check(self.context.named_image(node.path(), source, options)),
            (None, Some(data)) => data.check(self.embedded_image(data, node.text("format"), options)),
            (None, None) => Err(node.error("it has no source")),
        };
        node.check(self.context.tolerate("the image", image))
    }

    fn embedded_image(&mut self, data: Node, format: Option<&str>, options: ImageOptions) -> Result<Arc<Image>> {
        let digits: String = data.unescaped().split_whitespace().collect();
        let bytes = base64::engine::general_purpose::STANDARD.decode(digits)?;
        Ok(images::decode(&bytes, format.unwrap_or_default(), options, &mut self.context.pixels)?.into())
    }

    /// Tiled draws a map at full size where an image is wanted, so that a tile can be made of tiles.
    fn map_as_image(&mut self, path: &Path, options: ImageOptions) -> Result<Arc<Image>> {
        self.context.cached_image(path, options, |context| {
            within(path, || {
                ensure!(!context.maps_as_images.iter().any(|open| open == path), "the map is used as its own image");
                limits::MAPS_AS_IMAGES.check(context.maps_as_images.len() as u64 + 1)?;
                let text = context.read_text(path)?;
                context.maps_as_images.push(path.to_owned());
                let map = super::load_text(path, text, context);
                context.maps_as_images.pop();
                let map = map?;
                context.pixels.spend((map.bounds.width() as u64).saturating_mul(map.bounds.height() as u64))?;
                Ok(paint::flatten(&map, options.color_key))
            })
        })
    }
}

pub(super) fn tile_size(node: Node) -> Result<Size<MapPixel>> {
    let side = |name: &str| node.check(limits::tile_side(node.required(name)?));
    Ok(Size::new(side("tilewidth")?, side("tileheight")?))
}
