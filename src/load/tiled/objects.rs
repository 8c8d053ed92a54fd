//! Object layers, and the templates that objects take their defaults from.

use std::f64::consts::TAU;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;

use super::Loader;
use super::document::{Document, Node};
use super::layers::Setting;
use crate::load::limits;
use crate::map::{
    Affine, Content, Image, Layer, Object, Orientation, Properties, Scatter, Stamp, StampArt, TileRef, Tilesets,
};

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
    fn with(self, name: &str) -> Node<'a> {
        self.template.filter(|_| self.own.text(name).is_none()).unwrap_or(self.own)
    }

    fn number(self, name: &str) -> Result<Option<f64>> {
        self.with(name).number(name)
    }

    fn text(self, name: &str) -> Option<&'a str> {
        self.with(name).text(name)
    }

    fn shape(self) -> Option<Node<'a>> {
        let is_shape =
            |child: &Node| matches!(child.tag(), "polygon" | "polyline" | "ellipse" | "capsule" | "point" | "text");
        self.own.children().find(is_shape).or_else(|| self.template?.children().find(is_shape))
    }
}

/// An object, and its picture if it is a tile that shows.
struct Placed {
    object: Object,
    stamp: Option<Stamp>,
    /// What Tiled sorts a layer's objects by.
    y: f64,
}

impl Loader<'_, '_> {
    pub(super) fn object_layer(&mut self, node: Node, setting: &Setting, offset: [f64; 2]) -> Result<Layer> {
        let projection = setting.object_projection().then(Affine::moving(offset));
        let (mut objects, mut stamps) = (Vec::new(), Vec::new());
        for own in node.all("object") {
            let template = own.text("template").map(|name| own.check(self.template(own, name))).transpose()?.flatten();
            let placed = self.object(own, template.as_deref(), setting, projection);
            let Some(Placed { object, stamp, y }) = self.context.tolerate("the object at", placed)? else { continue };
            own.check(self.object_bytes.spend(memory_of(&object) as u64))?;
            objects.push(object);
            stamps.extend(stamp.map(|stamp| (y, stamp)));
        }
        if node.choice("draworder", &[("topdown", true), ("index", false)])? {
            stamps.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        }
        let content = Content::stamps(stamps.into_iter().map(|(_, stamp)| stamp).collect());
        Ok(Layer { objects: Scatter::new(objects, Object::bounds), ..Layer::new("", None, content) })
    }

    fn object(
        &mut self,
        own: Node,
        template: Option<&Template>,
        setting: &Setting,
        projection: Affine,
    ) -> Result<Placed> {
        let defaults = template.map(|template| template.document.root("template")).transpose()?;
        let merged = Merged { own, template: defaults.and_then(|root| root.child("object")) };
        let position = own.pair(["x", "y"], 0.0)?;
        let pivot = projection.apply(position);
        let turn = Affine::turning(merged.number("rotation")?.unwrap_or(0.0), pivot);
        let size = [merged.number("width")?.unwrap_or(0.0), merged.number("height")?.unwrap_or(0.0)];

        let gid = merged.with("gid").unsigned("gid")?.map(TileRef).filter(|tile| !tile.is_empty());
        let tilesets =
            template.filter(|_| own.text("gid").is_none()).map_or(&setting.tilesets, |found| &found.tilesets);
        let template_is_missing = own.text("template").is_some() && template.is_none();
        let (outline, stamp) = if gid.is_some() || template_is_missing {
            let (mut stamp, frame) = tile_object(gid.unwrap_or_default(), tilesets, setting, pivot, size, turn);
            stamp.alpha = (merged.number("opacity")?.unwrap_or(1.0) * 255.0).round() as u8;
            if let Some(tile) = gid.filter(|tile| tilesets.lacks(tile.number())) {
                self.context.not_drawn(format!("an object of tile {}, which no tileset has", tile.number()));
            }
            let is_visible = merged.with("visible").flag("visible")? != Some(false);
            (Object::outline_of(frame), is_visible.then_some(stamp))
        } else {
            let place = Affine::moving(position).then(projection).then(turn);
            let outline = shape(merged.shape(), size)?.into_iter().map(|point| place.apply(point)).collect();
            self.context.not_drawn("shape and text objects".to_owned());
            (outline, None)
        };

        // An object's own properties go before its template's, and those before its tile's.
        let of_tile = gid.and_then(|tile| tilesets.find(tile.number())).and_then(|(set, id)| set.properties.get(&id));
        let (tile_class, of_tile): (Properties, Properties) =
            of_tile.into_iter().flatten().cloned().partition(|(name, _)| name == "class");
        let inherited = merged.template.map(Node::properties).unwrap_or_default().into_iter().chain(of_tile);
        let mut names = foldhash::HashSet::default();
        let mut properties = own.properties();
        properties.extend(inherited);
        properties.retain(|(name, _)| names.insert(name.clone()));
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
        Ok(Placed { object, stamp, y: position[1] })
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
    let texts: usize = properties.iter().map(|(name, value)| 112 + name.len() + value.len()).sum();
    size_of::<(Object, Stamp)>() + name.len() + class.len() + size_of_val(&outline[..]) + texts
}

/// The object's picture, and the frame that it is drawn in.
fn tile_object(
    tile: TileRef,
    tilesets: &Tilesets,
    setting: &Setting,
    pivot: [f64; 2],
    size: [f64; 2],
    turn: Affine,
) -> (Stamp, Affine) {
    let found = tilesets.find(tile.number()).and_then(|(set, id)| Some((set, id, set.sprite(id)?.size())));
    let own_size = found.map_or(setting.lattice.tile.exact(), |(.., size)| size);
    let size = [0, 1].map(|axis| if size[axis] == 0.0 { own_size[axis] } else { size[axis] });
    let default_anchor = if setting.lattice.orientation == Orientation::Isometric { [0.5, 1.0] } else { [0.0, 1.0] };
    let anchor = found.and_then(|(set, ..)| set.anchor).unwrap_or(default_anchor);
    let corner = [0, 1].map(|axis| pivot[axis] - anchor[axis] * size[axis]);
    let frame = Affine::onto(corner, size).then(turn);
    let Some((set, id, _)) = found else {
        return (Stamp::new(StampArt::Picture(Image::placeholder().clone()), frame), frame);
    };
    let shown = set.sprite(set.frame(id, 0).0).map_or(own_size, |sprite| sprite.size());
    let place = set.place(shown, tile.flips(), setting.lattice.is_hexagonal(), [corner[0], corner[1] + size[1]], size);
    (Stamp::new(StampArt::Tile(set.clone(), id), place.then(turn)), frame)
}

/// The outline, measured from the object's position.
fn shape(node: Option<Node>, size: [f64; 2]) -> Result<Vec<[f64; 2]>> {
    let frame = Affine::onto([0.0; 2], size);
    Ok(match node.map(|node| (node.tag(), node)) {
        Some((tag @ ("polygon" | "polyline"), node)) => {
            let coordinate = |text: &str| limits::distance(text.parse().ok()?).ok();
            let point = |text: &str| text.split_once(',').and_then(|(x, y)| Some([coordinate(x)?, coordinate(y)?]));
            let points: Option<Vec<[f64; 2]>> =
                node.text("points").unwrap_or("0,0").split_whitespace().map(point).collect();
            let mut points = points.ok_or_else(|| node.error("the points are not pairs of numbers"))?;
            points.extend(points.first().copied().filter(|_| tag == "polygon"));
            points
        }
        _ if size == [0.0; 2] => vec![[0.0; 2]],
        Some(("point", _)) => vec![[0.0; 2]],
        Some(("ellipse", _)) => {
            let around = (0..=24).map(|step| (f64::from(step) * TAU / 24.0).sin_cos());
            around.map(|(sin, cos)| frame.apply([0.5 + cos / 2.0, 0.5 + sin / 2.0])).collect()
        }
        _ => Object::outline_of(frame),
    })
}
