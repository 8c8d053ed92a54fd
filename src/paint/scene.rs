//! What stands behind what, and where each plane is for a given camera.

use super::compositor::{Subject, SubjectKind};
use super::planes::{self, Plane};
use super::sprites::Sprites;
use super::tints::Tints;
use super::{Look, Scale};
use crate::geometry::{Area, AreaExt, ExactPoint, ExactPointExt, MapCell, MapPixel, Vector, transform_area};
use crate::map::{Background, Map, Parallax, Picture, Rgb, Rgba};

/// A whole picture of the map, of which the painter may be asked for one part at a time.
#[derive(Clone, Copy)]
pub(crate) struct Viewport {
    /// The cells in view. Their top left corner is the camera.
    pub cells: Area<MapCell>,
    /// The animation's clock, in milliseconds.
    pub time: u64,
}

pub(super) struct Scene {
    pub look: Look,
    pub scale: Scale,
    pub background: Background,
    planes: Vec<Plane>,
    pub extras: Extras,
}

/// What a program has put on its view of a map.
#[derive(Default)]
pub(super) struct Extras {
    pub sprites: Sprites,
    pub tints: Tints,
}

/// One plane, or the background image, as one viewport sees it.
pub(super) struct PlaneView<'a> {
    pub subject: Subject<'a>,
    /// How far the plane's cells are drawn from their own places.
    pub displacement: Vector<MapCell>,
    /// The plane shows only in these cells.
    pub clip: Area<MapCell>,
    /// Whether the plane's displacement changes with the camera.
    #[cfg_attr(not(feature = "terminal"), expect(dead_code, reason = "only real pixels need it"))]
    pub moves_apart: bool,
}

impl Scene {
    pub fn new(map: &Map, look: Look, mut extras: Extras) -> Self {
        extras.sprites.forget_places();
        Self {
            scale: Scale::of(map, look.zoom),
            background: look.background.clone().or_else(|| map.background.clone()).unwrap_or(Rgb::default().into()),
            planes: planes::of_map(map, &look, extras.sprites.has_ever_had_any()),
            extras,
            look,
        }
    }

    /// Whether everything moves together, on a plain colour.
    pub fn is_flat(&self) -> bool {
        self.background.image.is_none() && matches!(self.planes[..], [Plane { parallax: None, .. }])
    }

    pub fn has_grid(&self, map: &Map) -> bool {
        self.look.grid && self.scale.has_room_for_grid(map)
    }

    /// How many planes there are, counting the background image if there is one.
    pub fn plane_count(&self) -> usize {
        self.planes.len() + usize::from(self.background.image.is_some())
    }

    /// How far parallax moves a layer. The distance is rounded to whole cells, so that the terminal can shift the
    /// layer.
    pub fn displacement(&self, map: &Map, viewport: Viewport, parallax: Option<Parallax>) -> Vector<MapCell> {
        let Some(parallax) = parallax.filter(|_| !self.look.still) else { return Vector::zero() };
        let on_map = Area::at(viewport.cells.min, viewport.cells.size().min(self.scale.size_of(map)));
        let center = self.scale.to_pixels(on_map.exact_center());
        self.scale.distance_in_cells(parallax.displacement(center)).to_point().nearest().to_vector()
    }

    /// The background image, if any, and the planes as a viewport sees them, back to front.
    pub fn plane_views<'a>(
        &'a self,
        map: &'a Map,
        viewport: Viewport,
    ) -> impl DoubleEndedIterator<Item = PlaneView<'a>> {
        // A tile smaller than a column has no frames that could be seen.
        let is_animated = !self.look.still && self.scale.cell.width <= map.zoom_unit;
        let has_grid = self.has_grid(map);
        let planes = self.planes.iter().enumerate().map(move |(index, plane)| PlaneView {
            subject: Subject {
                kind: SubjectKind::Plane {
                    map,
                    plane,
                    is_front: index + 1 == self.planes.len(),
                    has_grid,
                    look: &self.look,
                    extras: &self.extras,
                    backdrop: if index == 0 && self.background.image.is_none() {
                        self.background.color.into()
                    } else {
                        Rgba::CLEAR
                    },
                },
                scale: self.scale,
                pixel_width: self.scale.cell.width,
                time: is_animated.then_some(viewport.time),
            },
            moves_apart: plane.parallax.is_some(),
            displacement: self.displacement(map, viewport, plane.parallax),
            clip: plane.parallax.map_or(Area::EVERYWHERE, |_| transform_area(plane.clip, &self.scale.transform())),
        });
        self.background.image.as_ref().map(|picture| self.background_view(picture, viewport)).into_iter().chain(planes)
    }

    /// The background image as a plane that covers the viewport and moves with it. What does not fit is cropped equally
    /// from both sides.
    fn background_view<'a>(&self, picture: &'a Picture, viewport: Viewport) -> PlaneView<'a> {
        let image = picture.as_ref().size().to_f64();
        let cells = viewport.cells.size().to_f64();
        let per_column = (image.width / cells.width).min(image.height / (2.0 * cells.height));
        let spare =
            ExactPoint::new(image.width - per_column * cells.width, image.height - 2.0 * per_column * cells.height);
        let scale = Scale::new(spare / 2.0, per_column);
        PlaneView {
            subject: Subject { kind: SubjectKind::Background(picture), scale, pixel_width: per_column, time: None },
            displacement: viewport.cells.min.to_vector(),
            clip: Area::EVERYWHERE,
            moves_apart: true,
        }
    }
}

impl Scale {
    /// The pixels that some cells show, rounded outwards.
    pub(crate) fn pixels_of(self, cells: Area<MapCell>) -> Area<MapPixel> {
        let [first, end] = [cells.min, cells.max].map(|corner| self.to_pixels(corner.to_f64()));
        Area::new(first.containing(), end.ceil().containing())
    }

    /// The cells that show some pixels, rounded outwards.
    pub(super) fn cells_of(self, pixels: Area<MapPixel>) -> Area<MapCell> {
        let [first, end] = [pixels.min, pixels.max].map(|corner| self.to_cells(corner.to_f64()));
        Area::new(first.containing(), end.ceil().containing())
    }
}
