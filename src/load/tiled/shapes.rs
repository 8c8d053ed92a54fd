//! The outlines of objects that are not tiles, and the layout of their text.

use anyhow::Result;

use super::document::Node;
use super::layers::ObjectSpace;
use crate::geometry::{ExactPoint, ExactSize, MapPixel, Transform, upright};
use crate::load::limits;
use crate::map::{Object, Rgb, Shape, Text, capsule, ellipse, rectangle};
use crate::text::{columns, wrap};

/// A text object's words are drawn up to this many lines.
const MOST_LINES: usize = 200;

/// `node` is the child that names the shape. `to_map` starts from the object's position.
pub(super) fn object(
    node: Option<Node>,
    size: ExactSize<ObjectSpace>,
    to_map: Transform<ObjectSpace, MapPixel>,
) -> Result<Object> {
    let frame = upright(ExactPoint::zero(), size);
    let (shape, outline) = match (node, node.map(Node::tag)) {
        (Some(node), Some("polygon")) => (Shape::Polygon, points(node)?),
        (Some(node), Some("polyline")) => (Shape::Polyline, points(node)?),
        (_, tag) if tag == Some("point") || size == ExactSize::zero() => (Shape::Point, vec![ExactPoint::zero()]),
        (_, Some("ellipse")) => (Shape::Ellipse, ellipse(frame)),
        (_, Some("capsule")) => (Shape::Capsule, capsule(size)),
        _ => (Shape::Rectangle, rectangle(frame)),
    };
    let outline = outline.into_iter().map(|point| to_map.transform_point(point)).collect();
    let text = node.filter(|node| node.tag() == "text").map(|node| text(node, size, to_map)).transpose()?;
    Ok(Object { text: text.map(Box::new), ..Object::new(shape, to_map.transform_point(ExactPoint::zero()), outline) })
}

/// Reads the corners of a polygon or a polyline. There is always at least one.
fn points(node: Node) -> Result<Vec<ExactPoint<ObjectSpace>>> {
    let coordinate = |text: &str| limits::distance(text.parse().ok()?).ok();
    let point =
        |text: &str| text.split_once(',').and_then(|(x, y)| Some(ExactPoint::new(coordinate(x)?, coordinate(y)?)));
    let pairs = node.text("points").filter(|pairs| !pairs.trim().is_empty()).unwrap_or("0,0");
    let points: Option<Vec<_>> = pairs.split_whitespace().map(point).collect();
    points.ok_or_else(|| node.error("the points are not pairs of numbers"))
}

pub(super) fn words(text: Node) -> String {
    text.text("text").map_or_else(|| text.prose(), str::to_owned)
}

/// Every character is half as wide as it is high, which is near enough to the editor's default font.
fn text(node: Node, size: ExactSize<ObjectSpace>, to_map: Transform<ObjectSpace, MapPixel>) -> Result<Text> {
    let height = node.number("pixelsize")?.unwrap_or(16.0).max(1.0);
    let character = ExactSize::new(height / 2.0, height);
    let room = size.width / character.width;
    let width = if node.flag("wrap")? == Some(true) { (room as usize).max(1) } else { usize::MAX };
    let across = node.choice("halign", &[("left", 0.0), ("justify", 0.0), ("center", 0.5), ("right", 1.0)])?;
    let down = node.choice("valign", &[("top", 0.0), ("center", 0.5), ("bottom", 1.0)])?;
    let aligned = |line: String| ((room - columns(&line) as f64) * across, line);
    let lines: Vec<_> = words(node).lines().flat_map(|line| wrap(line, width)).take(MOST_LINES).map(aligned).collect();
    let top = (size.height - lines.len() as f64 * height) * down;
    Ok(Text {
        lines,
        to_map: upright(ExactPoint::new(0.0, top), character).then(&to_map),
        color: node.color("color")?.map_or(Rgb::default(), |color| color.rgb()),
        style: style(node, height),
    })
}

/// Fills in Tiled's defaults, and spells each value one way, so that TMX and JSON give the same style.
fn style(node: Node, height: f64) -> Vec<(&'static str, String)> {
    let word = |attribute: &str, default: &str| node.text(attribute).unwrap_or(default).to_owned();
    let flag = |attribute: &str, default: bool| {
        let is_on = node.text(attribute).map_or(default, |text| matches!(text, "1" | "true"));
        if is_on { "on" } else { "off" }.to_owned()
    };
    vec![
        ("font", word("fontfamily", "sans-serif")),
        ("size", height.to_string()),
        ("alpha", node.text("color").and_then(Rgb::from_argb).map_or(u8::MAX, |(_, alpha)| alpha).to_string()),
        ("horizontal alignment", word("halign", "left")),
        ("vertical alignment", word("valign", "top")),
        ("wrapping", flag("wrap", false)),
        ("bold", flag("bold", false)),
        ("italic", flag("italic", false)),
        ("underline", flag("underline", false)),
        ("strikeout", flag("strikeout", false)),
        ("kerning", flag("kerning", true)),
    ]
}
