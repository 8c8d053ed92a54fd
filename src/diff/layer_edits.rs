//! Finds what differs between two versions of one layer, apart from its tiles and its objects.

use std::mem::discriminant;

use super::properties::{self, NewIds};
use super::{Edit, LevelPair, OldNew, images};
use crate::geometry::{AreaExt, ExactVector, MapPixel, Size};
use crate::map::{
    Arrangement, Content, Depth, GridLayout, Layer, LayerKind, Level, Parallax, PlacedImage, Rgba, TileGrid,
};

pub(super) fn compare<'a>(level: LevelPair, [old, new]: [&'a Layer; 2], new_ids: &NewIds) -> Vec<Edit<'a>> {
    let Layer {
        name,
        visible,
        tint,
        parallax,
        content,
        properties,
        offset,
        color,
        is_top_down,
        blend_mode,
        // The id serves to pair layers, and means nothing else.
        id: _,
        // What an auto layer makes of its source is compared as its tiles.
        source: _,
        // The place in the file is no part of the map.
        line: _,
        // The depth follows from the order of the layers and from what is in them.
        depth: _,
        // The `nodes` module compares the node.
        node: _,
    } = old;
    // The parallax origin is compared for the whole level.
    let factors = [parallax, &new.parallax]
        .map(|parallax| parallax.map_or(ExactVector::one(), |Parallax { factor, origin: _ }| factor));
    let offsets = OldNew { old: offset_in(level.old, old), new: offset_in(level.new, new) };
    let opacities = OldNew::differing([old, new].map(|layer| (100.0 * layer.opacity()).round() as u8));
    let grids = old.grid().zip(new.grid()).map(<[_; 2]>::from);
    let tile_sizes = grids.and_then(|grids| OldNew::differing(grids.map(tile_size)));
    // Tiled moves an image layer along with a resized map by changing the layer's offset.
    let shift = level.resize_offset().to_f64();
    let went_along = new.kind() == LayerKind::Images && offsets.new - offsets.old == shift;
    let moved = level.moved().to_f64() + new.offset - *offset;
    let edits = [
        OldNew::differing([name.as_str(), &new.name]).map(Edit::Name),
        (*visible != new.visible).then_some(Edit::Visible(new.visible)),
        opacities.map(Edit::Opacity),
        (if opacities.is_some() { !has_same_hue(*tint, new.tint) } else { *tint != new.tint }).then_some(Edit::Tint),
        color.zip(new.color).and_then(|colors| OldNew::differing(colors.into())).map(Edit::Color),
        OldNew::differing(
            [*is_top_down, new.is_top_down].map(|is_top_down| if is_top_down { "topdown" } else { "index" }),
        )
        .filter(|_| old.kind() == new.kind())
        .map(Edit::DrawOrder),
        OldNew::differing([blend_mode, &new.blend_mode].map(|mode| mode.as_deref().unwrap_or("normal")))
            .map(Edit::BlendMode),
        ((offsets.new - offsets.old).length() > 0.01 && !went_along).then_some(Edit::Offset(offsets)),
        OldNew::differing(factors).filter(|it| (it.new - it.old).length() > 1e-4).map(Edit::Parallax),
        // A layer that keeps the tile size of its level is covered by what the level reports.
        tile_sizes
            .filter(|sizes| {
                level.new.borrows_layout || [sizes.old, sizes.new] != [level.old.layout.tile, level.new.layout.tile]
            })
            .map(Edit::TileSize),
        grids
            .filter(|[old, new]| level.new.borrows_layout && old.layout.orientation != new.layout.orientation)
            .filter(|_| tile_sizes.is_none())
            .map(|_| Edit::Grid),
        grids.and_then(|grids| OldNew::differing(grids.map(arrangement))).map(|_| Edit::Arrangement),
        (!has_same_images(level, content, &new.content, moved)).then_some(Edit::Picture),
    ];
    let properties = properties::compare(properties, &new.properties, new_ids).into_iter().map(Edit::Property);
    edits.into_iter().flatten().chain(properties).collect()
}

/// A grid lies on whole pixels, and an old file may also move it by whole tiles.
fn offset_in(level: &Level, layer: &Layer) -> ExactVector<MapPixel> {
    layer.grid().map_or(layer.offset, |grid| (grid.layout.origin - level.origin()).to_f64())
}

fn tile_size(grid: &TileGrid) -> Size<MapPixel> {
    let TileGrid {
        // The caller compares the orientation, unless it is the level's. The origin is compared as the offset.
        layout: GridLayout { tile, orientation: _, origin: _ },
        // The `tiles` module compares these.
        numbers: _,
        tilesets: _,
        holds_values: _,
        // The overhang follows from the tilesets.
        overhang: _,
        // The function of this name takes it apart.
        arrangement: _,
    } = grid;
    *tile
}

/// Of a layer's depth only the z is its own. The rest counts the nodes before it, whose order is compared apart.
fn arrangement(grid: &TileGrid) -> Option<Arrangement> {
    grid.arrangement.as_deref().map(|it| Arrangement { depth: Depth { z: it.depth.z, ..Depth::default() }, ..*it })
}

/// Whether two premultiplied tints are one colour at two opacities, but for rounding.
fn has_same_hue(Rgba(old): Rgba, Rgba(new): Rgba) -> bool {
    let [old, new] = [old, new].map(|channels| channels.map(i32::from));
    (0..3).all(|channel| (old[channel] * new[3] - new[channel] * old[3]).abs() <= old[3] + new[3])
}

fn has_same_images(level: LevelPair, old: &Content, new: &Content, moved: ExactVector<MapPixel>) -> bool {
    let [before, after] = [old, new].map(|content| match content {
        Content::Images(images) => images.items(),
        // The `tiles` module compares what these draw.
        Content::Tiles(_)
        | Content::StackedTiles { grid: _, tileset: _, tiles: _ }
        | Content::TextArt { grid: _, image: _ } => &[],
        // The `objects` module compares each object with its image.
        Content::Objects { objects: _, images: _ } => &[],
    });
    let is_same = |(old, new): (&PlacedImage, &PlacedImage)| {
        // An LDtk level's colour is stretched over the level, whose size is compared already.
        let fills_level =
            old.placement == level.old.bounds.placement() && new.placement == level.new.bounds.placement();
        if fills_level { images::has_same_look(old, new) } else { images::is_same(old, new, moved) }
    };
    discriminant(old) == discriminant(new) && before.len() == after.len() && before.iter().zip(after).all(is_same)
}
