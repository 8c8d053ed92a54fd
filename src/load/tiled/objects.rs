//! Object layers, and the templates that objects take their defaults from.

use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;

use super::document::{Document, Node};
use super::layers::{MapSettings, ObjectSpace};
use super::{TiledLoader, shapes};
use crate::geometry::{ExactPoint, ExactSize, ExactVector, MapPixel, Placement, Transform, rotation, upright};
use crate::map::{Content, Image, ImageSource, Object, ObjectTile, Orientation, PlacedImage, Properties, Property};
use crate::map::{Rgb, Shape, TileRef, Tilesets, rectangle};

pub(super) struct Template {
    document: Document,
    tilesets: Arc<Tilesets>,
}

/// An object's own element, and its template's, which supplies what the first leaves out.
#[derive(Clone, Copy)]
struct Merged<'a> {
    own: Node<'a>,
    template: Option<Node<'a>>,
}

impl<'a> Merged<'a> {
    /// The element that decides an attribute.
    fn owner_of(self, name: &str) -> Node<'a> {
        self.template.filter(|_| self.own.text(name).is_none()).unwrap_or(self.own)
    }

    fn number(self, name: &str) -> Result<Option<f64>> {
        self.owner_of(name).number(name)
    }

    fn text(self, name: &str) -> Option<&'a str> {
        self.owner_of(name).text(name)
    }

    fn size(self) -> Result<ExactSize<ObjectSpace>> {
        Ok(ExactSize::new(self.number("width")?.unwrap_or(0.0), self.number("height")?.unwrap_or(0.0)))
    }

    /// Returns the object's rotation about its position.
    fn turn(self, pivot: ExactPoint<MapPixel>) -> Result<Transform<MapPixel, MapPixel>> {
        Ok(rotation(self.rotation()?, pivot))
    }

    fn rotation(self) -> Result<f64> {
        Ok(self.number("rotation")?.unwrap_or(0.0))
    }

    /// Reads the geometry of an object that is not a tile.
    fn shape_object(self, projection: Transform<ObjectSpace, MapPixel>) -> Result<Object> {
        let position = self.own.vector(["x", "y"], 0.0)?;
        let pivot = projection.transform_point(position.to_point());
        // Text stays upright on any grid.
        let is_text = self.shape().is_some_and(|shape| shape.tag() == "text");
        let to_map = if is_text { upright(pivot, ExactSize::splat(1.0)) } else { projection.pre_translate(position) };
        shapes::object(self.shape(), self.size()?, to_map.then(&self.turn(pivot)?))
    }

    fn shape(self) -> Option<Node<'a>> {
        let is_shape =
            |child: &Node| matches!(child.tag(), "polygon" | "polyline" | "ellipse" | "capsule" | "point" | "text");
        self.own.children().find(is_shape).or_else(|| self.template?.children().find(is_shape))
    }
}

/// An object, and its picture if it is a tile that shows.
struct PlacedObject {
    object: Object,
    image: Option<PlacedImage>,
    /// Tiled sorts a layer's objects by this coordinate.
    y: f64,
}

impl TiledLoader<'_, '_> {
    pub(super) fn object_layer(
        &mut self,
        node: Node,
        settings: &MapSettings,
        offset: ExactVector<MapPixel>,
    ) -> Result<Content> {
        let projection = settings.object_projection().then_translate(offset);
        let color = color_of(node);
        let mut objects = Vec::new();
        let mut images = Vec::new();
        for own in node.all("object") {
            let template = own.text("template").map(|name| own.check(self.template(own, name))).transpose()?.flatten();
            let placed = self.object(own, template.as_deref(), settings, projection);
            let Some(PlacedObject { object, image, y }) = self.context.tolerate("the object at", placed)? else {
                continue;
            };
            own.check(self.object_bytes.spend(memory_of(&object) as u64))?;
            images.extend(image.map(|image| (y, objects.len(), image)));
            objects.push(Object { color, line: Some(own.line()), ..object });
        }
        if is_top_down(node)? {
            images.sort_by(|(a, ..), (b, ..)| a.total_cmp(b));
        }
        for (index, (_, owner, _)) in (0..).zip(&images) {
            objects[*owner].image = Some(index);
        }
        Ok(Content::objects(objects, images.into_iter().map(|(.., image)| image).collect()))
    }

    fn object(
        &mut self,
        own: Node,
        template: Option<&Template>,
        settings: &MapSettings,
        projection: Transform<ObjectSpace, MapPixel>,
    ) -> Result<PlacedObject> {
        let defaults = template.map(|template| template.document.root("template")).transpose()?;
        let merged = Merged { own, template: defaults.and_then(|root| root.child("object")) };
        let position = own.vector(["x", "y"], 0.0)?;
        let visible = merged.owner_of("visible").flag("visible")? != Some(false);
        let opacity = merged.number("opacity")?.unwrap_or(1.0).clamp(0.0, 1.0);

        let gid = merged.owner_of("gid").unsigned("gid")?.map(TileRef).filter(|tile| !tile.is_empty());
        let tilesets =
            template.filter(|_| own.text("gid").is_none()).map_or(&settings.tilesets, |found| &found.tilesets);
        let tile = gid.and_then(|gid| {
            let (tileset, id) = tilesets.find(gid.number())?;
            let in_map = settings.tilesets.sets.iter().find(|(_, listed)| Arc::ptr_eq(listed, tileset));
            let number = in_map.map(|(first, _)| first.saturating_add(id as i32));
            Some(ObjectTile { tileset: tileset.clone(), id, number, flips: gid.flips() })
        });
        let template_is_missing = own.text("template").is_some() && template.is_none();
        let (geometry, image) = if gid.is_some() || template_is_missing {
            let pivot = projection.transform_point(position.to_point());
            let size = merged.size()?.cast_unit();
            let (mut image, frame) =
                tile_object(gid.unwrap_or_default(), tilesets, settings, pivot, size, merged.turn(pivot)?);
            image.alpha = (opacity * 255.0).round() as u8;
            if let Some(tile) = gid.filter(|tile| tilesets.lacks(tile.number())) {
                self.context.not_drawn(format!("an object of tile {}, which no tileset has", tile.number()));
            }
            let frame = Object { is_hollow: true, ..Object::new(Shape::Rectangle, pivot, rectangle(frame)) };
            (frame, visible.then_some(image))
        } else {
            (merged.shape_object(projection)?, None)
        };

        // An object's own properties go before its template's, and those before its tile's.
        let of_tile = tile.iter().flat_map(|tile| tile.tileset.properties_of(tile.id)).cloned();
        let (tile_class, of_tile): (Properties, Properties) = of_tile.partition(|property| property.name == "class");
        let inherited = merged.template.map(Node::properties).unwrap_or_default().into_iter().chain(of_tile);
        let mut names = foldhash::HashSet::default();
        let mut properties: Properties = own.properties().into_iter().chain(inherited).collect();
        properties.retain(|property| names.insert(property.name.clone()));
        if let Some(text) = merged.shape().filter(|shape| shape.tag() == "text") {
            properties.push(Property::of_text("text", shapes::words(text)));
        }
        let class =
            merged.text("class").or(merged.text("type")).or(tile_class.first().map(|class| class.text.as_str()));
        for node in [own].into_iter().chain(merged.template) {
            node.add_defaults(class.unwrap_or_default(), &mut properties);
        }
        let object = Object {
            id: own.text("id").filter(|&id| id != "0").unwrap_or_default().to_owned(),
            name: merged.text("name").unwrap_or_default().to_owned(),
            class: class.unwrap_or_default().to_owned(),
            visible,
            rotation: merged.rotation()?,
            opacity,
            properties,
            tile,
            ..geometry
        };
        Ok(PlacedObject { object, image, y: position.y })
    }

    /// The collision shapes of a tile in a tileset. `projection` leads to the pixels of the tile's picture.
    pub(super) fn tile_shapes(
        &mut self,
        tile: Node,
        projection: Transform<ObjectSpace, MapPixel>,
    ) -> Result<Vec<Object>> {
        let Some(group) = tile.child("objectgroup") else { return Ok(Vec::new()) };
        let mut found = Vec::new();
        for own in group.all("object") {
            let shape = Merged { own, template: None }.shape_object(projection);
            let shape = self.context.tolerate("the collision shape at", shape)?;
            found.extend(shape.map(|shape| Object {
                name: own.text("name").unwrap_or_default().to_owned(),
                class: own.text("class").or(own.text("type")).unwrap_or_default().to_owned(),
                color: color_of(group),
                properties: own.properties(),
                ..shape
            }));
        }
        Ok(found)
    }

    /// Reads a template once. Returns `None` if the template's file is missing.
    fn template(&mut self, object: Node, name: &str) -> Result<Option<Rc<Template>>> {
        let key = object.path().with_file_name(name);
        if let Some(template) = self.templates.get(&key) {
            return Ok(template.clone());
        }
        let template = self.context.require(object.path(), name).map(|path| {
            let document = self.document(&path)?;
            let root = document.root("template")?;
            match root.child("object") {
                None => Err(root.error("the template has no object")),
                Some(object) if object.text("template").is_some() => {
                    Err(object.error("a template cannot refer to a template"))
                }
                Some(_) => Ok(Rc::new(Template { tilesets: self.tilesets(root)?, document })),
            }
        });
        Ok(self.templates.entry(key).or_insert(template.transpose()?).clone())
    }
}

pub(super) fn is_top_down(group: Node) -> Result<bool> {
    group.choice("draworder", &[("topdown", true), ("index", false)])
}

/// A colour that does not parse is not worth refusing a map for, since only the shapes have it.
pub(super) fn color_of(group: Node) -> Rgb {
    group.text("color").and_then(Rgb::from_argb).map_or(Object::DEFAULT_COLOR, |(color, _)| color)
}

/// Estimates how many bytes an object takes, with a picture.
fn memory_of(Object { name, class, outline, properties, text, .. }: &Object) -> usize {
    /// The allocator adds about this many bytes to two `String`s.
    const ALLOCATOR_BYTES: usize = 64;
    let of_property = |Property { name, text, type_name, member_of, kind: _ }: &Property| {
        let of_types: usize = type_name.iter().chain(member_of).map(|name| ALLOCATOR_BYTES / 2 + name.len()).sum();
        ALLOCATOR_BYTES + size_of::<Property>() + name.len() + text.len() + of_types
    };
    let of_properties: usize = properties.iter().map(of_property).sum();
    let of_text: usize = text.iter().flat_map(|text| &text.lines).map(|(_, line)| ALLOCATOR_BYTES + line.len()).sum();
    let of_style: usize =
        text.iter().flat_map(|text| &text.style).map(|(_, value)| ALLOCATOR_BYTES + value.len()).sum();
    let of_names = name.len() + class.len();
    size_of::<(Object, PlacedImage)>() + of_names + size_of_val(&outline[..]) + of_properties + of_text + of_style
}

/// The object's image, and the box that it is drawn in. A tile object stays upright on any grid.
fn tile_object(
    tile: TileRef,
    tilesets: &Tilesets,
    settings: &MapSettings,
    pivot: ExactPoint<MapPixel>,
    mut size: ExactSize<MapPixel>,
    turn: Transform<MapPixel, MapPixel>,
) -> (PlacedImage, Placement) {
    let found = tilesets.find(tile.number()).filter(|(tileset, id)| tileset.picture(*id).is_some());
    let size_of = |id: u32| Some(found?.0.picture(id)?.size());
    let own_size = found.and_then(|(_, id)| size_of(id)).unwrap_or(settings.layout.tile);
    if size.width == 0.0 {
        size.width = own_size.width as f64;
    }
    if size.height == 0.0 {
        size.height = own_size.height as f64;
    }
    let is_isometric = settings.layout.orientation == Orientation::Isometric;
    let default_anchor = ExactPoint::new(if is_isometric { 0.5 } else { 0.0 }, 1.0);
    let anchor = tilesets.find(tile.number()).and_then(|(tileset, _)| tileset.anchor).unwrap_or(default_anchor);
    let corner = pivot - ExactVector::new(anchor.x * size.width, anchor.y * size.height);
    let frame = upright(corner, size).then(&turn);
    let Some((tileset, id)) = found else { return (PlacedImage::new(Image::placeholder().clone(), frame), frame) };

    let first_frame = size_of(tileset.frame(id, 0).0).unwrap_or(own_size);
    let bottom_left = corner + ExactVector::new(0.0, size.height);
    let placement = tileset.placement(first_frame, tile.flips(), settings.layout.is_hexagonal(), bottom_left, size);
    (PlacedImage::new(ImageSource::Tile { tileset: tileset.clone(), id }, placement.then(&turn)), frame)
}
