//! Turns a `TileSet` resource into tilesets, and gives each tile that a cell can name a number.

mod godot_3;
mod godot_4;

use std::sync::Arc;

use anyhow::Result;
use foldhash::HashMap;

use super::cells::TileKey;
use super::files::{Files, Section};
use super::settings::ExactArea;
use super::textures::Texture;
use crate::geometry::{ExactPoint, MapPixel, Size, Transform};
use crate::load::limits;
use crate::map::{Image, NodeSetting, Object, Picture, Shape, TileImages, TileLook, Tileset, TilesetSource};

#[derive(Default)]
pub(super) struct TileSet {
    /// Each tileset comes with the number of its first tile.
    pub tilesets: Vec<(i32, Arc<Tileset>)>,
    pub numbers: HashMap<TileKey, i32>,
    /// For each source that is a collection of scenes, its section.
    pub scene_sources: HashMap<u32, Section>,
    /// The number after the last tile's.
    pub next_number: i32,
    settings: Arc<[NodeSetting]>,
}

impl TileSet {
    pub fn read(resource: &Section, files: &mut Files) -> Result<Self> {
        let mut tile_set = Self { settings: super::digests::of_tile_set(resource, files).into(), ..Self::default() };
        if resource.file.is_godot_3 {
            godot_3::read(resource, &mut tile_set, files)?;
        } else {
            godot_4::read(resource, &mut tile_set, files)?;
        }
        Ok(tile_set)
    }

    /// The number of the tile that a cell names. A tile of Godot 3 that is no autotile ignores the atlas coordinates.
    pub fn number_of(&self, key: TileKey) -> Option<i32> {
        self.numbers.get(&key).or_else(|| self.numbers.get(&TileKey { atlas: godot_3::ANY_PLACE, ..key })).copied()
    }

    fn add(&mut self, Builder { mut tileset, pictures, keys }: Builder) {
        let first = self.next_number;
        self.numbers.extend(keys.into_iter().map(|(key, id)| (key, first + id as i32)));
        self.next_number += tileset.labels.count().max(1) as i32;
        tileset.images = TileImages::Pictures(pictures);
        tileset.settings = self.settings.clone();
        self.tilesets.push((first, tileset.into()));
    }
}

/// One tileset, while its tiles are added.
struct Builder {
    tileset: Tileset,
    pictures: HashMap<u32, Picture>,
    keys: Vec<(TileKey, u32)>,
}

impl Builder {
    /// `part` tells this tileset from the others of its resource.
    fn new(name: &str, resource: &Section, part: &str) -> Self {
        let path = resource.file.path.clone();
        let id = resource.text().field("id").map(|id| id.value_raw.trim_matches('"').to_owned());
        let part = Vec::from_iter(id.as_deref().into_iter().chain([part])).join(" ");
        let source = Some(TilesetSource::File { path, part: Some(part) });
        let tileset = Tileset { source, ..Tileset::of(name, Size::splat(1), TileImages::Missing) };
        Self { tileset, pictures: HashMap::default(), keys: Vec::new() }
    }

    /// Adds a tile, and returns its id. One that lies outside its texture has no picture, and is drawn as nothing.
    fn add(&mut self, label: String, texture: Option<&Texture>, region: ExactArea, files: &mut Files) -> Result<u32> {
        files.pictures.spend(1)?;
        let id = self.tileset.labels.add(label);
        let picture =
            texture.map_or(Some(Image::placeholder().clone()), |texture| Some(texture.part(region).picture()?.0));
        self.pictures.extend(picture.map(|picture| (id, picture)));
        self.tileset.tile_size = self.tileset.tile_size.max(region.size().to_i64());
        Ok(id)
    }

    fn set_look(&mut self, id: u32, look: TileLook) -> Result<()> {
        // Painting looks at every cell from which a picture could reach the window.
        limits::TILE_SIDE.check(look.offset.x.abs().max(look.offset.y.abs()) as u64)?;
        if look != TileLook::PLAIN {
            self.tileset.looks.insert(id, look);
        }
        Ok(())
    }

    /// Adds a collision polygon. `to_picture` takes its points to the pixels of the tile's picture.
    fn add_shape(
        &mut self,
        id: u32,
        shape: Shape,
        points: &[ExactPoint<MapPixel>],
        to_picture: &Transform<MapPixel, MapPixel>,
        files: &mut Files,
    ) -> Result<()> {
        files.memory.spend((size_of::<Object>() + size_of_val(points)) as u64)?;
        let outline = Vec::from_iter(points.iter().map(|&point| to_picture.transform_point(point)));
        if let Some(&first) = outline.first() {
            self.tileset
                .shapes
                .entry(id)
                .or_default()
                .push(Object { color: super::shapes::COLOR, ..Object::new(shape, first, outline) });
        }
        Ok(())
    }
}
