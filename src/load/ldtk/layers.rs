//! The layers of an LDtk level. The rules are never run: the file holds their results.

use anyhow::{Context, Result, ensure};

use super::definitions::{Atlas, Definitions};
use super::schema::{self, Entity, IntGridCell};
use crate::load::context::LoadContext;
use crate::load::limits;
use crate::map::{
    Affine, Area, Art, Content, Flips, Grid, Image, Lattice, Layer, LooseTile, Object, Parallax, Picture,
};
use crate::map::{Point, Rgba, Scatter, Stamp, StampArt, TilePos, TileRef, Tiles, Tilesets};

pub(super) fn layer(
    mut source: schema::Layer,
    level: Area,
    definitions: &Definitions,
    context: &mut LoadContext,
) -> Result<Layer> {
    let kind = definitions.layers.get(&source.layer_def_uid).context("the project does not define it")?;
    let definition = &kind.definition;
    let offset =
        [source.total_offset_x.unwrap_or(source.px_offset_x), source.total_offset_y.unwrap_or(source.px_offset_y)];
    let origin = level.corner() + Point::new(offset[0].into(), offset[1].into());
    let side = limits::tile_side(source.grid_size.into())?;
    let lattice = Lattice::orthogonal(Point::new(side, side)).moved(origin);
    let atlas = source.tileset.or(definition.tileset_def_uid).or(definition.auto_tileset_def_uid);
    // A tileset that has been deleted leaves its number behind.
    let atlas = atlas.and_then(|uid| definitions.atlases.get(&uid));

    let layer = if source.kind == "Entities" {
        entities(std::mem::take(&mut source.entity_instances), origin, definitions, context)
    } else {
        context.tiles.spend(u64::from(source.columns) * u64::from(source.rows))?;
        let mut loose =
            atlas.map(|atlas| loose_tiles(&mut source, origin, atlas, context)).transpose()?.unwrap_or_default();
        let tiles = match atlas {
            Some(atlas) if source.kind != "IntGrid" => {
                Tiles::new(topmost(&loose, &source, lattice), lattice, Tilesets::single(atlas.tileset.clone()))
            }
            _ => Tiles::new(int_grid(&mut source)?, lattice, kind.values.clone()),
        };
        let content = atlas.map_or(Content::Tiles, |Atlas { tileset, .. }| {
            let pivot = [definition.tile_pivot_x, definition.tile_pivot_y];
            place_by_pivot(&mut loose, pivot, side - tileset.tile_size.x);
            Content::Loose(tileset.clone(), Scatter::new(loose, |tile| tile.bounds(tileset.tile_size)))
        });
        Layer::new("", Some(tiles), content)
    };

    let factor =
        [definition.parallax_factor_x, definition.parallax_factor_y].map(|factor| 1.0 - factor.clamp(-1.0, 1.0));
    let parallax = Parallax::new(factor, level.centre());
    if parallax.is_some() && definition.parallax_scaling {
        context.not_drawn(format!("the parallax scaling of layer {}, which keeps its own size", source.identifier));
    }
    let tint = Rgba::WHITE.faded((source.opacity.unwrap_or(1.0) * 255.0).round() as u8);
    Ok(Layer { name: source.identifier, visible: source.visible != Some(false), tint, parallax, ..layer })
}

/// Moves tiles that are not the size of the grid, so that the same point of tile and cell meet. A mirrored tile is
/// mirrored about its cell. `spare` is the cell's side less the tile's.
fn place_by_pivot(tiles: &mut [LooseTile], pivot: [f64; 2], spare: i64) {
    for tile in tiles.iter_mut().filter(|_| spare != 0) {
        for (axis, flip) in [Flips::ACROSS, Flips::DOWN].into_iter().enumerate() {
            let pivot = pivot[axis].clamp(0.0, 1.0);
            let share = if tile.tile.flips().has(flip) { 1.0 - pivot } else { pivot };
            tile.corner[axis] += (share * spare as f64).round() as i32;
        }
    }
}

fn int_grid(source: &mut schema::Layer) -> Result<Grid> {
    let (columns, rows) = (source.columns as usize, source.rows as usize);
    if let Some(cells) = source.int_grid_csv.take().filter(|_| source.kind == "IntGrid") {
        ensure!(cells.len() == columns * rows, "it has {} values, but {columns}x{rows} are declared", cells.len());
        return Ok(Grid::from_rows(columns, cells.into_iter().map(IntGridCell::tile).collect()));
    }
    let mut grid = empty_grid(source);
    for cell in source.int_grid.iter().flatten() {
        ensure!(cell.coord_id < columns * rows, "cell {} lies outside its {columns}x{rows} grid", cell.coord_id);
        let at = TilePos::new((cell.coord_id % columns) as i64, (cell.coord_id / columns) as i64);
        grid.set(at, IntGridCell(i32::from(cell.v) + 1).tile());
    }
    Ok(grid)
}

fn empty_grid(source: &schema::Layer) -> Grid {
    Grid::sparse(Area::sized(source.columns.into(), source.rows.into()))
}

fn loose_tiles(
    source: &mut schema::Layer,
    origin: Point,
    atlas: &Atlas,
    context: &mut LoadContext,
) -> Result<Vec<LooseTile>> {
    let tiles =
        std::mem::take(if source.kind == "Tiles" { &mut source.grid_tiles } else { &mut source.auto_layer_tiles });
    if atlas.is_built_in && !tiles.is_empty() {
        context.not_drawn(format!("the tiles of layer {}, whose tileset has no image file", source.identifier));
        return Ok(Vec::new());
    }
    let loose = |tile: schema::Tile| {
        let coordinate =
            |axis: usize| limits::distance(origin.exact()[axis] + f64::from(tile.px[axis])).map(|at| at as i32);
        let flips = Flips((tile.f & 1) * Flips::ACROSS.0 + (tile.f >> 1 & 1) * Flips::DOWN.0);
        let number = TileRef::new(atlas.number(tile.src.map(i32::unsigned_abs))).flipped(flips);
        Ok(LooseTile { corner: [coordinate(0)?, coordinate(1)?], tile: number, alpha: (tile.a * 255.0).round() as u8 })
    };
    // The tiles of a deleted tileset come from -1,-1.
    tiles.into_iter().filter(|tile| tile.src.iter().all(|&pixel| pixel >= 0)).map(loose).collect()
}

/// The top tile of each cell, for `dump` and the inspector.
fn topmost(loose: &[LooseTile], source: &schema::Layer, lattice: Lattice) -> Grid {
    let mut grid = empty_grid(source);
    for tile in loose {
        let centre = tile.bounds(lattice.tile).relative_to(lattice.origin).centre();
        let cell = Point::containing(centre.map(|at| at / lattice.tile.x as f64));
        grid.set(TilePos::new(cell.x, cell.y), tile.tile);
    }
    grid
}

fn entities(entities: Vec<Entity>, origin: Point, definitions: &Definitions, context: &mut LoadContext) -> Layer {
    let (mut objects, mut stamps) = (Vec::new(), Vec::new());
    for entity in entities {
        let definition = definitions.entities.get(&entity.def_uid);
        let default_size = definition.map_or([0, 0], |definition| [definition.width, definition.height]);
        let size = [entity.width.unwrap_or(default_size[0]), entity.height.unwrap_or(default_size[1])].map(f64::from);
        let pivot = entity.pivot.map(|pivot| f64::from(pivot).clamp(0.0, 1.0));
        // A box of some size, with its pivot on the entity's.
        let pivoted = |size: [f64; 2]| {
            Affine::onto(
                [0, 1].map(|axis| origin.exact()[axis] + f64::from(entity.px[axis]) - pivot[axis] * size[axis]),
                size,
            )
        };
        match picture(&entity, definitions) {
            Some(picture) => {
                let own = picture.sprite().size();
                let scales = [0, 1].map(|axis| size[axis] / own[axis]);
                let stamp = |size: [f64; 2]| Stamp::new(StampArt::Picture(picture.clone()), pivoted(size));
                let frame = pivoted(size).bounds();
                let cropped = |stamp: Stamp| Stamp { bounds: stamp.bounds.intersection(frame), ..stamp };
                let stamp = match definition.and_then(|definition| definition.tile_render_mode.as_deref()) {
                    Some("FitInside") => stamp(own.map(|side| side * scales[0].min(scales[1]))),
                    Some("Cover") => cropped(stamp(own.map(|side| side * scales[0].max(scales[1])))),
                    Some("FullSizeCropped" | "Crop") => cropped(stamp(own)),
                    Some("FullSizeUncropped") => stamp(own),
                    Some("Repeat") => Stamp::at(frame.corner(), picture.clone()).repeated_over(frame),
                    Some("NineSlice") => {
                        context.not_drawn(format!(
                            "the nine slices of entity {}, which is stretched whole",
                            entity.identifier
                        ));
                        stamp(size)
                    }
                    _ => stamp(size),
                };
                let opacity = definition.and_then(|definition| definition.tile_opacity).unwrap_or(1.0);
                stamps.push(Stamp { alpha: (opacity * 255.0).round() as u8, ..stamp });
            }
            None => context.not_drawn("entities with no tile or a built-in icon".to_owned()),
        }
        let outline = Object::outline_of(pivoted(size));
        objects.push(Object {
            name: entity.identifier,
            class: String::new(),
            outline,
            properties: schema::properties(entity.field_instances),
        });
    }
    Layer { objects: Scatter::new(objects, Object::bounds), ..Layer::new("", None, Content::stamps(stamps)) }
}

fn picture(entity: &Entity, definitions: &Definitions) -> Option<Picture> {
    let tile = entity.tile.as_ref()?;
    let atlas = definitions.atlases.get(&tile.tileset_uid).filter(|atlas| !atlas.is_built_in)?;
    let Art::Sheet(sheet) = &atlas.tileset.art else { return Some(Image::placeholder().clone()) };
    let [x, y, width, height] = tile.src_rect.unwrap_or([tile.x, tile.y, tile.w, tile.h]).map(i64::from);
    let picture = Picture::cut(sheet.image.clone(), Area::at(Point::new(x, y), width, height));
    Some(if picture.area.is_empty() { Image::placeholder().clone() } else { picture })
}
