//! Object layers, and the templates that objects take their defaults from.

use std::f64::consts::TAU;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;

use super::Loader;
use super::document::{Document, Node};
use super::layers::{MapSettings, ObjectSpace};
use crate::geometry::{ExactPoint, ExactSize, ExactVector, MapPixel, Placement, Transform, rotation, upright};
use crate::load::limits;
use crate::map::{Content, Image, ImageSource, Object, Orientation, PlacedImage, Properties, TileRef, Tilesets};

pub(super) struct Template {
    document: Document,
    tilesets: Arc<Tilesets>,
}

/// An object's own element, over its template's.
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
    /// What Tiled sorts a layer's objects by.
    y: f64,
}

impl Loader<'_, '_> {
    pub(super) fn object_layer(
        &mut self,
        node: Node,
        settings: &MapSettings,
        offset: ExactVector<MapPixel>,
    ) -> Result<Content> {
        let projection = settings.object_projection().then_translate(offset);
        let mut objects = Vec::new();
        let mut images = Vec::new();
        for own in node.all("object") {
            let template = own.text("template").map(|name| own.check(self.template(own, name))).transpose()?.flatten();
            let placed = self.object(own, template.as_deref(), settings, projection);
            let Some(PlacedObject { object, image, y }) = self.context.tolerate("the object at", placed)? else {
                continue;
            };
            own.check(self.object_bytes.spend(memory_of(&object) as u64))?;
            objects.push(object);
            images.extend(image.map(|image| (y, image)));
        }
        if node.choice("draworder", &[("topdown", true), ("index", false)])? {
            images.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        }
        Ok(Content::objects(objects, images.into_iter().map(|(_, image)| image).collect()))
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
        let pivot = projection.transform_point(position.to_point());
        let turn = rotation(merged.number("rotation")?.unwrap_or(0.0), pivot);
        let size = ExactSize::new(merged.number("width")?.unwrap_or(0.0), merged.number("height")?.unwrap_or(0.0));

        let gid = merged.owner_of("gid").unsigned("gid")?.map(TileRef).filter(|tile| !tile.is_empty());
        let tilesets =
            template.filter(|_| own.text("gid").is_none()).map_or(&settings.tilesets, |found| &found.tilesets);
        let template_is_missing = own.text("template").is_some() && template.is_none();
        let (outline, image) = if gid.is_some() || template_is_missing {
            let (mut image, frame) =
                tile_object(gid.unwrap_or_default(), tilesets, settings, pivot, size.cast_unit(), turn);
            image.alpha = (merged.number("opacity")?.unwrap_or(1.0) * 255.0).round() as u8;
            if let Some(tile) = gid.filter(|tile| tilesets.lacks(tile.number())) {
                self.context.not_drawn(format!("an object of tile {}, which no tileset has", tile.number()));
            }
            let is_visible = merged.owner_of("visible").flag("visible")? != Some(false);
            (Object::rectangle(frame), is_visible.then_some(image))
        } else {
            let to_map = projection.pre_translate(position).then(&turn);
            let outline = shape(merged.shape(), size)?.into_iter().map(|point| to_map.transform_point(point)).collect();
            self.context.not_drawn("shape and text objects".to_owned());
            (outline, None)
        };

        // An object's own properties go before its template's, and those before its tile's.
        let of_tile = gid.and_then(|tile| tilesets.find(tile.number())).and_then(|(set, id)| set.properties.get(&id));
        let (tile_class, of_tile): (Properties, Properties) =
            of_tile.into_iter().flatten().cloned().partition(|(name, _)| name == "class");
        let inherited = merged.template.map(Node::properties).unwrap_or_default().into_iter().chain(of_tile);
        let mut names = foldhash::HashSet::default();
        let mut properties = Properties::new();
        for (name, value) in own.properties().into_iter().chain(inherited) {
            let is_new = names.insert(name.clone());
            if is_new {
                properties.push((name, value));
            }
        }
        if let Some(text) = merged.shape().filter(|shape| shape.tag() == "text") {
            properties.push((
                "text".to_owned(),
                text.text("text").map_or_else(|| text.unescaped().into_owned(), str::to_owned),
            ));
        }
        let class =
            merged.text("class").or(merged.text("type")).or(tile_class.first().map(|(_, class)| class.as_str()));
        let name = merged.text("name").unwrap_or_default().to_owned();
        let object = Object { name, class: class.unwrap_or_default().to_owned(), outline, properties };
        Ok(PlacedObject { object, image, y: position.y })
    }

    /// `None` if its file is missing.
    fn template(&mut self, object: Node, name: &str) -> Result<Option<Rc<Template>>> {
        let key = object.path().with_file_name(name);
        if let Some(template) = self.templates.get(&key) {
            return Ok(template.clone());
        }
        let template = self.context.require(object.path(), name).map(|path| {
            let document = Document::parse(&path, self.context.read_text(&path)?)?;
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

/// About how many bytes an object takes, with a picture.
fn memory_of(Object { name, class, outline, properties }: &Object) -> usize {
    /// Two `String`s, and about what the allocator adds to each.
    const PROPERTY_OVERHEAD: usize = 112;
    let texts: usize = properties.iter().map(|(name, value)| PROPERTY_OVERHEAD + name.len() + value.len()).sum();
    size_of::<(Object, PlacedImage)>() + name.len() + class.len() + size_of_val(&outline[..]) + texts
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
    let anchor = found.and_then(|(tileset, _)| tileset.anchor).unwrap_or(default_anchor);
    let corner = pivot - ExactVector::new(anchor.x * size.width, anchor.y * size.height);
    let frame = upright(corner, size).then(&turn);
    let Some((tileset, id)) = found else { return (PlacedImage::new(Image::placeholder().clone(), frame), frame) };

    let first_frame = size_of(tileset.frame(id, 0).0).unwrap_or(own_size);
    let bottom_left = corner + ExactVector::new(0.0, size.height);
    let placement = tileset.placement(first_frame, tile.flips(), settings.layout.is_hexagonal(), bottom_left, size);
    (PlacedImage::new(ImageSource::Tile { tileset: tileset.clone(), id }, placement.then(&turn)), frame)
}

/// The outline, measured from the object's position.
fn shape(node: Option<Node>, size: ExactSize<ObjectSpace>) -> Result<Vec<ExactPoint<ObjectSpace>>> {
    const ELLIPSE_SIDES: u32 = 24;
    let frame = upright(ExactPoint::zero(), size);
    Ok(match (node, node.map(Node::tag)) {
        (Some(node), Some(tag @ ("polygon" | "polyline"))) => {
            let coordinate = |text: &str| limits::distance(text.parse().ok()?).ok();
            let point = |text: &str| {
                text.split_once(',').and_then(|(x, y)| Some(ExactPoint::new(coordinate(x)?, coordinate(y)?)))
            };
            let points: Option<Vec<_>> = node.text("points").unwrap_or("0,0").split_whitespace().map(point).collect();
            let mut points = points.ok_or_else(|| node.error("the points are not pairs of numbers"))?;
            if tag == "polygon"
                && let Some(&first) = points.first()
            {
                points.push(first);
            }
            points
        }
        (_, tag) if tag == Some("point") || size == ExactSize::zero() => vec![ExactPoint::zero()],
        (_, Some("ellipse")) => {
            let around = (0..=ELLIPSE_SIDES).map(|step| (f64::from(step) * TAU / f64::from(ELLIPSE_SIDES)).sin_cos());
            around.map(|(sin, cos)| frame.transform_point(ExactPoint::new(0.5 + cos / 2.0, 0.5 + sin / 2.0))).collect()
        }
        _ => Object::rectangle(frame),
    })
}
