//! This module turns LDtk's entities into objects and their images.

use super::definitions::{Atlas, Definitions};
use super::located::Located;
use super::schema::{self, Entity, EntityDefinition};
use crate::geometry::{
    Area, AreaExt, ExactPoint, ExactSize, ExactVector, ImagePixel, MapPixel, Placement, PlacementExt, Point, Size,
    upright,
};
use crate::load::context::LoadContext;
use crate::map::{Content, Image, Object, Picture, PlacedImage, Shape, TileImages, ellipse, rectangle};

/// An anchor places an entity by the position of its pivot, and by which point of its box the pivot is.
#[derive(Clone, Copy)]
struct Anchor {
    position: ExactPoint<MapPixel>,
    /// The pivot is given in fractions of the entity's box.
    pivot: ExactVector<MapPixel>,
}

impl Anchor {
    fn place(self, size: ExactSize<MapPixel>) -> Placement {
        upright(self.position - self.pivot.component_mul(size.to_vector()), size)
    }
}

/// `origin` is the layer's top left corner.
pub(super) fn content(
    entities: Vec<Located<Entity>>,
    origin: Point<MapPixel>,
    definitions: &Definitions,
    context: &mut LoadContext,
) -> Content {
    let mut objects = Vec::new();
    let mut images = Vec::new();
    let undefined = EntityDefinition::default();
    for Located { value: entity, line, .. } in entities {
        let definition = definitions.entities.get(&entity.def_uid).unwrap_or(&undefined);
        let size = ExactSize::new(
            entity.width.unwrap_or(definition.width).into(),
            entity.height.unwrap_or(definition.height).into(),
        );
        let anchor = Anchor {
            position: origin.to_f64() + ExactVector::from(entity.px.map(f64::from)),
            pivot: entity.pivot.map(|pivot| f64::from(pivot).clamp(0.0, 1.0)).into(),
        };
        let tile = tile_of(&entity, definitions);
        let picture = tile.map(|(atlas, area)| picture(atlas, area));
        let image_index = picture.is_some().then_some(images.len() as u32);
        images.extend(picture.clone().map(|picture| image(picture, definition, anchor, size)));
        if entity.tile.is_some() && definition.tile_render_mode.as_deref() == Some("NineSlice") {
            context.not_drawn(format!("the nine slices of entity {}, which is stretched whole", entity.identifier));
        }
        let geometry = match definition.render_mode.as_str() {
            "Ellipse" => Object::new(Shape::Ellipse, anchor.position, ellipse(anchor.place(size))),
            _ => Object::new(Shape::Rectangle, anchor.position, rectangle(anchor.place(size))),
        };
        objects.push(Object {
            id: entity.iid,
            // An entity has no name of its own. The identifier is that of its definition, and serves as both.
            class: entity.identifier.clone(),
            name: entity.identifier,
            color: entity.color.as_ref().unwrap_or(&definition.color).parse().unwrap_or(Object::DEFAULT_COLOR),
            picture: picture.map(Box::new),
            covered_tiles: tile.and_then(|(atlas, area)| atlas.tiles_under(area)).map(Box::new),
            image: image_index,
            is_hollow: definition.hollow,
            properties: schema::properties(entity.field_instances),
            line,
            ..geometry
        });
    }
    Content::objects(objects, images)
}

/// Fits a picture to an entity's box, in the way that its definition asks for.
fn image(picture: Picture, definition: &EntityDefinition, anchor: Anchor, size: ExactSize<MapPixel>) -> PlacedImage {
    let own_size = picture.as_ref().size().to_f64();
    let scales = size.to_vector().component_div(own_size.to_vector());
    let frame = anchor.place(size).covered();
    let sized = |size: ExactSize<MapPixel>| PlacedImage::new(picture.clone(), anchor.place(size));
    let image = match definition.tile_render_mode.as_deref() {
        Some("FitInside") => sized(own_size * scales.x.min(scales.y)),
        Some("Cover") => sized(own_size * scales.x.max(scales.y)).cut_to(frame),
        Some("FullSizeCropped" | "Crop") => sized(own_size).cut_to(frame),
        Some("FullSizeUncropped") => sized(own_size),
        Some("Repeat") => PlacedImage::at(frame.min, picture.clone()).repeated_over(frame),
        _ => sized(size),
    };
    PlacedImage { alpha: (definition.tile_opacity.unwrap_or(1.0) * 255.0).round() as u8, ..image }
}

/// Returns the sheet that an entity's picture is in, and its pixels there.
fn tile_of<'a>(entity: &Entity, definitions: &'a Definitions) -> Option<(&'a Atlas, Area<ImagePixel>)> {
    let tile = entity.tile.as_ref()?;
    let atlas = definitions.atlases.get(&tile.tileset_uid).filter(|atlas| !atlas.is_built_in)?;
    let [x, y, width, height] = tile.src_rect.unwrap_or([tile.x, tile.y, tile.w, tile.h]).map(i64::from);
    Some((atlas, Area::at(Point::new(x, y), Size::new(width, height))))
}

fn picture(atlas: &Atlas, area: Area<ImagePixel>) -> Picture {
    let TileImages::Sheet(sheet) = &atlas.tileset.images else { return Image::placeholder().clone() };
    let picture = Picture::cropped(sheet.image.clone(), area);
    if picture.area.is_empty() { Image::placeholder().clone() } else { picture }
}
