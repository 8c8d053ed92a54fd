//! Textures: images, and the resources that show a part of one.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::files::{Files, Reference};
use super::gradients;
use super::settings::{ExactArea, Setting, Settings};
use crate::geometry::{Area, AreaExt, ExactPointExt, MapPixel};
use crate::load::context::ImageFile;
use crate::load::images::ImageOptions;
use crate::load::paths::extension;
use crate::map::{Image, Picture};

/// An atlas texture may be a part of another, and a damaged one of itself.
const MOST_NESTED: usize = 8;

#[derive(Clone)]
pub(super) struct Texture {
    image: Arc<Image>,
    /// The texture's rectangle, in the image's pixels. With a margin it is larger than what is shown.
    pub frame: ExactArea,
    shown: ExactArea,
    /// Godot 3 lets an image repeat by how it was imported. Godot 4 leaves that to the node.
    pub repeats: bool,
}

/// A texture, and the image's file if it has one. The texture is `None` if it does not load or images are skipped.
#[derive(Clone, Default)]
pub(super) struct Found {
    pub texture: Option<Texture>,
    pub file: Option<PathBuf>,
}

impl Texture {
    fn of_image(image: Arc<Image>) -> Self {
        let frame = image.area().to_f64().cast_unit();
        Self { image, frame, shown: frame, repeats: false }
    }

    /// A rectangle of the texture, as a texture of its own.
    pub fn part(&self, rectangle: ExactArea) -> Self {
        let frame = rectangle.translate(self.frame.min.to_vector());
        Self { image: self.image.clone(), frame, shown: self.shown.intersection_unchecked(&frame), repeats: false }
    }

    /// Whether a rectangle lies within the texture.
    pub fn holds(&self, rectangle: ExactArea) -> bool {
        ExactArea::from_size(self.frame.size()).contains_box(&rectangle)
    }

    /// The pixels that are shown, and where they lie in the texture.
    pub fn picture(&self) -> Option<(Picture, ExactArea)> {
        let pixels: Area<MapPixel> = Area::new(self.shown.min.nearest(), self.shown.max.nearest());
        let picture = Picture::cropped(self.image.clone(), pixels.cast_unit().clip(self.image.area()));
        (!picture.area.is_empty()).then(|| (picture, self.shown.translate(-self.frame.min.to_vector())))
    }
}

pub(super) fn load(setting: Option<Setting>, files: &mut Files) -> Result<Found> {
    load_nested(setting, 0, files)
}

fn load_nested(setting: Option<Setting>, depth: usize, files: &mut Files) -> Result<Found> {
    if let Some(Reference::External(external)) = setting.and_then(Setting::reference) {
        let Some(path) = files.require(&external) else {
            return Ok(Found { texture: None, file: files.locate(&external).err() });
        };
        if !matches!(extension(&path).as_str(), "tres" | "res" | "atlastex") {
            let file = ImageFile { path, is_found: true };
            let image = files.context.image_if_wanted(&file, ImageOptions::default())?;
            let repeats = image.is_some() && external.file.is_godot_3 && files.is_imported_to_repeat(&file.path);
            let texture = image.map(|image| Texture { repeats, ..Texture::of_image(image) });
            return Ok(Found { texture, file: Some(file.path) });
        }
    }
    let Some(resource) = files.resource(setting)?.filter(|_| depth < MOST_NESTED) else { return Ok(Found::default()) };
    match resource.class() {
        "AtlasTexture" => {
            let Found { texture, file } = load_nested(resource.get("atlas"), depth + 1, files)?;
            let (region, margin) = (resource.rectangle("region"), resource.rectangle("margin"));
            let texture = texture.map(|whole| {
                let part = if region.is_empty() { whole } else { whole.part(region) };
                let frame = ExactArea::from_origin_and_size(
                    part.frame.min - margin.min.to_vector(),
                    part.frame.size() + margin.size(),
                );
                Texture { frame, ..part }
            });
            Ok(Found { texture, file })
        }
        "CanvasTexture" => load_nested(resource.get("diffuse_texture"), depth + 1, files),
        "AnimatedTexture" => load_nested(resource.get("frame_0/texture"), depth + 1, files),
        "GradientTexture1D" | "GradientTexture2D" if files.context.skips_images => Ok(Found::default()),
        "GradientTexture1D" | "GradientTexture2D" => {
            if !files.painted.contains_key(&resource.key()) {
                let image = gradients::paint(&resource, files)?.map(Arc::new);
                files.painted.insert(resource.key(), image);
            }
            Ok(Found { texture: files.painted[&resource.key()].clone().map(Texture::of_image), file: None })
        }
        class => {
            files.context.not_drawn(format!("textures of class {class}"));
            Ok(Found::default())
        }
    }
}
