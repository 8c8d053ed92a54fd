//! This module loads Tiled's tilesets, which are embedded or external, and a sheet or a collection of images.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use base64::Engine;

use super::TiledLoader;
use super::document::{Document, Node};
use super::layers::ObjectSpace;
use crate::geometry::{Area, AreaExt, ExactPoint, ExactVector, MapPixel, Size, Transform, UnitSquare};
use crate::load::context::ImageFile;
use crate::load::images::ImageOptions;
use crate::load::paths::{extension, stem, stem_of_name, without_parents};
use crate::load::place::within;
use crate::load::{images, limits};
use crate::map::{AnimationFrame, Fit, Image, Picture, SheetCut, TileImages, Tileset, TilesetSource, Tilesets};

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

impl TiledLoader<'_, '_> {
    /// Loads the tilesets that a map or a template lists.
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
        Ok(Arc::new(Tilesets { sets, ..Tilesets::default() }))
    }

    fn external_tileset(&mut self, node: Node, source: &str) -> Result<Arc<Tileset>> {
        // Names in Qt's resources, such as the automapping tiles, exist only inside the editor.
        let is_built_in = source.starts_with(":/") || source.starts_with("qrc:");
        let found = if is_built_in {
            self.context.not_drawn(format!("the tileset {source}, which is built into Tiled"));
            None
        } else {
            self.context.require(node.path(), source)
        };
        let Some(path) = found else {
            let name = stem_of_name(source);
            let missing = Tileset::of(&name, Size::splat(1), TileImages::Missing);
            let path = without_parents(&node.path().with_file_name(source));
            let source = (!is_built_in).then_some(TilesetSource::File { path, part: None });
            return Ok(self.register(Tileset { file_stem: name, source, ..missing }));
        };
        if let Some(tileset) = self.external_tilesets.get(&path) {
            return Ok(tileset.clone());
        }
        let tileset = match self.context.cache.tileset(&path, &self.project.path) {
            Some(tileset) => self.register(tileset),
            None => self.tileset_file(&path)?,
        };
        self.external_tilesets.insert(path, tileset.clone());
        Ok(tileset)
    }

    fn tileset_file(&mut self, path: &Path) -> Result<Arc<Tileset>> {
        let document = self.document(path)?;
        let root = document.root("tileset")?;
        if root.text("source").is_some() {
            return Err(root.error("a tileset file cannot refer to a tileset file"));
        }
        let tileset = self.tileset(root)?;
        // A tileset that has problems is read again for each map, so that each reports them.
        if self.context.skips_images && !self.context.has_problems() {
            self.context.cache.keep_tileset(path, &self.project.path, tileset.clone());
        }
        Ok(tileset)
    }

    /// Adds a tileset to the list of all that the map has.
    fn register(&mut self, tileset: impl Into<Arc<Tileset>>) -> Arc<Tileset> {
        let tileset = tileset.into();
        self.all_tilesets.push(tileset.clone());
        tileset
    }

    pub(super) fn tileset(&mut self, node: Node) -> Result<Arc<Tileset>> {
        let name = node.text("name").unwrap_or_default();
        let mut tileset = match node.child("image") {
            Some(image) => self.sheet(name, node, image)?,
            None => self.collection(name, node)?,
        };
        if let Some(offset) = node.child("tileoffset") {
            tileset.offset = offset.position()?.to_vector();
            offset.check(limits::TILE_SIDE.check(tileset.offset.x.abs().max(tileset.offset.y.abs()) as u64))?;
        }
        if node.is_root() {
            tileset.file_stem = stem(node.path());
        }
        tileset.image_stem =
            stem_of_name(node.child("image").and_then(|image| image.text("source")).unwrap_or_default());
        tileset.anchor = node.choice("objectalignment", &ANCHORS)?;
        tileset.fit = Fit {
            scaled: node.choice("tilerendersize", &[("tile", false), ("grid", true)])?,
            keeps_aspect: node.choice("fillmode", &[("stretch", false), ("preserve-aspect-fit", true)])?,
        };
        tileset.own_properties = node.class_and_properties();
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
            let properties = tile.class_and_properties();
            if !properties.is_empty() {
                tileset.properties.entry(id).or_default().extend(properties);
            }
            if tile.child("objectgroup").is_some() {
                let height = tileset.picture(id).map_or(tileset.tile_size, |picture| picture.size()).height;
                tileset.shapes.insert(id, self.tile_shapes(tile, shape_projection(node, height)?)?);
            }
        }
        Ok(self.register(tileset))
    }

    fn sheet(&mut self, name: &str, node: Node, image: Node) -> Result<Tileset> {
        let tile = tile_size(node)?;
        let gap = |name: &str| anyhow::Ok(node.unsigned(name)?.map_or(0, i64::from));
        let (margin, spacing) = (gap("margin")?, gap("spacing")?);
        let file = self.image_file(image);
        let tileset = match self.image_from(image, file.as_ref())? {
            Some(image) => Tileset::of_sheet(name, image, tile, margin, spacing),
            None => Tileset::of(name, tile, TileImages::Missing),
        };
        let cut = SheetCut { tile, margin, spacing };
        let source = file.map(|file| TilesetSource::Sheet { image: file.path, cut, grid: None });
        Ok(Tileset { source: source.or_else(|| Some(written_in_place(node))), ..tileset })
    }

    fn collection(&mut self, name: &str, node: Node) -> Result<Tileset> {
        let mut pictures = foldhash::HashMap::default();
        let mut files = BTreeMap::new();
        let mut largest = Size::splat(1);
        for (tile, image) in node.all("tile").filter_map(|tile| Some((tile, tile.child("image")?))) {
            let file = self.image_file(image);
            let picture = match self.image_from(image, file.as_ref())? {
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
            let id = tile.unsigned("id")?.unwrap_or_default();
            pictures.insert(id, picture);
            files.extend(file.map(|file| (id, file.path)));
        }
        let has_own_files = !files.is_empty() && files.len() == pictures.len();
        let source = if has_own_files { TilesetSource::Images(files) } else { written_in_place(node) };
        Ok(Tileset { source: Some(source), ..Tileset::of(name, largest, TileImages::Pictures(pictures)) })
    }

    /// Loads the image of an `<image>` element. Returns `None` if it is missing or cannot be decoded.
    pub(super) fn image(&mut self, node: Node) -> Result<Option<Arc<Image>>> {
        let file = self.image_file(node);
        self.image_from(node, file.as_ref())
    }

    /// Finds the file of an `<image>` element. An embedded image has none.
    fn image_file(&mut self, node: Node) -> Option<ImageFile> {
        Some(self.context.image_file(node.path(), node.text("source")?))
    }

    fn image_from(&mut self, node: Node, file: Option<&ImageFile>) -> Result<Option<Arc<Image>>> {
        let options = ImageOptions { color_key: node.color("trans")?.map(|color| color.rgb()), frame_grid_width: None };
        let image = match (file, node.child("data")) {
            (Some(file), _)
                if [super::MAP_EXTENSIONS, super::GENERIC_EXTENSIONS]
                    .as_flattened()
                    .contains(&extension(&file.path).as_str()) =>
            {
                if !file.is_found || self.context.skips_images {
                    return Ok(None);
                }
                self.map_as_image(&file.path, options)
            }
            (Some(file), _) => return node.check(self.context.image_if_wanted(file, options)),
            (None, Some(_)) if self.context.skips_images => return Ok(None),
            (None, Some(data)) => data.check(self.embedded_image(data, node.text("format"), options)),
            (None, None) => return self.context.tolerate("the image", Err(node.error("it has no source"))),
        };
        node.check(self.context.tolerate_file("the image", image))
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
                let document = Document::parse(path, context.read_text(path)?, Default::default())?;
                context.maps_as_images.push(path.to_owned());
                let map = super::load_map(&document, context);
                context.maps_as_images.pop();
                let map = map?;
                context.pixels.spend((map.bounds.width() as u64).saturating_mul(map.bounds.height() as u64))?;
                Ok((context.flatten)(&map, options.color_key).into())
            })
        })
    }
}

/// The source of a tileset whose pictures are embedded in its element.
fn written_in_place(tileset: Node) -> TilesetSource {
    TilesetSource::File { path: tileset.path().to_owned(), part: Some(format!("line {}", tileset.line())) }
}

/// Returns the transform from a tile's collision shapes to the pixels of its picture. In an isometric tileset the
/// shapes' axes run along the sides of a diamond at the picture's bottom left.
fn shape_projection(tileset: Node, picture_height: i64) -> Result<Transform<ObjectSpace, MapPixel>> {
    let Some(grid) = tileset.child("grid").filter(|grid| grid.text("orientation") == Some("isometric")) else {
        return Ok(Transform::identity());
    };
    let diamond = grid.vector::<MapPixel>(["width", "height"], 1.0)?.max(ExactVector::one());
    let across = diamond.x / diamond.y / 2.0;
    Ok(Transform::new(across, 0.5, -across, 0.5, diamond.x / 2.0, picture_height as f64 - diamond.y))
}

pub(super) fn tile_size(node: Node) -> Result<Size<MapPixel>> {
    let side = |name: &str| node.check(limits::tile_side(node.required(name)?));
    Ok(Size::new(side("tilewidth")?, side("tileheight")?))
}
