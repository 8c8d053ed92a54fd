//! The layers of an LDtk level. The rules are never run: the file holds their results.

use anyhow::{Context, Result, ensure};

use super::definitions::{Atlas, Definitions, LayerKind};
use super::entities;
use super::schema::{self, IntGridCell};
use crate::geometry::{Area, AreaExt, ExactPoint, ExactVector, MapPixel, Point, Size, Vector};
use crate::load::context::LoadContext;
use crate::load::limits;
use crate::map::{
    Content, Fitting, Flips, Grid, GridLayout, Layer, Parallax, Rgba, StackedTile, Stacks, TileGrid, TileRef, Tilesets,
};

pub(super) fn layer(
    mut source: schema::Layer,
    level: Area<MapPixel>,
    definitions: &Definitions,
    context: &mut LoadContext,
) -> Result<Layer> {
    let kind = definitions.layers.get(&source.layer_def_uid).context("the project does not define it")?;
    let definition = &kind.definition;
    let offset = Vector::new(
        source.total_offset_x.unwrap_or(source.px_offset_x).into(),
        source.total_offset_y.unwrap_or(source.px_offset_y).into(),
    );
    let tile = Size::splat(limits::tile_side(source.grid_size.into())?);
    let layout = GridLayout { origin: level.min + offset, ..GridLayout::orthogonal(tile) };
    let content = if source.kind == "Entities" {
        entities::content(std::mem::take(&mut source.entity_instances), layout.origin, definitions, context)
    } else {
        let tileset = source.tileset.or(definition.tileset_def_uid).or(definition.auto_tileset_def_uid);
        // A tileset that has been deleted leaves its number behind.
        let atlas = tileset.and_then(|uid| definitions.atlases.get(&uid));
        tiles(&mut source, layout, kind, atlas, context)?
    };

    // In LDtk, a factor of 0 moves with the map.
    let factor =
        [definition.parallax_factor_x, definition.parallax_factor_y].map(|factor| 1.0 - factor.clamp(-1.0, 1.0));
    let parallax = Parallax::new(ExactVector::from(factor), level.exact_center());
    if parallax.is_some() && definition.parallax_scaling {
        context.not_drawn(format!("the parallax scaling of layer {}, which keeps its own size", source.identifier));
    }
    let tint = Rgba::WHITE.faded((source.opacity.unwrap_or(1.0) * 255.0).round() as u8);
    let id = Some(source.layer_def_uid);
    Ok(Layer {
        visible: source.visible != Some(false),
        offset: offset.to_f64(),
        tint,
        parallax,
        id,
        source: definition.auto_source_layer_def_uid.filter(|_| source.kind == "AutoLayer"),
        ..Layer::new(&source.identifier, content)
    })
}

/// With no tileset, a layer shows its IntGrid values as flat colours.
fn tiles(
    source: &mut schema::Layer,
    layout: GridLayout,
    kind: &LayerKind,
    atlas: Option<&Atlas>,
    context: &mut LoadContext,
) -> Result<Content> {
    context.tiles.spend(u64::from(source.columns) * u64::from(source.rows))?;
    let values = |source: &mut schema::Layer| {
        anyhow::Ok(TileGrid { holds_values: true, ..TileGrid::new(int_grid(source)?, layout, kind.values.clone()) })
    };
    let Some(atlas) = atlas else { return Ok(Content::Tiles(values(source)?)) };
    let tileset = atlas.tileset.clone();
    let tiles = stacked_tiles(source, layout.origin, atlas, context)?;
    let grid = if source.kind == "IntGrid" {
        values(source)?
    } else {
        TileGrid::new(topmost(&tiles, source, layout), layout, Tilesets::single(tileset.clone()))
    };
    let pivot = [kind.definition.tile_pivot_x, kind.definition.tile_pivot_y].map(|pivot| pivot.clamp(0.0, 1.0));
    let tiles = Stacks::new(tiles, Fitting { layout, tile_size: tileset.tile_size, pivot }, grid.area());
    Ok(Content::StackedTiles { grid, tiles, tileset })
}

fn int_grid(source: &mut schema::Layer) -> Result<Grid> {
    let columns = source.columns as usize;
    let rows = source.rows as usize;
    if source.kind == "IntGrid"
        && let Some(cells) = source.int_grid_csv.take()
    {
        ensure!(cells.len() == columns * rows, "it has {} values, but {columns}x{rows} are declared", cells.len());
        return Ok(Grid::from_rows(columns, cells.into_iter().map(IntGridCell::tile).collect()));
    }
    let mut grid = empty_grid(source);
    for cell in source.int_grid.iter().flatten() {
        ensure!(cell.coord_id < columns * rows, "cell {} lies outside its {columns}x{rows} grid", cell.coord_id);
        let at = Point::new((cell.coord_id % columns) as i64, (cell.coord_id / columns) as i64);
        grid.set(at, IntGridCell(i32::from(cell.v) + 1).tile());
    }
    Ok(grid)
}

fn empty_grid(source: &schema::Layer) -> Grid {
    Grid::sparse(Area::from_size(Size::new(source.columns.into(), source.rows.into())))
}

fn stacked_tiles(
    source: &mut schema::Layer,
    origin: Point<MapPixel>,
    atlas: &Atlas,
    context: &mut LoadContext,
) -> Result<Vec<StackedTile>> {
    let tiles =
        std::mem::take(if source.kind == "Tiles" { &mut source.grid_tiles } else { &mut source.auto_layer_tiles });
    if atlas.is_built_in && !tiles.is_empty() {
        context.not_drawn(format!("the tiles of layer {}, whose tileset has no image file", source.identifier));
        return Ok(Vec::new());
    }
    let stacked = |tile: schema::Tile| {
        let corner = origin.to_f64() + ExactVector::from(tile.px.map(f64::from));
        let corner = ExactPoint::new(limits::distance(corner.x)?, limits::distance(corner.y)?).to_i32();
        let flips = Flips((tile.flips & 1) * Flips::ACROSS.0 + (tile.flips >> 1 & 1) * Flips::DOWN.0);
        let number = TileRef::new(atlas.number(tile.src.map(i32::unsigned_abs)));
        Ok(StackedTile { corner, tile: number.flipped(flips), alpha: (tile.alpha * 255.0).round() as u8 })
    };
    // The tiles of a deleted tileset come from -1,-1.
    tiles.into_iter().filter(|tile| tile.src.iter().all(|&pixel| pixel >= 0)).map(stacked).collect()
}

/// Returns the top tile of each cell, for `dump` and the inspector.
fn topmost(tiles: &[StackedTile], source: &schema::Layer, layout: GridLayout) -> Grid {
    let mut grid = empty_grid(source);
    for stacked in tiles {
        let center = stacked.bounds(layout.tile).center() - layout.origin;
        grid.set(
            Point::new(center.x.div_euclid(layout.tile.width), center.y.div_euclid(layout.tile.height)),
            stacked.tile,
        );
    }
    grid
}
