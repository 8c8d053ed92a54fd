//! The outlines of collision shapes.

use anyhow::Result;

use super::files::{Files, Section};
use super::settings::{Setting, Settings};
use super::tree::Node;
use crate::geometry::{ExactPoint, ExactSize, MapPixel, upright};
use crate::map::{Rgb, Shape, capsule, ellipse, rectangle};

/// Godot's editor draws collision shapes in this colour.
pub(super) const COLOR: Rgb = Rgb(0, 153, 179);

/// A kind of shape, and its corners in the coordinates of its node.
pub(super) type Outline = (Shape, Vec<ExactPoint<MapPixel>>);

pub(super) fn of_node(node: &Node, files: &mut Files) -> Result<Option<Outline>> {
    Ok(match node.class.as_str() {
        "CollisionShape2D" => files.resource(node.get("shape"))?.as_ref().and_then(outline),
        "CollisionPolygon2D" => of_points(Shape::Polygon, node.get("polygon")),
        _ => None,
    })
}

/// The outline of a shape resource. A world boundary has no end, and so has none.
pub(super) fn outline(shape: &Section) -> Option<Outline> {
    let centered = |size: ExactSize<MapPixel>| upright(ExactPoint::zero() - size / 2.0, size);
    let diameter = 2.0 * shape.number("radius", 10.0).abs();
    match shape.class() {
        "RectangleShape2D" => {
            let size =
                if shape.file.is_godot_3 { shape.vector("extents", 10.0) * 2.0 } else { shape.vector("size", 20.0) };
            Some((Shape::Rectangle, rectangle(centered(size.to_size()))))
        }
        "CircleShape2D" => Some((Shape::Ellipse, ellipse(centered(ExactSize::splat(diameter))))),
        "CapsuleShape2D" => {
            // Godot 3 gives the height without the two round ends.
            let height = if shape.file.is_godot_3 {
                shape.number("height", 20.0) + diameter
            } else {
                shape.number("height", 30.0)
            };
            let size = ExactSize::new(diameter, height.abs());
            Some((Shape::Capsule, capsule(size).into_iter().map(|point| point - size / 2.0).collect()))
        }
        "SegmentShape2D" => {
            let end = shape.get("b").and_then(Setting::numbers).unwrap_or([0.0, 10.0]);
            Some((Shape::Polyline, vec![shape.vector("a", 0.0).to_point(), end.into()]))
        }
        "ConvexPolygonShape2D" => of_points(Shape::Polygon, shape.get("points")),
        "ConcavePolygonShape2D" => of_points(Shape::Polyline, shape.get("segments")),
        _ => None,
    }
}

fn of_points(shape: Shape, points: Option<Setting>) -> Option<Outline> {
    Some((shape, points?.points())).filter(|(_, points)| !points.is_empty())
}
